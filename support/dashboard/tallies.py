"""Keeps each shop's totals counted up to a moment ago, so that the home page has only a short tail to add."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, UUIDField, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from ledger.models import Decision, Review
from recall_site.db.bases import first_id_at, new_id
from recall_site.db.transactions import row_locked, snapshot
from recall_site.models import Tenant
from support.dashboard.counts import DAYS_SHOWN, REFUND_MEASURES, Key, Period, Stretch, Total, Totals, count
from support.models import DayTotal, Tally

# An id is made before its row is committed, so the newest rows are left to the tail.
# A commit that is later still is noticed by `trusted`, however late it is.
SETTLES_WITHIN = timedelta(seconds=10)
CATCH_UP_AFTER = timedelta(minutes=1)
MAX_TAIL_DECISIONS = 200
DECISIONS_PER_STEP = 2500
ROWS_PER_STATEMENT = 2000


def period_of(tenant: Tenant) -> Period:
    return Period(tenant.id, ZoneInfo(tenant.time_zone), timezone.now())


def usable(tally: Tally | None, period: Period) -> Tally | None:
    """Not one of another zone, one from before the period, or one from before the clock was put back."""
    is_usable = tally and tally.time_zone == period.zone.key and period.start <= tally.counted_until <= period.now
    return tally if is_usable else None


def trusted(tally: Tally | None, period: Period) -> Tally | None:
    """A usable one, unless a row has been committed, since it was counted, into the time that it covers."""
    tally = usable(tally, period)
    return tally if tally and tally.recently_seen == _seen_before(period, tally.counted_until) else None


def tally_of(period: Period) -> Tally | None:
    return Tally.objects.filter(tenant_id=period.tenant_id).first()


def has_long_tail(tally: Tally | None, period: Period) -> bool:
    """Whether more decisions wait to be tallied than a page should count each time that it is shown."""
    settled = Stretch(period, tally.counted_until if tally else period.start, period.now - SETTLES_WITHIN)
    return settled.id_after(MAX_TAIL_DECISIONS) is not None


def is_behind(period: Period) -> bool:
    tally = usable(tally_of(period), period)
    return has_long_tail(tally, period) or (tally is not None and period.now - tally.counted_until > CATCH_UP_AFTER)


def tenants_behind(now: datetime) -> QuerySet:
    """Those with a decision that has waited to be counted, each with the time that its tally stands at."""
    its_tally = Tally.objects.filter(tenant=OuterRef("pk"))
    earliest = Value(first_id_at(now - timedelta(days=DAYS_SHOWN)), UUIDField())
    waiting = Decision.objects.filter(
        tenant=OuterRef("pk"), id__gte=OuterRef("next_id"), id__lt=first_id_at(now - CATCH_UP_AFTER)
    )
    return Tenant.objects.annotate(
        next_id=Coalesce(Subquery(its_tally.values("next_id")), earliest),
        counted_until=Subquery(its_tally.values("counted_until")),
    ).filter(Exists(waiting))


def catch_up(tenant_id: UUID) -> None:
    while count_a_step(tenant_id):
        pass


def count_a_step(tenant_id: UUID) -> bool:
    """Tallies the next `DECISIONS_PER_STEP`, and says whether there are more.

    It counts with no lock held. Of two that race, the second to finish drops its work.
    """
    with snapshot():
        previous = Tally.objects.filter(tenant_id=tenant_id).first()
        period = period_of(Tenant.objects.get(pk=tenant_id))
        tally = trusted(previous, period)
        since = tally.counted_until if tally else period.start
        settled = max(since, period.now - SETTLES_WITHIN)
        beyond = Stretch(period, since, settled).id_after(DECISIONS_PER_STEP)
        until = min(settled, _moment_after(beyond)) if beyond else settled
        changes = count(Stretch(period, since, until))
        totals: Totals = defaultdict(Total, {key: total for key, total in changes.items() if total != Total()})
        if tally:
            _add_stored(totals, period)
        following = Tally(
            tenant_id=tenant_id,
            revision=new_id(),
            time_zone=period.zone.key,
            counted_until=until,
            next_id=first_id_at(until),
            recently_seen=_seen_before(period, until),
        )
    rows = [DayTotal(tenant_id=tenant_id, **key._asdict(), **vars(total)) for key, total in totals.items()]
    _store(period=period, previous=previous, following=following, rows=rows, afresh=tally is None)
    return until < settled


def _moment_after(id: UUID) -> datetime:
    """An id begins with its millisecond. This is well into the next, so that no rounding can leave a step empty."""
    return datetime.fromtimestamp(((id.int >> 80) + 1.5) / 1000, UTC)


def _seen_before(period: Period, moment: datetime) -> int:
    """The rows that can still change a figure. Only today's refunds are shown, and so only their failures.

    A failure is a review. Counting every review is much quicker than picking those out.
    """
    shown, last_day = (Stretch(period, moment - timedelta(days=days), moment) for days in (DAYS_SHOWN + 1, 1))
    return shown.decisions.count() + last_day.within(Review.objects.all()).count()


def stored(rows: QuerySet[DayTotal]) -> Iterable[tuple[Key, int, int]]:
    return ((Key(*key), number, amount) for *key, number, amount in rows.values_list(*Key._fields, *vars(Total())))


def _add_stored(totals: Totals, period: Period) -> None:
    holders = sorted({key.holder for key in totals})
    rows = DayTotal.objects.filter(
        tenant_id=period.tenant_id,
        measure__in={key.measure for key in totals},
        day__in={key.day for key in totals},
        kind__in={key.kind for key in totals},
    )
    for first in range(0, len(holders), ROWS_PER_STATEMENT):
        for key, number, amount_minor in stored(rows.filter(holder__in=holders[first : first + ROWS_PER_STATEMENT])):
            if key in totals:
                totals[key].add(number, amount_minor)


@row_locked
def _store(*, period: Period, previous: Tally | None, following: Tally, rows: list[DayTotal], afresh: bool) -> None:
    current = Tally.objects.select_for_update().filter(tenant_id=period.tenant_id).first()
    if (current and current.revision) != (previous and previous.revision):
        return
    following.save(force_insert=current is None)
    # A day longer than is shown, for a page that was begun just before midnight.
    yesterday = period.budget_day - timedelta(days=1)
    past = Q(day__lt=period.days[0] - timedelta(days=1)) | Q(measure__in=REFUND_MEASURES, day__lt=yesterday)
    DayTotal.objects.filter(Q() if afresh else past, tenant_id=period.tenant_id).delete()
    DayTotal.objects.bulk_create(
        rows,
        batch_size=ROWS_PER_STATEMENT,
        update_conflicts=True,
        unique_fields=["tenant", *Key._fields],
        update_fields=["count", "amount_minor"],
    )
