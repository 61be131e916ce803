"""The counter of what a shop has given away today, which spares each claim from adding up the day.

It holds only for the day and the policy under which it was counted. Otherwise the next claim counts afresh from the
refunds and effects, so midnight, a new policy and an upgrade need no step of their own. A shop whose policy limits
neither its agents nor itself by the day keeps no counter, and its claims do not wait for each other.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from ledger.models import DailyCounter, Effect, Order, Refund
from ledger.policy.budgets import given_by_holder, utc_day
from ledger.rules.facts import PolicyFacts
from recall_site.db.dialects import dialect
from recall_site.db.prepared import Param, PreparedLookup, PreparedUpdate, Statement, insertion

_KEY = {"tenant_id": Param("tenant_id"), "currency": Param("currency")}
_COUNTER = PreparedLookup(lambda: DailyCounter.objects.filter(**_KEY))
_LOCKED_COUNTER = PreparedLookup(lambda: DailyCounter.objects.filter(**_KEY).select_for_update())
_SET = PreparedUpdate(
    lambda: DailyCounter.objects.filter(pk=Param("id")),
    **{name: Param(name) for name in ("day", "policy_version", "given_minor")},
)

# Tenants whose last claim in this process took a counter. It is a guess about the next, and only speed rests on it.
_counting: set[UUID] = set()


@dataclass(frozen=True)
class DayCount:
    counter: DailyCounter
    is_stored: bool  # False if it has just been counted afresh.

    def adding(self, agent: str, amount_minor: int) -> Iterator[Statement]:
        """The write that stores it with this much more. It must have been read with `lock`."""
        counter = self.counter
        if amount_minor:
            counter.given_minor[agent] = counter.given_minor.get(agent, 0) + amount_minor
        if counter._state.adding:
            yield insertion(counter)
        elif amount_minor or not self.is_stored:
            figures = {"policy_version": counter.policy_version, "given_minor": json.dumps(counter.given_minor)}
            yield _SET.statement(id=counter.id, day=counter.day and str(counter.day), **figures)


def count_day(order: Order, policy: PolicyFacts, now: datetime, *, lock: bool) -> DayCount | None:
    """In the order's currency, and None if the policy has no limit that needs it."""
    limits = policy.limits.get(order.currency)
    if limits is None or (limits.agent_daily is None and limits.shop_daily is None):
        _counting.discard(order.tenant_id)
        return None
    _counting.add(order.tenant_id)
    key = {"tenant_id": order.tenant_id, "currency": order.currency}
    counter = (_LOCKED_COUNTER if lock else _COUNTER).first(**key) or DailyCounter(**key)
    day = utc_day(now)
    if (counter.day, counter.policy_version) == (day, policy.version):
        return DayCount(counter, is_stored=True)
    # A claim that began under a policy with no limit holds no counter, and may yet commit. Only SERIALIZABLE would
    # notice that the count had missed it, so any other transaction uses its own count and leaves the counter void.
    counter.day = day if lock and dialect().is_in_serializable() else None
    counter.policy_version = policy.version
    counter.given_minor = recount(order.tenant_id, order.currency, day)
    return DayCount(counter, is_stored=False)


def claims_queue(tenant_id: UUID) -> str:
    """For `serializable`. A claim that waits for the counter once it has begun can only be aborted, and run again."""
    return f"claims of {tenant_id}" if tenant_id in _counting else ""


def recount(tenant_id: UUID, currency: str, day: date) -> dict[str, int]:
    return dict(given_by_holder(tenant_id, currency, day, "agent_daily"))


def void_counter(failed: Refund | Effect) -> None:
    """What has failed no longer counts, so the next claim must count afresh.

    The row is written even if there is none, so that a claim that is counting at this moment starts again.
    """
    DailyCounter.objects.bulk_create(
        [DailyCounter(tenant_id=failed.tenant_id, currency=failed.currency, day=None)],
        update_conflicts=True,
        unique_fields=["tenant", "currency"],
        update_fields=["day"],
    )
