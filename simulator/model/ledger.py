"""The shop's own account of its orders, stock and limits, against which it checks what Recall has stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from simulator.model.breach import Promise
from simulator.model.outside import Outside

ONCE, CANDIDATE = Promise.ONCE, Promise.CANDIDATE
SENDS_GOODS = ("replace", "exchange")


class Policy(NamedTuple):
    automatic: int
    with_precedent: int
    customer_daily: int | None
    agent_daily: int | None
    shop_daily: int | None


class Decided(NamedTuple):
    """A stored decision, with its effect's columns if it has one."""

    id: UUID
    created_at: datetime
    agent: str
    action: str
    outcome: str
    reason: str
    amount_minor: int | None
    due_minor: int
    shares: list[dict[str, Any]]
    trace_id: UUID | None
    answers: UUID | None  # The claim that staff answered by it.
    status: str | None
    received: dict[str, int] | None
    reserved_minor: int | None

    @property
    def verdict(self) -> tuple[object, ...]:
        return self[: self._fields.index("status")]


class Payout(NamedTuple):
    id: UUID
    decision_id: UUID
    amount_minor: int
    status: str


@dataclass
class Order:
    ref: str
    customer: str
    provider: str
    paid_minor: int
    quantities: dict[str, int]  # By SKU, which is also each line's ref.
    state: str
    placed_at: datetime
    outside: dict[str, int] = field(default_factory=dict)  # Refunds that the shop has made by itself.
    heard: set[str] = field(default_factory=set)  # Those of them that Recall has acknowledged.
    # As last read from Recall:
    lines: dict[str, tuple[str, int]] = field(default_factory=dict)  # Ref and quantity, by id.
    decisions: list[Decided] = field(default_factory=list)
    payouts: list[Payout] = field(default_factory=list)
    standing: list[Decided] = field(default_factory=list)  # Approved, and not failed.

    @property
    def heard_minor(self) -> int:
        return sum(self.outside[ref] for ref in self.heard)

    @property
    def came_in_minor(self) -> int:
        return self.paid_minor + sum(one.due_minor for one in self.standing if one.status == "done")


class Ledger:
    def __init__(self, outside: Outside) -> None:
        self.outside = outside
        self.orders: dict[str, Order] = {}
        self.policies: list[Policy] = []  # Each one that was ever set.
        self.verdicts: dict[UUID, tuple[object, ...]] = {}
        self.policies_at: dict[UUID, set[Policy]] = {}
        self.stock: dict[str, int] = {}
        self._counted_at: dict[str, datetime] = {}
        self._promised: dict[tuple[UUID, str], int] = {}  # Units, by decision and SKU.
        self._sent_at: dict[UUID, datetime] = {}
        self._used_traces: set[UUID] = set()

    def begin_step(self) -> None:
        """Either of two racing operations may come first, so a check allows what held before them or after."""
        self._stock_before, self._policy_before = dict(self.stock), max(len(self.policies) - 1, 0)
        self._heard_before = {ref: order.heard_minor for ref, order in self.orders.items() if order.heard}

    def restocked(self, sku: str, units: int, now: datetime) -> None:
        """A count lacks the goods that were sent before it. One that is older than the last is ignored."""
        if now >= self._counted_at.get(sku, now):
            self.stock[sku], self._counted_at[sku] = units, now
            for id in [id for id, sent_at in self._sent_at.items() if sent_at < now]:
                self._promised.pop((id, sku), None)

    def promised(self, sku: str) -> int:
        return sum(units for (_, one), units in self._promised.items() if one == sku)

    def take_in(self, order: Order, decisions: list[Decided], payouts: list[Payout], now: datetime) -> list[Decided]:
        """What is now stored of one order. Returns the new approvals."""
        kept = {one.id for one in decisions} | {one.id for one in payouts}
        is_whole = all(id in kept for id, *_ in (*order.decisions, *order.payouts))
        Promise.NOTHING_LOST.require(is_whole, f"order {order.ref} has lost a decision or a refund")
        new = [one for one in decisions if one.id not in self.verdicts]
        for one in decisions:
            is_unchanged = self.verdicts.setdefault(one.id, one.verdict) == one.verdict
            Promise.REPLAY.require(is_unchanged, f"a decision on order {order.ref} has changed")
        self.policies_at |= {one.id: set(self.policies[self._policy_before :]) for one in new}
        paid = {one.decision_id for one in payouts if one.status != "failed"}
        order.decisions, order.payouts = decisions, payouts
        order.standing = [one for one in decisions if one.status in ("waiting", "done") or one.id in paid]
        approved = [one for one in new if one.outcome == "approved"]
        self._follow_goods(order, approved, now)
        _check_consequences(order)
        _check_units(order)
        return approved

    def _follow_goods(self, order: Order, approved: list[Decided], now: datetime) -> None:
        for one in order.decisions:
            if one.action not in SENDS_GOODS:
                continue
            for sku, units in _goods(one).items():
                if one in approved:
                    self._promised[one.id, sku] = units
                if one.status == "failed":
                    self._promised.pop((one.id, sku), None)
            if one.status == "done":
                self._sent_at.setdefault(one.id, now)

    def check_stock(self, approved: Sequence[Decided], reserved: Iterable[tuple[str, int]]) -> None:
        for sku in {sku for one in approved if one.status != "failed" for sku in _goods(one)}:
            most = max(self.stock[sku], self._stock_before[sku])
            ONCE.require(self.promised(sku) <= most, f"{self.promised(sku)} of {sku} are promised, out of {most}")
        for sku, units in reserved:
            ONCE.require(
                units == self.promised(sku), f"{units} of {sku} are reserved, for {self.promised(sku)} promised"
            )

    def check_new_payments(self) -> None:
        while self.outside.newly_asked:
            work = self.outside.newly_asked.pop()
            if work.amount_minor and work.progress != "failed":
                order = self.orders[work.order]
                amounts = [one.amount_minor for one in order.payouts if one.id == work.our_id]
                ONCE.require(amounts == [work.amount_minor], f"a payment on order {order.ref} is not in the ledger")
                gone = self.outside.paid_minor(order.ref) + self._heard_before.get(order.ref, 0)
                ONCE.require(gone <= order.came_in_minor, f"order {order.ref} got {gone} of {order.came_in_minor} back")

    def check_limits(self, order: Order, approved: Sequence[Decided], supported: set[UUID]) -> None:
        """`supported` has the traces that showed a case which may be relied on."""
        if not (automatic := _automatic_refunds(approved)):
            return
        policies = self.policies[self._policy_before :]
        traces = [one.trace_id for one in automatic if one.trace_id and one.reason == "precedent"]
        for trace in traces:
            CANDIDATE.require(trace in supported, f"order {order.ref} was refunded on a case that is no precedent")
            CANDIDATE.require(trace not in self._used_traces, "one recall supported two refunds")
            self._used_traces.add(trace)
        given = sum(one.amount_minor or 0 for one in _automatic_refunds(order.standing))
        limit = max(one.with_precedent if traces else one.automatic for one in policies)
        CANDIDATE.require(given <= limit, f"order {order.ref} got {given} without staff, over its limit of {limit}")
        for refund in automatic:
            for name, given in self._given_on_the_day_of(refund, order).items():
                is_within = any((most := getattr(one, name)) is None or given <= most for one in policies)
                ONCE.require(is_within, f"{given} was refunded in a day without staff, which is over {name}")

    def _given_on_the_day_of(self, refund: Decided, order: Order) -> Counter[str]:
        """What counts towards each of the daily limits that bound this refund."""
        given = Counter[str]()
        for other in self.orders.values():
            for one in _automatic_refunds(other.standing):
                if one.created_at.date() == refund.created_at.date() and (amount := one.amount_minor):
                    given["shop_daily"] += amount
                    given["agent_daily"] += amount if one.agent == refund.agent else 0
                    given["customer_daily"] += amount if other.customer == order.customer else 0
        return given

    def check_at_rest(self, before_staff: set[UUID]) -> None:
        """Once no work is due, each payout and action is as the outside system has it, or staff can see it."""
        for order in self.orders.values():
            for payout in order.payouts:
                work = self.outside.work_for(payout.id)
                truth = work.progress if work else "failed"
                is_by_hand = payout.status == "succeeded" and not work and not order.provider
                is_right = payout.status == truth or is_by_hand or payout.id in before_staff
                ONCE.require(is_right, f"a refund on order {order.ref} is {payout.status}, but its payment has {truth}")
            for one in order.decisions:
                if one.status == "waiting":
                    Promise.NOTHING_LOST.require(one.id in before_staff, f"an action on {order.ref} is left hanging")


def _automatic_refunds(decisions: Iterable[Decided]) -> list[Decided]:
    return [one for one in decisions if one.action == "refund" and not one.answers]


def _goods(decision: Decided) -> Counter[str]:
    goods = Counter[str]()
    for share in decision.shares if decision.action in SENDS_GOODS else ():
        goods[share.get("for_sku") or share["sku"]] += share["units"]
    return goods


def _check_consequences(order: Order) -> None:
    owed = 0
    for one in order.decisions:
        payouts = [payout for payout in order.payouts if payout.decision_id == one.id]
        is_paired = (one.outcome == "approved") == bool(payouts or one.status)
        ONCE.require(is_paired, f"a {one.action} on order {order.ref} and its decision did not commit together")
        money = sum(payout.amount_minor for payout in payouts if payout.status != "failed") + (one.reserved_minor or 0)
        ONCE.require(money <= (one.amount_minor or 0), f"a {one.action} of {one.amount_minor} has released {money}")
        owed += money
    ONCE.require(owed <= order.came_in_minor, f"order {order.ref} is owed {owed}, out of {order.came_in_minor}")


def _check_units(order: Order) -> None:
    remedied = Counter[str]()
    for one in order.standing:
        for share in one.shares:
            came_back = one.received if (one.action, one.status) == ("return", "done") else None
            remedied[share["line_id"]] += came_back.get(share["line_id"], 0) if came_back else share["units"]
    for id, units in remedied.items():
        ref, quantity = order.lines[id]
        ONCE.require(units <= order.quantities.get(ref, quantity), f"{ref} on order {order.ref} has {units} remedies")
    sent = sum(_goods(one).total() for one in order.standing if one.status == "done")
    listed = sum(quantity for ref, quantity in order.lines.values() if ref and ref not in order.quantities)
    ONCE.require(listed == sent, f"order {order.ref} lists {listed} new goods, and {sent} were sent")
