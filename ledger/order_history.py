"""Orders, refunds and effects as they were. A change to a stored order is written down; a claim is dated already."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery, prefetch_related_objects
from django.utils import timezone

from ledger.models import Decision, Effect, ExternalRefund, Order, OrderLine, PastOrder, Refund
from ledger.models.decisions import latest_refund
from ledger.rules.facts import Line, Outcome, Share
from recall_site.db.bases import first_id_at
from recall_site.errors import Refused

Status = Refund.Status
STALLED = (Status.HELD, Status.UNKNOWN)
_EPOCH = datetime.fromtimestamp(0, UTC)  # No id is older.


class StatedLine(msgspec.Struct, frozen=True):
    id: UUID
    ref: str
    name: str
    sku: str
    quantity: int
    unit_price_minor: int
    paid_minor: int
    withdrawn: bool
    succeeds: UUID | None = None
    origin: str = ""


class OrderFigures(msgspec.Struct, frozen=True):
    currency: str
    total_minor: int
    stated_paid_minor: int
    external_refunded_minor: int
    placed_at: datetime | None
    status: str
    stated_disputed: bool
    disputes: dict[str, str]
    stated_fulfilment: str = ""
    shipments: list[dict[str, Any]] = []  # Their tracking is erasable.
    shipping_address: dict[str, str] = {}  # Erasable.
    topped_up_minor: int = 0
    paid_before_top_up_minor: int = 0


class EffectFigures(msgspec.Struct, frozen=True):
    status: str
    shares: list[dict[str, Any]]
    amount_minor: int
    reserved_minor: int
    received: dict[str, int]
    expires_at: datetime | None
    has_expired: bool
    settled_at: datetime | None


class Stall(msgspec.Struct, frozen=True):
    """A payout's wait for staff. Its own row forgets the wait once that is over."""

    status: str
    waiting_since: datetime | None


class State(msgspec.Struct, frozen=True):
    """All of an order but what claims have used of it. It is stored, so a new field needs a default."""

    customer_id: UUID | None
    figures: OrderFigures
    lines: tuple[StatedLine, ...]
    external_refunds: dict[str, int]
    # A sync changes neither of these, and so leaves them out.
    effects: dict[UUID, EffectFigures] = {}
    stalled_payouts: dict[UUID, Stall] = {}


class OrderThen(NamedTuple):
    """Its rows are altered copies, never to be saved."""

    order: Order
    lines: tuple[Line, ...]
    refunds: list[Refund]
    external_refunds: dict[str, int]


def counted(external_refunds: Iterable[ExternalRefund]) -> dict[str, int]:
    return {one.ref: one.amount_minor for one in external_refunds if one.status == one.Status.COUNTED}


def state_of(order: Order, lines: Iterable[OrderLine], external_refunds: Iterable[ExternalRefund]) -> State:
    return State(
        order.customer_id,
        msgspec.convert(order, OrderFigures, from_attributes=True),
        msgspec.convert(sorted(lines, key=lambda line: line.number), tuple[StatedLine, ...], from_attributes=True),
        counted(external_refunds),
    )


def ending_now(order: Order, state: State) -> PastOrder:
    return PastOrder(order=order, until=timezone.now(), customer_id=state.customer_id, state=msgspec.to_builtins(state))


def keep_past(order: Order) -> None:
    """Call it with the order locked, just before changing it, its lines, an outside refund, an effect or a stall."""
    effects, stalled = order.effects.all(), order.refunds.filter(status__in=STALLED)
    state = msgspec.structs.replace(
        _stored_state(order),
        effects={one.id: msgspec.convert(one, EffectFigures, from_attributes=True) for one in effects},
        stalled_payouts={one.id: Stall(one.status, one.waiting_since) for one in stalled},
    )
    ending_now(order, state).save()


def stored_by(moment: datetime) -> Q:
    """An order from before history was kept is dated by its id."""
    return Q(history_from__lte=moment) | Q(id__lt=first_id_at(max(moment, _EPOCH)))


def belonging_to(customers: QuerySet, moment: datetime) -> Q:
    """The orders that were then these customers'. A sync can give an order to someone else."""
    later = PastOrder.objects.filter(order=OuterRef("order"), until__gt=moment).order_by("until")
    then = PastOrder.objects.filter(customer__in=customers, pk=Subquery(later.values("pk")[:1]))
    has_changed = Exists(PastOrder.objects.filter(order=OuterRef("pk"), until__gt=moment))
    return Q(~has_changed, customer__in=customers) | Q(pk__in=then.values("order"))


def orders_at(orders: Sequence[Order], moment: datetime) -> list[OrderThen]:
    """Call it in the snapshot in which they were read. They are left with only the refunds and effects of then."""
    if young := next((order for order in orders if moment < order.history_from), None):
        message = f"The history of order {young.ref} begins at {young.history_from.isoformat()}."
        raise Refused(message, code="before_history")
    states = _states_after(moment, [order.id for order in orders])
    refunds = Refund.objects.filter(created_at__lte=moment).select_related("decision").defer("decision__inputs")
    effects = Effect.objects.filter(created_at__lte=moment)
    prefetch_related_objects(orders, Prefetch("refunds", refunds), Prefetch("effects", effects))
    prefetch_related_objects([order for order in orders if not states[order.id]], "lines", "external_refunds")
    return [_order_then(order, moment, states[order.id]) for order in orders]


def _order_then(order: Order, moment: datetime, later: Sequence[State]) -> OrderThen:
    state = later[0] if later else _stored_state(order)
    refunds = [_refund_at(refund, moment, later) for refund in order.refunds.all()]
    effects = [_effect_at(effect, later) for effect in order.effects.all()]
    unfailed = [refund for refund in refunds if refund.status != Status.FAILED]
    then = copy(order)
    vars(then).update(msgspec.structs.asdict(state.figures), customer_id=state.customer_id)
    then.reserved_minor = sum(effect.reserved_minor for effect in effects)
    then.refunded_minor = then.reserved_minor + sum(refund.amount_minor for refund in unfailed)
    then.rebalance()
    return OrderThen(then, _lines_after(state.lines, unfailed, effects), refunds, state.external_refunds)


def _lines_after(lines: Iterable[StatedLine], unfailed: list[Refund], effects: list[Effect]) -> tuple[Line, ...]:
    """Claims write no history, so what they had used of each line is added up again."""
    used, units, paid_out = Counter[UUID](), Counter[UUID](), Counter[UUID]()
    for share in _shares(*(one.decision for one in unfailed if not one.effect_id), *effects):
        used[share.line_id] += share.amount_minor + share.moved_minor
        units[share.line_id] += share.units
    for share in _shares(*(one if one.effect_id else one.decision for one in unfailed)):
        paid_out[share.line_id] += share.amount_minor
    return tuple(
        Line(
            **msgspec.structs.asdict(line),
            refunded_minor=used[line.id],
            refunded_units=units[line.id],
            held_minor=used[line.id] - paid_out[line.id],
        )
        for line in lines
    )


def _shares(*rows: Decision | Effect | Refund) -> list[Share]:
    return msgspec.convert([share for row in rows for share in row.shares], list[Share])


def decisions_at(decisions: Sequence[Decision], moment: datetime) -> list[Decision]:
    """Copies, each with its refund and its effect as they were. Call it in the snapshot in which they were read."""
    states = _states_after(moment, {one.order_id for one in decisions if one.outcome == Outcome.APPROVED})
    copies = [copy(decision) for decision in decisions]
    for then in (one for one in copies if one.outcome == Outcome.APPROVED):
        later = states[then.order_id]
        refund = latest_refund(one for one in then.refunds.all() if one.created_at <= moment)
        then.refund = refund and _refund_at(refund, moment, later)
        if then.has_effect:
            then.effect = _effect_at(then.effect, later)
    return copies


def having_status(status: str, moment: datetime) -> Q:
    """The effects that then had it. An effect is settled once, and stays so."""
    if status == Effect.Status.WAITING:
        return Q(settled_at=None) | Q(settled_at__gt=moment)
    return Q(status=status, settled_at__lte=moment)


def _states_after(moment: datetime, order_ids: Collection[UUID | None]) -> dict[UUID | None, list[State]]:
    """By order, oldest first. The first is the one that held at that moment."""
    states: dict[UUID | None, list[State]] = defaultdict(list)
    pasts = PastOrder.objects.filter(order__in=order_ids, until__gt=moment).order_by("until")
    for order_id, state in pasts.values_list("order", "state"):
        states[order_id].append(msgspec.convert(state, State))
    return states


def _effect_at(effect: Effect, later: Iterable[State]) -> Effect:
    """Every change to an effect is preceded by a state that holds it, so it was as the next such state has it."""
    then = copy(effect)
    if figures := next((state.effects[effect.id] for state in later if effect.id in state.effects), None):
        vars(then).update(msgspec.structs.asdict(figures))
    return then


def _refund_at(refund: Refund, moment: datetime, later: Iterable[State]) -> Refund:
    """A copy with the status it had. A spell of `held` or `unknown` that no state kept shows as `queued` or `sent`."""

    def by_then(time: datetime | None) -> bool:
        return time is not None and time <= moment

    then = copy(refund)
    if by_then(refund.settled_at) or (refund.status in STALLED and by_then(refund.waiting_since)):
        return then
    stalls = (state.stalled_payouts.get(refund.id) for state in later)
    if stall := next((one for one in stalls if one and by_then(one.waiting_since)), None):
        then.status = stall.status
    elif by_then(refund.had_succeeded_at):
        then.status = Status.SUCCEEDED
    elif by_then(refund.first_sent_at):
        then.status = Status.SENT
    else:
        then.status = Status.QUEUED if refund.provider else Status.MANUAL
    return then


def _stored_state(order: Order) -> State:
    return state_of(order, order.lines.all(), order.external_refunds.all())
