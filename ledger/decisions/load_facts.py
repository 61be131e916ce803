"""Reads the facts that the rules need. It reads as little as it can: each needless range read is a false conflict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from ledger.decisions.places import place_of
from ledger.decisions.stock import shadowed_stock
from ledger.models import Controls, Decision, Effect, Order, OrderLine, Product, Refund
from ledger.models.catalogue import sku_key
from ledger.models.orders import order_key
from ledger.policy.budgets import daily_totals
from ledger.policy.controls import read_controls
from ledger.policy.counters import DayCount, count_day
from ledger.policy.policies import policy_facts
from ledger.rules import facts as rules
from ledger.rules.actions import ACTIONS
from ledger.rules.facts import (
    Claim,
    DailyTotals,
    EarlierClaim,
    Facts,
    Line,
    MemoryFacts,
    OrderFacts,
    Outcome,
    Precedent,
    Reason,
    Share,
    Standing,
)
from ledger.rules.goods import on_present_goods
from memory.gate import Admission
from memory.models import Trace
from memory.recall.traces import current_gate, recalled_in
from recall_site.db.prepared import Param, Params, Prepared, PreparedLookup
from recall_site.models import Identifier


@dataclass(frozen=True)
class Question:
    """Who claims what. A new request, a staff answer and a replay's "now" all ask it the same way."""

    tenant_id: UUID
    agent: str
    order_ref: str
    customer_digest: str
    customer_verified: bool
    claim: Claim
    trace: Trace | None = None

    @classmethod
    def behind(cls, decision: Decision) -> "Question":
        asked = decision.first_claim
        return cls(
            tenant_id=asked.tenant_id,
            agent=asked.agent,
            order_ref=asked.order_ref,
            customer_digest=asked.customer_digest,
            customer_verified=asked.customer_verified,
            claim=asked.facts.claim,
            trace=asked.trace,
        )


class Gathered(NamedTuple):
    order: Order | None
    facts: Facts
    controls: Controls
    products: Sequence[Product]
    day_count: DayCount | None


def _claimants_order() -> QuerySet[Order]:
    """Another customer's order is not found, exactly like one that does not exist."""
    known_as = Identifier.objects.filter(customer=OuterRef("customer"), digest=Param("customer_digest"))
    orders = Order.objects.filter(Exists(known_as), tenant_id=Param("tenant_id"), key=Param("key"))
    return orders.annotate(customer_on_hold=F("customer__on_hold"), customer_erased_at=F("customer__erased_at"))


def _named_products() -> QuerySet[Product]:
    """By key, which is the order in which everything locks them."""
    return Product.objects.filter(tenant_id=Param("tenant_id"), key__in=Params("keys")).order_by("key")


LINE_COLUMNS = tuple(field.name for field in fields(Line))
_ORDER = PreparedLookup(_claimants_order)
_LOCKED_ORDER = PreparedLookup(lambda: _claimants_order().select_for_update(of=["self"]))
_LINES = PreparedLookup(
    lambda: OrderLine.objects.filter(order_id=Param("order_id")).order_by("number").values_list(*LINE_COLUMNS)
)
_PRODUCTS = Prepared(_named_products)
_LOCKED_PRODUCTS = Prepared(lambda: _named_products().select_for_update())
_PAID = Exists(Refund.objects.filter(decision=OuterRef("pk")).exclude(status=Refund.Status.FAILED))
_IN_EFFECT = Q(effect__status__in=[Effect.Status.WAITING, Effect.Status.DONE])
_WAITING = Q(review__isnull=False, review__closed_at=None)
STANDS = _IN_EFFECT | _WAITING | Q(reason=Reason.STAFF_REJECTED) | _PAID
_STANDING_CLAIMS = PreparedLookup(
    lambda: (
        Decision.objects.filter(STANDS, order_id=Param("order_id"))
        .annotate(
            standing=Case(
                When(_WAITING, then=Value(Standing.IN_REVIEW.value)),
                When(outcome=Outcome.APPROVED, then=Value(Standing.REFUNDED.value)),
                default=Value(Standing.REJECTED.value),
            ),
            # An effect may have given some of them back.
            held_minor=Coalesce("effect__amount_minor", "amount_minor"),
            held_shares=Coalesce("effect__shares", "shares"),
        )
        .order_by("created_at")
        .values_list(
            "standing", "held_minor", "id", "claim_digest", "held_shares", "would_outcome", "action", "effect__status"
        )
    )
)


def gather(question: Question, *, lock: bool, now: datetime | None = None) -> Gathered:
    """With `lock`, the order, the products and the day's counter cannot change until the transaction ends."""
    order = (_LOCKED_ORDER if lock else _ORDER).first(
        tenant_id=question.tenant_id, key=order_key(question.order_ref), customer_digest=question.customer_digest
    )
    now = now or timezone.now()  # Only once the lock is held, so that an order's decisions are in time order.
    controls = read_controls(question.tenant_id)
    policy = policy_facts(controls.policy_id)
    limits = policy.limits.get(order.currency) if order else None
    known = _order_for(question.claim, order) if order else None
    products = _products(question, known, lock=lock) if known else []
    day_count = count_day(order, policy, now, lock=lock) if order else None
    by_agent = day_count.counter.given_minor if day_count else {}
    shadowed = shadowed_stock(question.tenant_id) if controls.shadow and products else {}
    facts = Facts(
        claim=question.claim,
        order=known,
        products=tuple(_product_facts(one, shadowed.get(one.key, 0)) for one in products),
        policy=policy,
        memory=_memory_facts(question.trace, order) if order and question.trace else None,
        now=now,
        customer_verified=question.customer_verified,
        paused=controls.paused,
        shadow=controls.shadow,
        totals=daily_totals(order, question.agent, limits, now, by_agent=by_agent, shadow=controls.shadow)
        if order
        else DailyTotals(),
    )
    return Gathered(order, facts, controls, products, day_count)


def _order_for(claim: Claim, order: Order) -> OrderFacts:
    """With what only this claim needs: the address, or when its goods arrived."""
    known = order_facts(order, lines_of(order), _earlier_claims(order))
    if claim.address and order.address:
        known = replace(known, address=place_of(order.tenant_id, order.address))
    if order.shipments and claim.lines:
        known = replace(known, sent_at=order.sent_at(line.ref for line in claim.lines))
    return known


def _products(question: Question, order: OrderFacts, *, lock: bool) -> list[Product]:
    if not ACTIONS[question.claim.action].reads_catalogue:
        return []
    claimed = on_present_goods(question.claim, order).lines
    refs = {line.ref for line in claimed}
    skus = {line.sku for line in order.lines if line.ref in refs} | {line.for_sku for line in claimed}
    keys = [sku_key(sku) for sku in skus if sku]
    return (_LOCKED_PRODUCTS if lock else _PRODUCTS).objects(tenant_id=question.tenant_id, keys=keys) if keys else []


def _product_facts(one: Product, shadowed: int) -> rules.Product:
    stated = (one.sku, str(one), one.family, one.price_minor, one.currency, one.returnable)
    return rules.Product(*stated, one.available, shadowed)


def order_facts(order: Any, lines: Iterable[Line], earlier: Iterable[EarlierClaim] = ()) -> OrderFacts:
    return OrderFacts(
        ref=order.ref,
        currency=order.currency,
        total_minor=order.total_minor,
        paid_minor=order.paid_minor,
        refunded_minor=order.all_refunded_minor,
        placed_at=order.placed_at,
        disputed=order.disputed,
        customer_on_hold=order.customer_on_hold,
        lines=tuple(lines),
        earlier=tuple(earlier),
        reserved_minor=order.reserved_minor,
        fulfilment=order.fulfilment,
        sent_units=order.sent_units,
    )


def lines_of(order: Order) -> tuple[Line, ...]:
    return tuple(Line(*row) for row in _LINES.rows(order_id=order.id))


def _earlier_claims(order: Order) -> list[EarlierClaim]:
    rows = _STANDING_CLAIMS.rows(order_id=order.id) if order.claim_count else []
    earlier = [
        EarlierClaim(
            Standing(standing),
            amount or 0,
            id,
            digest,
            msgspec.convert(shares, tuple[Share, ...]),
            Outcome(would) if would else None,
            action,
            is_under_way=status == Effect.Status.WAITING,
        )
        for standing, amount, id, digest, shares, would, action, status in rows
    ]
    if order.external_refunded_minor:
        earlier.append(EarlierClaim(Standing.REFUNDED_ELSEWHERE, order.external_refunded_minor))
    if order.unexplained_minor:
        earlier.append(EarlierClaim(Standing.MAYBE_REFUNDED_ELSEWHERE, order.unexplained_minor))
    return earlier


def _memory_facts(trace: Trace, order: Order) -> MemoryFacts:
    gate = current_gate(trace.tenant_id)
    return MemoryFacts(
        position=trace.position,
        recalled_at=trace.created_at,
        for_this_customer=Identifier.objects.filter(customer=order.customer_id, digest=trace.customer_digest).exists(),
        already_used=Decision.objects.filter(trace=trace, reason=Reason.PRECEDENT).exists(),
        gate_version=gate.version,
        precedents=tuple(
            Precedent(
                version_id=version.id,
                is_current=version.is_current,
                candidate=version.candidate(result.similarity),
                thresholds=gate.thresholds_for(version),
                amount_minor=version.action_amount_minor,
                currency=version.action_currency,
                action=version.action_type,
                method=rules.Method(version.action_method),
            )
            for version, result in recalled_in(trace)
            if result.admission == Admission.RELY and version.action_amount_minor
        ),
    )
