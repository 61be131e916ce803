"""The ledger's history, read-only."""

from typing import Any

from django.contrib import admin
from django.db.models import F, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from ledger.admin.claims import MAX_CLAIMS_SHOWN, claim_context, order_context
from ledger.admin.imports import ImportPages
from ledger.admin.listing import (
    ActionFilter,
    ChannelFilter,
    DecidedActionFilter,
    DecisionDaysFilter,
    Downloadable,
    badge_column,
    column,
    money_column,
    time_column,
)
from ledger.admin.search import Paths
from ledger.decisions.load_facts import lines_of, order_facts
from ledger.decisions.messages import explanation, part_in_words, plainly
from ledger.models import Decision, Order, Refund, Review
from ledger.payouts.staff_actions import risks_of
from ledger.policy.controls import read_controls
from ledger.replay.changes import changes
from ledger.replay.comparison import side_by_side
from ledger.replay.service import Replay, replay
from ledger.rules.facts import REFUND
from ledger.templatetags.actions import is_credit, noun, paid_back, sum_of
from recall_site.console.bases import ReadOnlyAdmin
from recall_site.console.filters import DaysFilter
from recall_site.console.search import Lookup, has_any
from recall_site.console.spellings import containing
from recall_site.errors import Refused
from recall_site.models import Identifier
from recall_site.templatetags.recall import badge, day_or_time
from recall_site.values.money import display

STATUS_MEANINGS = {
    Refund.Status.MANUAL: "Staff pay this one by hand.",
    Refund.Status.QUEUED: "Recall is about to send it to the provider.",
    Refund.Status.HELD: "Nothing is sent until staff have looked at it.",
    Refund.Status.SENT: "The provider has been asked, and has not paid it yet.",
    Refund.Status.UNKNOWN: "It is not known whether the provider paid it.",
    Refund.Status.SUCCEEDED: "It has been paid.",
    Refund.Status.FAILED: "It was not paid, and its money can be refunded again.",
}
MEANINGS_IN_A_PAUSE = STATUS_MEANINGS | dict.fromkeys(
    (Refund.Status.MANUAL, Refund.Status.QUEUED), "It waits until refunds are resumed."
)


def _amount_and_action(row: Decision | Refund, action: str) -> str:
    """In one cell, or the lists would be too wide for a laptop. A plain refund needs no label."""
    label = "" if action == REFUND else noun(action).capitalize()
    return format_html('{}<div class="quiet">{}</div>', sum_of(row) or ("" if label else "–"), label)


amount = column("amount_minor", "Amount", lambda _, refund: _amount_and_action(refund, refund.decision.action))
status = badge_column("status", "Status")


class FrozenFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "frozen"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Frozen")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(frozen=True) if self.value() else queryset


@admin.register(Order)
class OrderAdmin(ImportPages, Downloadable, ReadOnlyAdmin):
    list_display = (
        column("ref", "Order"),
        column("customer", "Customer"),
        column("placed_at", "Placed", lambda moment, _: format_html("<time>{}</time>", day_or_time(moment))),
        money_column("paid_minor", "Paid"),
        column("all_refunded_minor", "Refunded", lambda _, order: display(paid_back(order), order.currency)),
        money_column("remaining_minor", "Remains"),
        "state",
    )
    list_filter = (DaysFilter, FrozenFilter)
    dated_by = "placed_at"
    search_fields = ("ref", "payment_id", "customer__name")
    search_paths = Paths(order="pk")
    search_help_text = "By order number, customer or payment."
    empty_message = "There are no orders yet. An owner can import a file of them, or the shop can send them."
    fields = ("ref",)
    change_form_template = "admin/ledger/order.html"

    @admin.display
    def state(self, order: Order) -> str:
        marks = {
            ("bad", "Disputed"): order.disputed,
            ("bad", "Frozen"): order.frozen,
            ("", (order.fulfilment or "").capitalize()): order.fulfilment,
            ("warning", "Money reserved"): order.reserved_minor,
            ("", "Part refunded" if paid_back(order) < order.paid_minor else "Refunded"): paid_back(order),
        }
        return format_html_join(" ", '<span class="badge {}">{}</span>', (mark for mark in marks if marks[mark]))

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        orders: QuerySet = super().get_queryset(request).annotate(customer_on_hold=F("customer__on_hold"))
        return orders.select_related("customer").prefetch_related("customer__identifiers")

    def containing(self, phrase: str) -> Q:
        identifiers = Identifier.objects.filter(containing("value", phrase), customer=OuterRef("customer"))
        return super().containing(phrase) | has_any(identifiers)

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        lookup = super().look_up(request, phrase) or Lookup(Q())
        return lookup if lookup.is_enough else Lookup(lookup.condition | Q(payment_id=phrase))

    def page_context(self, request: HttpRequest, order: Order) -> dict[str, Any]:
        facts = order_facts(order, lines_of(order))
        return {"title": f"Order {order.ref}", **order_context(order, facts)}


@admin.register(Decision)
class DecisionAdmin(Downloadable, ReadOnlyAdmin):
    list_display = (
        time_column("created_at", "When"),
        badge_column("outcome", "Outcome"),
        column("action", "Claim", lambda action, decision: _amount_and_action(decision, action)),
        "why",
        column("order_ref", "Order"),
        column("customer", "Customer"),
        column(
            "agent", "By", lambda agent, row: format_html('{}<br><span class="quiet">{}</span>', agent, row.channel)
        ),
    )
    list_filter = (DecisionDaysFilter, "outcome", ActionFilter, ChannelFilter, "reason")
    search_fields = ("order_ref", "customer", "agent")
    search_paths = Paths(order="order", decision="pk")
    search_help_text = "By order number, customer, agent or member of staff."
    empty_message = "No agent has made a claim yet."
    fields = ("order_ref",)
    change_form_template = "admin/ledger/decision.html"

    @admin.display(description="Reason")
    def why(self, decision: Decision) -> str:
        would = f": would be {decision.get_would_outcome_display().lower()}" if decision.would_outcome else ""
        return decision.get_reason_display() + would

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("inputs")

    def page_context(self, request: HttpRequest, decision: Decision) -> dict[str, Any]:
        try:
            result = replay(decision, with_nearest=False)
        except Refused:
            return {"title": str(decision), "damage": True}
        related = self.get_queryset(request).filter(pk__in=decision.related[-MAX_CLAIMS_SHOWN:])
        return {
            "title": str(decision),
            **claim_context(decision),
            "payouts": decision.refunds.order_by("created_at"),
            "replay": result,
            "rule": plainly(explanation(result.then, decision.reason, decision.amount_minor)),
            "comparison": _comparison(result),
            "changes": [plainly(sentence) for sentence in changes(result)],
            "related": related.order_by("created_at"),
            "review": Review.objects.filter(decision=decision.waits_on or decision.id, closed_at=None).first(),
        }


def _comparison(result: Replay) -> list[tuple[str, ...]]:
    outcomes = "Outcome", badge(result.decision.outcome), badge(result.verdict_now.outcome)
    return [outcomes if row[0] == "Outcome" else tuple(map(plainly, row)) for row in side_by_side(result)]


def refund_context(refund: Refund) -> dict[str, Any]:
    """For `refund.html`."""
    paused = read_controls(refund.tenant_id).paused
    return claim_context(refund.decision) | {
        "paused": paused,
        "meaning": _meaning(refund, paused=paused),
        "part": part_in_words(refund.decision.facts),
    }


def _meaning(refund: Refund, *, paused: bool) -> str:
    if refund.status == Refund.Status.FAILED and refund.effect_id:
        return "Recall did not pay it."
    if refund.status == Refund.Status.MANUAL and not paused:
        if risks_of(refund):
            return "It is held until staff have looked at it."
        if is_credit(refund):
            return "Staff issue this credit by hand."
    return (MEANINGS_IN_A_PAUSE if paused else STATUS_MEANINGS)[Refund.Status(refund.status)]


class RefundList(Downloadable):
    search_fields = ("order__ref", "decision__customer", "provider_ref")
    search_paths = Paths(order="order", decision="decision")
    search_help_text = "By order number, customer or refund id."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("order", "decision").defer("decision__inputs")


@admin.register(Refund)
class RefundAdmin(RefundList, ReadOnlyAdmin):
    list_display = (
        time_column("created_at", "Approved"),
        column("order", "Order"),
        column("decision.customer", "Customer"),
        amount,
        status,
        column("decision.agent", "Approved by"),
        column("decision.channel", "Channel"),
    )
    list_filter = (DaysFilter, "status", DecidedActionFilter, "method")
    ordering = ("-created_at",)
    empty_message = "Nothing has been refunded yet."
    fields = ("status",)
    change_form_template = "admin/ledger/refund.html"

    def page_context(self, request: HttpRequest, refund: Refund) -> dict[str, Any]:
        return {"title": f"Refund of {sum_of(refund)} on order {refund.order}", **refund_context(refund)}
