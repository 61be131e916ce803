"""Daily limits: how much of each has been used on a UTC day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from ledger.models import Decision, Order, Refund
from ledger.rules.facts import DailyTotals, Limits, Outcome, PolicyFacts
from recall_site.db.prepared import Param, Prepared
from recall_site.models import Customer

MAX_CUSTOMERS_SHOWN = 10


@dataclass(frozen=True)
class BudgetUse:
    limit: str
    holder: str | UUID | None
    currency: str
    used_minor: int
    allowed_minor: int

    @property
    def holder_name(self) -> str:
        """For people. The API gives a customer's id instead."""
        return str(Customer.objects.get(pk=self.holder)) if isinstance(self.holder, UUID) else self.holder or ""


def start_of_day(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def _reserved() -> QuerySet[Refund]:
    return Refund.objects.exclude(status=Refund.Status.FAILED)


def _would_be_refunded() -> QuerySet[Decision]:
    """In shadow mode. Once staff have answered, their refund, if any, counts instead."""
    return Decision.objects.filter(would_outcome=Outcome.APPROVED, review__isnull=False, review__closed_at=None)


def _total(rows: Any, **whose: Param) -> Prepared:
    day = Q(created_at__gte=Param("since"), created_at__lt=Param("until"), currency=Param("currency"))
    return Prepared(
        lambda: rows().filter(day, **whose).values("currency").annotate(total=Sum("amount_minor")).values_list("total")
    )


_TENANT, _AGENT, _CUSTOMER = Param("tenant_id"), Param("agent"), Param("customer_id")
_TOTALS = {
    "customer_daily": (
        _total(_reserved, customer_id=_CUSTOMER),
        _total(_would_be_refunded, tenant_id=_TENANT, order__customer_id=_CUSTOMER),
    ),
    "agent_daily": tuple(_total(rows, tenant_id=_TENANT, agent=_AGENT) for rows in (_reserved, _would_be_refunded)),
    "shop_daily": tuple(_total(rows, tenant_id=_TENANT) for rows in (_reserved, _would_be_refunded)),
}


def daily_totals(
    order: Order,
    agent: str,
    limits: Limits | None,
    now: datetime,
    *,
    until: datetime | None = None,
    shadow: bool = False,
) -> DailyTotals:
    """The totals that `limits` cap, for the UTC day of `now`; with `until`, as they stood at that time."""
    since = start_of_day(now)
    scope: dict[str, Any] = {
        "tenant_id": order.tenant_id,
        "customer_id": order.customer_id,
        "agent": agent,
        "currency": order.currency,
    }
    scope |= {"since": since, "until": until or since + timedelta(days=1)}
    return DailyTotals(
        **{
            name: sum(int(total) for query in (queries if shadow else queries[:1]) for (total,) in query.rows(**scope))
            for name, queries in _TOTALS.items()
            if limits and getattr(limits, name) is not None
        }
    )


def budget_use(tenant_id: UUID, policy: PolicyFacts) -> list[BudgetUse]:
    today = _reserved().filter(tenant_id=tenant_id, created_at__gte=start_of_day(timezone.now()))
    return [use for currency, limits in sorted(policy.limits.items()) for use in _uses(today, currency, limits)]


def _uses(today: QuerySet[Refund], currency: str, limits: Limits) -> Iterator[BudgetUse]:
    for name, holder in (("shop_daily", "currency"), ("agent_daily", "agent"), ("customer_daily", "customer_id")):
        if (allowed := getattr(limits, name)) is None:
            continue
        rows = (
            today.filter(currency=currency).values_list(holder).annotate(total=Sum("amount_minor")).order_by("-total")
        )
        used = list(rows[: MAX_CUSTOMERS_SHOWN if name == "customer_daily" else None]) or [(None, 0)]
        yield from (
            BudgetUse(name, None if name == "shop_daily" else who, currency, int(total), allowed) for who, total in used
        )
