"""Reads what Recall has stored, as plain rows for the model. The database holds one shop, so none is named."""

from uuid import UUID

from ledger.models import Decision, Effect, OrderLine, Product, Refund
from memory.models import Kind, Version
from recall_site.db.prepared import Param, Prepared
from simulator.model.ledger import Decided, Payout
from simulator.model.memory import Stored

_DECISIONS = Prepared(
    lambda: (
        Decision.objects.filter(order_ref=Param("ref"))
        .order_by("id")
        .values_list(
            *("id", "created_at", "agent", "action", "outcome", "reason", "amount_minor", "amount_due_minor", "shares"),
            *("trace_id", "resolves_id", "effect__status", "effect__received", "effect__reserved_minor"),
        )
    )
)
_PAYOUTS = Prepared(lambda: Refund.objects.filter(order__ref=Param("ref")).order_by("id").values_list(*Payout._fields))
_LINES = Prepared(
    lambda: OrderLine.objects.filter(order__ref=Param("ref")).order_by("number").values_list("id", "ref", "quantity")
)
_RESERVED = Prepared(lambda: Product.objects.order_by("key").values_list("sku", "reserved"))
_FINDINGS = Prepared(
    lambda: Version.objects.filter(kind=Kind.FINDING).values_list(
        "memory_id", "text", "state", "replaced_position", "valid_to", "redacted"
    )
)


def decisions(ref: str) -> list[Decided]:
    return list(map(Decided._make, _DECISIONS.rows(ref=ref)))


def payouts(ref: str) -> list[Payout]:
    return list(map(Payout._make, _PAYOUTS.rows(ref=ref)))


def lines(ref: str) -> dict[str, tuple[str, int]]:
    return {str(id): (line_ref, quantity) for id, line_ref, quantity in _LINES.rows(ref=ref)}


def reserved() -> list[tuple[str, int]]:
    return _RESERVED.rows()


def findings() -> list[Stored]:
    return list(map(Stored._make, _FINDINGS.rows()))


def before_staff() -> set[UUID]:
    tables = (Refund.objects, Effect.objects)
    return {id for rows in tables for id in rows.exclude(waiting_since=None).values_list("id", flat=True)}
