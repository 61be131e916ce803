"""Daily limits: how much of each has been used on a UTC day."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from ledger.models import Decision, Effect, Order, Refund
from ledger.rules.facts import DailyTotals, Facts, Limits, Outcome, PolicyFacts
from recall_site.db.prepared import Param, Prepared, PreparedLookup
from recall_site.models import Customer

MAX_CUSTOMERS_SHOWN = 10
HOLDERS = {"shop_daily": "currency", "agent_daily": "agent", "customer_daily": "customer_id"}
LABELS = {"shop_daily": "Whole shop", "agent_daily": "Each agent", "customer_daily": "Each customer"}

Spent = Sequence[tuple[str | UUID | None, int]]  # Each holder's total in minor units, largest first.


class Sums(NamedTuple):
    """The queries behind one daily limit."""

    given: Prepared
    shadowed: Prepared  # What shadow mode would have given.


@dataclass(frozen=True)
class BudgetUse:
    limit: str
    holder: str | UUID | None
    currency: str
    used_minor: int
    allowed_minor: int
    holder_name: str  # For people. The API gives a customer's id instead.

    @property
    def label(self) -> str:
        return LABELS[self.limit]


def start_of_day(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def utc_day(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def _refunds(standing: Q) -> QuerySet[Any]:
    """Not those for goods that came back or never left: the shop gives nothing away by them."""
    refunds: QuerySet[Any] = Refund.objects.filter(standing, effect=None).alias(given_minor=F("amount_minor"))
    return refunds


def _goods(standing: Q) -> QuerySet[Any]:
    return Effect.objects.filter(standing, given_minor__gt=0)


def _shadowed(waiting: Q) -> QuerySet[Any]:
    """Once staff have answered, what they gave, if anything, counts instead."""
    return Decision.objects.filter(waiting, would_outcome=Outcome.APPROVED, review__isnull=False)


def _total(*kinds: QuerySet[Any]) -> QuerySet[Any]:
    """One query, with a row for each kind that has any."""
    day = Q(created_at__gte=Param("since"), created_at__lt=Param("until"), currency=Param("currency"))
    first, *rest = (
        rows.filter(day).values("currency").annotate(total=Sum("given_minor")).values_list("total") for rows in kinds
    )
    total: QuerySet[Any] = first.union(*rest, all=True) if rest else first
    return total


def _totals(standing: Q, waiting: Q) -> dict[str, Sums]:
    tenant, agent = Q(tenant_id=Param("tenant_id")), Q(agent=Param("agent"))
    customer, customers_order = Q(customer_id=Param("customer_id")), Q(order__customer_id=Param("customer_id"))

    def queries(refunds: Q, goods: Q, shadowed: Q) -> Sums:
        return Sums(
            PreparedLookup(lambda: _total(_refunds(standing & refunds), _goods(standing & goods))),
            Prepared(lambda: _total(_shadowed(waiting & shadowed))),
        )

    return {
        "customer_daily": queries(customer, tenant & customer, tenant & customers_order),
        "agent_daily": queries(*[tenant & agent] * 3),
        "shop_daily": queries(*[tenant] * 3),
    }


_UNFAILED, _OPEN = ~Q(status="failed"), Q(review__closed_at=None)
_TOTALS = _totals(_UNFAILED, _OPEN)
_TOTALS_THEN = _totals(_UNFAILED | Q(settled_at__gt=Param("until")), _OPEN | Q(review__closed_at__gte=Param("until")))


def daily_totals(
    order: Order, agent: str, limits: Limits | None, now: datetime, *, by_agent: Mapping[str, int], shadow: bool
) -> DailyTotals:
    """The totals that `limits` cap, for the UTC day of `now`. `by_agent` is that day's counter.

    A customer has few refunds in a day, so theirs are added up. That stays right when customers are separated.
    """
    since = start_of_day(now)
    scope = _scope(order, agent, order.currency, since, since + timedelta(days=1))
    counted = {"agent_daily": by_agent.get(agent, 0), "shop_daily": sum(by_agent.values())}
    totals = {name: _sum(_TOTALS[name], scope, shadow=shadow, given=counted.get(name)) for name in _capped(limits)}
    return DailyTotals(**totals)


def daily_totals_then(order: Order, agent: str, limits: Limits | None, then: Facts) -> DailyTotals:
    """The totals that `limits` cap, as they stood for a past decision. It stored only those that its policy capped."""
    assert then.order is not None
    scope = _scope(order, agent, then.order.currency, start_of_day(then.now), then.now)
    missing = [name for name in _capped(limits) if getattr(then.totals, name) is None]
    return replace(then.totals, **{name: _sum(_TOTALS_THEN[name], scope, shadow=then.shadow) for name in missing})


def _capped(limits: Limits | None) -> list[str]:
    return [name for name in _TOTALS if limits and getattr(limits, name) is not None]


def _scope(order: Order, agent: str, currency: str, since: datetime, until: datetime) -> dict[str, Any]:
    whose = {"tenant_id": order.tenant_id, "customer_id": order.customer_id, "agent": agent}
    return {**whose, "currency": currency, "since": since, "until": until}


def _sum(sums: Sums, scope: dict[str, Any], *, shadow: bool, given: int | None = None) -> int:
    def total(query: Prepared) -> int:
        return sum(int(part) for (part,) in query.rows(**scope))

    return (total(sums.given) if given is None else given) + (total(sums.shadowed) if shadow else 0)


def goods_given_today(tenant_id: UUID, now: datetime) -> QuerySet[Effect]:
    return _goods(_UNFAILED & Q(tenant_id=tenant_id, created_at__gte=start_of_day(now)))


def given_by_holder(tenant_id: UUID, currency: str, day: date, limit: str) -> Counter[Any]:
    """From the refunds and effects themselves."""
    since = datetime.combine(day, time(), UTC)
    that_day = Q(tenant_id=tenant_id, currency=currency, created_at__gte=since, created_at__lt=since + timedelta(1))
    totals: Counter[Any] = Counter()
    for rows in (_refunds(_UNFAILED & that_day), _goods(_UNFAILED & that_day)):
        sums = rows.values_list(HOLDERS[limit]).annotate(total=Sum("given_minor"))
        totals.update({holder: int(total) for holder, total in sums})
    return totals


def budget_use(tenant_id: UUID, policy: PolicyFacts) -> list[BudgetUse]:
    today = utc_day(timezone.now())

    def spent(limit: str, currency: str) -> Spent:
        totals = given_by_holder(tenant_id, currency, today, limit)
        return totals.most_common(MAX_CUSTOMERS_SHOWN if limit == "customer_daily" else None)

    return against_limits(policy, spent)


def against_limits(policy: PolicyFacts, spent: Callable[[str, str], Spent]) -> list[BudgetUse]:
    """`spent` is asked about each daily limit that the policy sets, by its name and currency."""
    uses = [
        (limit, None if limit == "shop_daily" else holder, currency, int(total), allowed)
        for currency, limits in sorted(policy.limits.items())
        for limit in HOLDERS
        if (allowed := getattr(limits, limit)) is not None
        for holder, total in spent(limit, currency) or [(None, 0)]
    ]
    ids = [holder for _, holder, *_ in uses if isinstance(holder, UUID)]
    customers = Customer.objects.prefetch_related("identifiers").in_bulk(ids)
    return [BudgetUse(*use, holder_name=str(customers.get(use[1], use[1] or ""))) for use in uses]
