"""The queue in which staff approve or reject waiting claims."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from ledger.models import Decision, Review
from ledger.reviews import AlreadyAnswered, ChangedSinceSeen, answer_review, approval_outlook
from ledger.rules.facts import Outcome, Reason, StaffAnswer
from ledger.wording import claim_in_words, explanation
from memory.traces import recalled_in
from recall_site.admin_base import ReadOnlyAdmin
from recall_site.limits import MAX_TEXT_LENGTH


class AnswerForm(forms.Form):
    answer = forms.ChoiceField(choices=[(answer.value, answer.value) for answer in StaffAnswer])
    seen = forms.CharField(required=False)
    note = forms.CharField(required=False, max_length=MAX_TEXT_LENGTH)


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("answered", "Answered")]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": "Waiting"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(closed_at__isnull=self.value() != "answered")


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "customer", "reason", "channel", "opened_at", "tenant")
    list_filter = (StateFilter, "tenant")
    list_select_related = ("decision", "tenant")
    ordering = ("opened_at",)
    search_fields = ("decision__order_ref", "decision__customer")
    fields = ("opened_at",)
    change_form_template = "admin/ledger/review.html"

    @admin.display
    def customer(self, review: Review) -> str:
        return review.decision.customer

    @admin.display
    def reason(self, review: Review) -> str:
        return review.decision.get_reason_display()

    @admin.display
    def channel(self, review: Review) -> str:
        return review.decision.channel

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or self._may_answer(request)

    def _may_answer(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ledger.answer_review")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.answer_view))
        return [path("<uuid:review_id>/answer/", view, name="ledger_review_answer"), *super().get_urls()]

    def page_context(self, request: HttpRequest, review: Review) -> dict[str, Any]:
        decision, outlook = review.decision, approval_outlook(review)
        facts, verdict = decision.facts, outlook.verdict
        history = Decision.objects.filter(order=decision.order_id).exclude(pk=decision.pk).defer("inputs")
        return {
            "title": "Claim",
            "decision": decision,
            "claim": claim_in_words(facts),
            "why": explanation(facts, decision.reason, decision.amount_minor),
            "outlook": outlook,
            "obstacle": verdict.outcome != Outcome.APPROVED and explanation(outlook.facts, verdict.reason, None),
            "history": history.order_by("-created_at")[:50],
            "recalled": recalled_in(decision.trace) if decision.trace else [],
            "may_answer": self._may_answer(request),
        }

    def answer_view(self, request: HttpRequest, review_id: UUID) -> HttpResponse:
        if not self._may_answer(request):
            raise PermissionDenied
        review = get_object_or_404(self.get_queryset(request), pk=review_id)
        this_page = redirect("admin:ledger_review_change", review.pk)
        form = AnswerForm(request.POST)
        if not form.is_valid():
            messages.error(request, " ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
            return this_page
        try:
            decision = answer_review(
                review_id=review.pk,
                staff=request.user.get_username(),
                answer=StaffAnswer(form.cleaned_data["answer"]),
                seen=form.cleaned_data["seen"],
                note=form.cleaned_data["note"],
            )
        except (AlreadyAnswered, ChangedSinceSeen) as error:
            messages.warning(request, str(error))
            return this_page
        if decision.reason in (Reason.STAFF_APPROVED, Reason.STAFF_REJECTED):
            messages.success(request, f"{decision}.")
        else:
            messages.warning(request, f"Nothing was paid. {explanation(decision.facts, decision.reason, None)}")
        return redirect("admin:ledger_review_changelist")
