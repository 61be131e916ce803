"""The home page's figures: the stored totals, and the tail of the ledger that came after them."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from ledger.models import DailyCounter
from ledger.policy.budgets import BudgetUse, Spent, against_limits, given_by_holder
from ledger.policy.counters import recount
from ledger.rules.facts import Method, PolicyFacts
from recall_site.db.transactions import Busy, snapshot
from recall_site.models import Tenant
from support.dashboard.actions import Actions, ByCurrency, actions_in, add_goods_given, refunds_today
from support.dashboard.counts import Key, Measure, Period, Stretch, Total, Totals, count
from support.dashboard.tallies import (
    DECISIONS_PER_STEP,
    count_a_step,
    has_long_tail,
    is_behind,
    period_of,
    stored,
    tally_of,
    trusted,
)
from support.models import DayTotal

CUSTOMERS_SHOWN = 3


@dataclass(frozen=True)
class Figures:
    period: Period
    totals: Totals  # Of customers, only those who may be among the largest.
    refunded_today: ByCurrency
    credited_today: ByCurrency
    actions: Actions
    uncounted: frozenset[str]  # The measures that are still being counted, of which `totals` has nothing.

    def _of(self, measure: str) -> list[tuple[date, str, str, Total]]:
        is_daily = measure in (Measure.AGENT_REFUNDS, Measure.CUSTOMER_REFUNDS)
        days = {self.period.budget_day} if is_daily else set(self.period.days)
        return [
            (key.day, key.kind, key.holder, total)
            for key, total in self.totals.items()
            if key.measure == measure and key.day in days and total.count
        ]

    def _by_currency(self, measure: str) -> dict[str, Total]:
        sums: defaultdict[str, Total] = defaultdict(Total)
        for _, currency, _, total in self._of(measure):
            sums[currency].add(total.count, total.amount_minor)
        return dict(sorted(sums.items()))

    @property
    def outcomes(self) -> dict[tuple[str, date, str], int]:
        """By channel, day and outcome."""
        return {(channel, day, outcome): total.count for day, outcome, channel, total in self._of(Measure.OUTCOMES)}

    @property
    def duplicates(self) -> dict[str, Total]:
        return self._by_currency(Measure.DUPLICATES)

    def uses(self, policy: PolicyFacts) -> list[BudgetUse]:
        """Of the daily limits, without the customers' while those are being counted."""
        left_out = "customer_daily" if Measure.CUSTOMER_REFUNDS in self.uncounted else None
        return [one for one in against_limits(policy, self.spent) if one.limit != left_out]

    def spent(self, limit: str, currency: str) -> Spent:
        """For `ledger.policy.budgets.against_limits`."""
        if limit == "shop_daily":
            return [(None, self._by_currency(Measure.AGENT_REFUNDS).get(currency, Total()).amount_minor)]
        rows = self._of(Measure.AGENT_REFUNDS if limit == "agent_daily" else Measure.CUSTOMER_REFUNDS)
        spent = [(holder, total.amount_minor) for _, kind, holder, total in rows if kind == currency]
        spent.sort(key=lambda one: (-one[1], one[0]))
        return spent if limit == "agent_daily" else [(UUID(id), minor) for id, minor in spent[:CUSTOMERS_SHOWN]]


def read_figures(tenant: Tenant, policy: PolicyFacts) -> Figures:
    """It takes the tally one step further at most, so visits alone bring it up to date where no worker runs."""
    if was_behind := is_behind(period_of(tenant)):
        _try_a_step(tenant)
    figures = _read(tenant, policy)
    if figures.uncounted and not was_behind:  # A late commit has spoilt the tally.
        _try_a_step(tenant)
    return figures


def _try_a_step(tenant: Tenant) -> None:
    with suppress(Busy):  # The tail is only longer.
        count_a_step(tenant.id)


def _read(tenant: Tenant, policy: PolicyFacts) -> Figures:
    with snapshot():
        period = period_of(tenant)
        tally, refunds = trusted(tally_of(period), period), refunds_today(period)
        if has_long_tail(tally, period):
            totals, uncounted = _today_alone(period, policy, refunds)
        else:
            totals, uncounted = count(Stretch(period, tally.counted_until if tally else period.start)), frozenset()
            add_goods_given(totals, period)
            if tally:
                _add_totals(totals, period, policy)
        paid, credited = refunds[Method.ORIGINAL], refunds[Method.STORE_CREDIT]
        return Figures(period, totals, paid, credited, actions_in(period), uncounted)


def _today_alone(period: Period, policy: PolicyFacts, refunds: dict[str, ByCurrency]) -> tuple[Totals, frozenset[str]]:
    """The daily limits, straight from the ledger. After very many refunds, ranking the customers must wait too."""
    totals: Totals = defaultdict(Total)
    day = period.budget_day
    uncounted: set[str] = {Measure.OUTCOMES, Measure.DUPLICATES}
    is_busy = sum(total.count for one in refunds.values() for total in one.values()) > DECISIONS_PER_STEP
    for currency, limits in policy.limits.items():
        given = {}
        if limits.shop_daily is not None or limits.agent_daily is not None:
            given[Measure.AGENT_REFUNDS] = _given_by_agent(period, policy, currency)
        if limits.customer_daily is not None and is_busy:
            uncounted.add(Measure.CUSTOMER_REFUNDS)
        elif limits.customer_daily is not None:
            given[Measure.CUSTOMER_REFUNDS] = given_by_holder(period.tenant_id, currency, day, "customer_daily")
        for measure, by_holder in given.items():
            for holder, given_minor in by_holder.items():
                totals[Key(measure, day, currency, str(holder))].add(1, given_minor)
    return totals, frozenset(uncounted)


def _given_by_agent(period: Period, policy: PolicyFacts, currency: str) -> dict[str, int]:
    """From the counter that claims keep, if it holds."""
    which = {"tenant_id": period.tenant_id, "currency": currency, "day": period.budget_day}
    counter = DailyCounter.objects.filter(**which, policy_version=policy.version).first()
    return counter.given_minor if counter else recount(period.tenant_id, currency, period.budget_day)


def _add_totals(totals: Totals, period: Period, policy: PolicyFacts) -> None:
    rows = DayTotal.objects.filter(tenant_id=period.tenant_id)
    wanted = [rows.filter(measure__in=[one for one in Measure if one != Measure.CUSTOMER_REFUNDS])]
    in_tail = {key: total for key, total in totals.items() if key.measure == Measure.CUSTOMER_REFUNDS}
    # A failed payout can take a customer out of the largest, and let the next one in.
    enough = CUSTOMERS_SHOWN + sum(total.amount_minor < 0 for total in in_tail.values())
    for currency, limits in policy.limits.items():
        if limits.customer_daily is not None:
            customers = rows.filter(measure=Measure.CUSTOMER_REFUNDS, day=period.budget_day, kind=currency)
            wanted.append(customers.order_by("-amount_minor")[:enough])
            wanted.append(customers.filter(holder__in=["", *(key.holder for key in in_tail)]))
    for key, number, amount_minor in {row for query in wanted for row in stored(query)}:
        totals[key].add(number, amount_minor)
