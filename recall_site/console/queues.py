"""The base of every queue of things that wait for staff. Its rows have `opened_at` and `closed_at`."""

from typing import Any, ClassVar
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from recall_site.console.bases import ReadOnlyAdmin
from recall_site.console.staff import staff_of
from recall_site.errors import RecallError
from recall_site.models import StaffRole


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
    answer_form: type[forms.Form]
    answer_calls_a_model = False
    list_filter: ClassVar[Any] = (StateFilter,)
    ordering = ("opened_at",)
    fields = ("opened_at",)
    empty_message = "Nothing is waiting."

    def answer(self, request: HttpRequest, row: Any, data: dict[str, Any], /) -> None:
        """Call the service. If it refuses, the row's page is shown again with the reason."""
        raise NotImplementedError

    def waiting(self, request: HttpRequest) -> QuerySet:
        return self.get_queryset(request).filter(closed_at=None)

    def get_urls(self) -> list[URLPattern]:
        slow = self.answer_calls_a_model
        answer = self.route("<uuid:id>/answer/", self.answer_view, "answer", post=StaffRole.REVIEWER, is_slow=slow)
        return [answer, *super().get_urls()]

    def answer_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        row, form = self.find(request, id), self.answer_form(request.POST)
        try:
            if not form.is_valid():
                raise RecallError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
            self.answer(request, row, form.cleaned_data)
        except RecallError as error:
            messages.warning(request, str(error))
            return redirect(f"admin:{self.url_name('change')}", row.pk)
        return self.go_on(request, row)

    def go_on(self, request: HttpRequest, row: Any) -> HttpResponse:
        if following := self.following(request, row):
            return redirect(f"admin:{self.url_name('change')}", following)
        return redirect(f"admin:{self.url_name('changelist')}")

    def following(self, request: HttpRequest, row: Any) -> UUID | None:
        """The next that waits after this one, or else the oldest, so that one can be passed over."""
        (since,) = self.ordering
        others = self.waiting(request).exclude(pk=row.pk).order_by(since, "-pk").values_list("pk", flat=True)
        if moment := getattr(row, since):
            # Rows of one moment go in the list's order, or skipping would go back and forth between two of them.
            later = others.filter(**{f"{since}__gte": moment}).exclude(**{since: moment}, pk__gt=row.pk)
            return later.first() or others.first()
        return others.first()

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context |= {
            "may_answer": staff_of(request).may_review,
            "following": self.following(request, context["original"]),
        }
        return super().render_change_form(request, context, *args, **kwargs)
