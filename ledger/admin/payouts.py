"""The queues of payouts and differences that wait for staff."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from ledger.admin.listing import Downloadable, LedgerQueue, column, time_column
from ledger.admin.records import RefundList, amount, refund_context, status
from ledger.controls import open_recovery
from ledger.differences import close_difference
from ledger.models import Difference, Payout
from ledger.payouts.deciding import Choice, choices_for, decide_payout, lookalike, mark_of
from ledger.payouts.paying import what_has_changed
from recall_site.console.queues import QueueAdmin
from recall_site.console.staff import staff_of

Status = Payout.Status
STANDINGS: dict[str, str] = {
    Status.SUCCEEDED: "marked as paid",
    Status.FAILED: "marked as not paid",
    Status.QUEUED: "on its way",
    Status.SENT: "on its way",
}
ENDS = {
    Choice.PAID: (Status.SUCCEEDED,),
    Choice.PAID_SEPARATELY: (Status.SUCCEEDED,),
    Choice.RELEASE: (Status.QUEUED, Status.SENT),
    Choice.CANCEL: (Status.FAILED,),
}


class PayoutForm(forms.Form):
    choice = forms.ChoiceField(choices=Choice.choices)
    seen = forms.CharField()


class WaitingFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            (one.value, str(one.label)) for one in (Payout.Status.MANUAL, Payout.Status.HELD, Payout.Status.UNKNOWN)
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        waiting = queryset.filter(waiting_since__isnull=False)
        return waiting.filter(status=self.value()) if self.value() in dict(self.lookup_choices) else waiting


@admin.register(Payout)
class PayoutAdmin(RefundList, QueueAdmin):
    list_display = (
        amount,
        column("order", "Order"),
        column("decision.customer", "Customer"),
        status,
        column("remark", "Why"),
        time_column("waiting_since", "Waiting since"),
    )
    list_filter = (WaitingFilter,)
    ordering = fields = ("waiting_since",)
    empty_message = "No payout is waiting. Those to be paid by hand, held back or in doubt come here."
    change_form_template = "admin/ledger/payout.html"
    answer_form = PayoutForm

    def waiting(self, request: HttpRequest) -> QuerySet:
        return self.get_queryset(request).filter(waiting_since__isnull=False)

    def page_context(self, request: HttpRequest, refund: Payout) -> dict[str, Any]:
        return {
            "title": f"Payout of {refund} on order {refund.order}",
            **refund_context(refund),
            "warning": what_has_changed(refund),
            "recovery": open_recovery(refund.tenant_id),
            "lookalike": lookalike(refund),
            "choices": choices_for(refund) if staff_of(request).may_review else [],
            "seen": mark_of(refund),
        }

    def answer(self, request: HttpRequest, refund: Payout, data: dict[str, Any]) -> None:
        staff = staff_of(request).name
        if refund.status in ENDS[data["choice"]] and not refund.waiting_since:  # Such as by a double click.
            level = "info" if refund.remark.startswith(f"{staff} ") or not refund.is_settled else "warning"
            told = f"The payout of {refund} was already {STANDINGS[refund.status]}. {refund.remark}"
            self.message_user(request, told, level)
            return
        decided = decide_payout(refund_id=refund.pk, choice=Choice(data["choice"]), staff=staff, seen=data["seen"])
        told = (
            " Its claim is back under Reviews, to approve again or reject."
            if decided.status == Payout.Status.FAILED
            else ""
        )
        self.message_user(
            request,
            f"The payout of {decided} on order {decided.order} is now {STANDINGS[decided.status]}.{told}",
            "success",
        )


@admin.register(Difference)
class DifferenceAdmin(Downloadable, LedgerQueue):
    list_display = (column("summary", "What differs"), column("order", "Order"), time_column("opened_at", "Found"))
    list_select_related = ("order",)
    search_fields = ("summary", "order__ref")
    empty_message = "Nothing differs. If a provider's records and Recall's disagree, it is listed here."
    change_form_template = "admin/ledger/difference.html"
    answer_form = forms.Form

    def page_context(self, request: HttpRequest, difference: Difference) -> dict[str, Any]:
        return {"title": "Difference"}

    def answer(self, request: HttpRequest, difference: Difference, data: dict[str, Any]) -> None:
        close_difference(difference_id=difference.pk, staff=staff_of(request).name)
        self.message_user(request, "The difference is closed.", "success")
