"""The base of every queue of things that wait for staff. Its rows have `opened_at` and `closed_at`."""

from typing import Any, ClassVar
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from recall_site.admin_base import ReadOnlyAdmin
from recall_site.errors import RecallError


class StateFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("answered", "Answered")]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": "Waiting"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(closed_at__isnull=self.value() != "answered")


class QueueAdmin(ReadOnlyAdmin):
    answer_permission: str
    answer_form: type[forms.Form]
    answer_calls_a_model = False
    list_filter: ClassVar[Any] = (StateFilter, "tenant")
    ordering = ("opened_at",)
    fields = ("opened_at",)

    def answer(self, request: HttpRequest, row: Any, data: dict[str, Any], /) -> None:
        """Call the service. If it refuses, the row's page is shown again with the reason."""
        raise NotImplementedError

    def may_answer(self, request: HttpRequest) -> bool:
        return request.user.has_perm(self.answer_permission)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or self.may_answer(request)

    def _url_name(self, page: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{page}"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.answer_view))
        view = non_atomic_requests(view) if self.answer_calls_a_model else view
        return [path("<uuid:id>/answer/", view, name=self._url_name("answer")), *super().get_urls()]

    def answer_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        if not self.may_answer(request):
            raise PermissionDenied
        row, form = get_object_or_404(self.get_queryset(request), pk=id), self.answer_form(request.POST)
        try:
            if not form.is_valid():
                raise RecallError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
            self.answer(request, row, form.cleaned_data)
        except RecallError as error:
            messages.warning(request, str(error))
            return redirect(f"admin:{self._url_name('change')}", row.pk)
        return redirect(f"admin:{self._url_name('changelist')}")
