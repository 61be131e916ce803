"""What a stretch of the ledger adds to each total. Ids are in time order, so a stretch is a range of ids.

Stretches add up: whatever is taken back, by a failed payout or a staff answer, is taken back in the later stretch.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import msgspec
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When
from django.db.models.fields.json import KT
from django.db.models.functions import TruncDate

from ledger.models import Decision, Review
from ledger.policy.budgets import start_of_day
from ledger.rules.facts import REFUND, Facts, Outcome, Reason
from ledger.rules.goods import as_paid
from recall_site.db.bases import first_id_at
from support.models import DayTotal

DAYS_SHOWN = 30
LAST_ID = UUID(int=2**128 - 1)
REPEATED = (Reason.ALREADY_REFUNDED, Reason.ALREADY_DONE)
SUSPECTED = (Reason.POSSIBLE_DUPLICATE, *REPEATED)

Measure = DayTotal.Measure
REFUND_MEASURES = (Measure.AGENT_REFUNDS, Measure.CUSTOMER_REFUNDS)


class Key(NamedTuple):
    measure: str
    day: date
    kind: str
    holder: str = ""


@dataclass
class Total:
    count: int = 0
    amount_minor: int = 0

    def add(self, count: int, amount_minor: int = 0) -> None:
        self.count += count
        self.amount_minor += amount_minor


Totals = defaultdict[Key, Total]


@dataclass(frozen=True)
class Period:
    """The days that one shop's home page shows at one moment."""

    tenant_id: UUID
    zone: ZoneInfo
    now: datetime

    @property
    def days(self) -> list[date]:
        today = self.now.astimezone(self.zone).date()
        return [today - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]

    @property
    def start(self) -> datetime:
        return datetime.combine(self.days[0], time(), self.zone)

    @property
    def budget_day(self) -> date:
        return self.now.astimezone(UTC).date()


@dataclass(frozen=True)
class Stretch:
    period: Period
    since: datetime
    until: datetime | None = None

    @property
    def ids(self) -> tuple[UUID, UUID]:
        return first_id_at(self.since), first_id_at(self.until) if self.until else LAST_ID

    def within(self, rows: QuerySet) -> QuerySet:
        return rows.filter(tenant_id=self.period.tenant_id, id__gte=self.ids[0], id__lt=self.ids[1])

    @property
    def decisions(self) -> QuerySet:
        return self.within(Decision.objects.all())

    def id_after(self, decisions: int) -> UUID | None:
        """That of the next decision after so many, if the stretch holds more."""
        return next(iter(self.decisions.order_by("id").values_list("id", flat=True)[decisions : decisions + 1]), None)

    @property
    def failed_payouts(self) -> QuerySet:
        """A payout fails once at most, and its review is the record of when."""
        return self.within(Review.objects.filter(decision__outcome=Outcome.APPROVED))


def count(stretch: Stretch) -> Totals:
    totals: Totals = defaultdict(Total)
    _count_outcomes(stretch, totals)
    _count_refunds(stretch, totals)
    _count_duplicates(stretch, totals)
    return totals


def _count_outcomes(stretch: Stretch, totals: Totals) -> None:
    """Each claim as the agent was answered. A staff answer is not a second claim."""
    rows = stretch.decisions.annotate(day=TruncDate("created_at", tzinfo=stretch.period.zone))
    # Not a filter, which would tempt the planner away from the range of ids.
    groups = rows.values_list("day", "outcome", "channel").annotate(claims=Count("pk") - Count("resolves"))
    for day, outcome, channel, claims in groups:
        totals[Key(Measure.OUTCOMES, day, outcome, channel)].add(claims)


def _count_refunds(stretch: Stretch, totals: Totals) -> None:
    """Those that count towards the daily limits. The money of any other action is for goods that the shop has."""
    midnight = start_of_day(stretch.period.now)
    today = Stretch(stretch.period, max(stretch.since, midnight), stretch.until)
    columns = ("created_at", "currency", "agent", "customer_id", "amount_minor")
    for sign, rows, refund in (
        (1, today.decisions.filter(outcome=Outcome.APPROVED, action=REFUND), "refund"),
        (-1, today.failed_payouts, "decision__refund"),
    ):
        for at, currency, *holders, amount_minor in rows.values_list(*(f"{refund}__{one}" for one in columns)):
            for measure, holder in zip(REFUND_MEASURES, holders, strict=True) if at and at >= midnight else ():
                totals[Key(measure, at.astimezone(UTC).date(), currency, str(holder))].add(sign, sign * amount_minor)


def _count_duplicates(stretch: Stretch, totals: Totals) -> None:
    """A claim is an order and what is asked of it, however often it is sent. It counts if it was last stopped."""
    first_id, end_id = stretch.ids
    is_declined = Q(outcome=Outcome.DECLINED)
    orders = stretch.decisions.filter(Exists(Decision.objects.filter(is_declined, order=OuterRef("order"))))
    rows = (
        Decision.objects.filter(order__in=orders.values("order"))
        .annotate(paid_minor=Case(When(is_declined, then=KT("inputs__order__paid_minor"))))
        .annotate(action_inputs=Case(When(is_declined & ~Q(action=REFUND), then="inputs")))
        .order_by("order_id", "created_at", "id")
        .values_list(
            *("order_id", "claim_digest", "id", "created_at", "outcome", "reason", "would_reason", "resolves_id"),
            *("currency", "amount_minor", "paid_minor", "action_inputs"),
            named=True,
        )
    )
    for answers in _by_claim(rows.iterator()):
        for sign, before in ((-1, first_id), (1, end_id)):
            if stop := _standing_stop(one for one in answers if one.id < before):
                day = stop.created_at.astimezone(stretch.period.zone).date()
                # A claim for more than the order cost could never have lost the shop that much.
                value_minor = min(_worth_minor(stop), int(stop.paid_minor))
                totals[Key(Measure.DUPLICATES, day, stop.currency)].add(sign, sign * value_minor)


def _worth_minor(declined: Any) -> int:
    """An action on goods that are used up has no amount, so it is worth what was paid for the goods that it names."""
    if not declined.action_inputs:
        return declined.amount_minor or 0
    facts = msgspec.convert(declined.action_inputs, Facts)
    taken = facts.order and as_paid(facts, facts.order)
    return taken.amount_minor if taken else 0


def _by_claim(decisions: Iterable[Any]) -> Iterator[list[Any]]:
    """A staff answer belongs to the claim that it answers, even if it grants something else."""
    for _, on_order in groupby(decisions, lambda one: one.order_id):
        digests: dict[UUID, str] = {}
        claims = defaultdict(list)
        for one in on_order:
            digests[one.id] = digests.get(one.resolves_id, one.claim_digest)
            claims[digests[one.id]].append(one)
        yield from claims.values()


def _standing_stop(answers: Iterable[Any]) -> Any:
    """Among one claim's decisions, oldest first: the one that stopped it as a duplicate, unless it was paid later."""
    stop, was_paid, suspected = None, False, set()
    for one in answers:
        if one.outcome == Outcome.APPROVED:
            stop, was_paid = None, True
        elif one.outcome == Outcome.NEEDS_REVIEW:
            if (one.would_reason or one.reason) in SUSPECTED:
                suspected.add(one.id)
        elif (
            one.reason in REPEATED
            or (one.reason == Reason.EXCEEDS_REMAINING and was_paid)
            or (one.reason == Reason.STAFF_REJECTED and one.resolves_id in suspected)
        ) and _worth_minor(one):
            stop = one
    return stop
