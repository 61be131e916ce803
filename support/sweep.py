"""Finds the work that is due. The rows are the record of it; the job queue only shares it out."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from ledger.connections import PROVIDERS
from ledger.delivery import deliver
from ledger.models import Callback, Connection, Controls, EarlyNotice, Order, Refund
from ledger.payouts.notices import apply_overtaken_notices
from ledger.payouts.paying import pay
from ledger.payouts.reconciling import reconcile_on_schedule
from recall_site.db.bases import first_id_at
from support.staff_email import has_news, tell_staff

MAX_JOBS_OF_A_KIND = 100
OVERTAKEN_WITHIN = timedelta(days=1)


class Job(NamedTuple):
    """Each checks for itself that it is still due, so running one twice does no harm."""

    run: Callable[[UUID], None]
    id: UUID
    due_at: datetime | None = None  # Tells one turn of a row's work from the next.


def due_jobs(tenant_id: UUID | None = None) -> Iterator[Job]:
    now, scope = timezone.now(), {"tenant_id": tenant_id} if tenant_id else {}
    recent = EarlyNotice.objects.filter(id__gte=first_id_at(now - OVERTAKEN_WITHIN), **scope)
    its_order = Order.objects.filter(
        tenant=OuterRef("tenant"), payment_provider=OuterRef("provider"), payment_id=OuterRef("payment_id")
    )
    overtaken = recent.annotate(order_id=Subquery(its_order.values("id")[:1])).filter(Exists(its_order))
    yield from (
        Job(apply_overtaken_notices, id) for id in overtaken.values_list("order_id", flat=True)[:MAX_JOBS_OF_A_KIND]
    )

    paused = Controls.objects.filter(paused=True).values("tenant")
    refunds = Refund.objects.exclude(status=Refund.Status.QUEUED, tenant__in=paused)
    for run, rows in ((pay, refunds), (deliver, Callback.objects.all())):
        due = rows.filter(next_attempt_at__lte=now, **scope).order_by("next_attempt_at")
        yield from (Job(run, *row) for row in due.values_list("id", "next_attempt_at")[:MAX_JOBS_OF_A_KIND])

    kinds = [*PROVIDERS, *([Connection.Kind.STAFF_EMAIL] if settings.RECALL_SENDS_EMAIL else [])]
    for connection in Connection.objects.filter(next_run_at__lte=now, kind__in=kinds, **scope):
        if connection.kind in PROVIDERS:
            yield Job(reconcile_on_schedule, connection.id, connection.next_run_at)
        elif has_news(connection):
            yield Job(tell_staff, connection.id, connection.next_run_at)


def run_due_jobs(tenant_id: UUID | None = None) -> int:
    """In this process, until nothing is due. Returns how many ran."""
    done: set[Job] = set()
    while jobs := [job for job in due_jobs(tenant_id) if job not in done]:
        for job in jobs:
            job.run(job.id)
        done.update(jobs)
    return len(done)
