"""Finds the work that is due. The rows are the record of it; the job queue only shares it out."""

import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import close_old_connections
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from ledger.connections import PROVIDERS
from ledger.delivery import deliver
from ledger.models import Callback, Connection, Controls, EarlyNotice, Order, Refund
from ledger.payouts.notices import apply_overtaken_notices
from ledger.payouts.paying import pay
from ledger.payouts.reconciling import reconcile_on_schedule
from recall_site.db.bases import first_id_at
from support.arbiter.schedule import arbitrate_due, due_conflicts
from support.artefacts.erasing import delete_leftover, leftovers
from support.channels.sending import send
from support.conversations.filing import file_conversation
from support.conversations.turns import answer_waiting
from support.models import Conversation, Message, Run, Transport
from support.overview.staff_email import has_news, tell_staff
from support.overview.tallying import catch_up, shops_behind
from support.research.runs import conduct_alone
from support.staff_replies import pass_on

MAX_JOBS_OF_A_KIND = 100
OVERTAKEN_WITHIN = timedelta(days=1)

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    """Each checks for itself that it is still due, so running one twice does no harm."""

    run: Callable[[UUID], None]
    id: UUID
    due_at: datetime | None = None  # Tells one turn of a row's work from the next.

    def do(self) -> None:
        self.run(self.id)

    def attempt(self) -> bool:
        """Whether it ended well. One job's fault must not keep the others from running."""
        close_old_connections()
        try:
            self.do()
        except Exception:
            logger.exception("%s failed for %s.", self.run.__name__, self.id)
            return False
        return True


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
    for run, rows, due_at in (
        (pay, refunds, "next_attempt_at"),
        (deliver, Callback.objects.all(), "next_attempt_at"),
        (attend_to, Message.objects.all(), "next_attempt_at"),
        (file_conversation, Conversation.objects.all(), "next_filing_at"),
        (conduct_alone, Run.objects.all(), "next_attempt_at"),
        (delete_leftover, leftovers(), "created_at"),
    ):
        due = rows.filter(**{f"{due_at}__lte": now}, **scope).order_by(due_at)
        yield from (Job(run, *row) for row in due.values_list("id", due_at)[:MAX_JOBS_OF_A_KIND])

    yield from (Job(arbitrate_due, *row) for row in due_conflicts(tenant_id))

    behind = shops_behind(now).filter(**{"pk": tenant_id} if tenant_id else {})
    yield from (Job(catch_up, *row) for row in behind.values_list("id", "counted_until")[:MAX_JOBS_OF_A_KIND])

    kinds = [*PROVIDERS, *([Connection.Kind.STAFF_EMAIL] if settings.RECALL_SENDS_EMAIL else [])]
    for connection in Connection.objects.filter(next_run_at__lte=now, kind__in=kinds, **scope):
        if connection.kind in PROVIDERS:
            yield Job(reconcile_on_schedule, connection.id, connection.next_run_at)
        elif has_news(connection):
            yield Job(tell_staff, connection.id, connection.next_run_at)


def attend_to(message_id: UUID) -> None:
    author, transport = Message.objects.values_list("author", "conversation__transport").get(pk=message_id)
    if author == Message.Author.CUSTOMER:
        answer_waiting(message_id)
    elif transport == Transport.API:
        pass_on(message_id)
    else:
        send(message_id)


# They wait for models and providers, or may have a month of decisions to count.
SLOW_WORK = (attend_to, file_conversation, delete_leftover, arbitrate_due, catch_up)


def run_due_jobs(tenant_id: UUID | None = None, *, run: Callable[[Job], object] = Job.do) -> int:
    """In this process, until nothing is due. Returns how many ran."""
    done: set[Job] = set()
    while jobs := [job for job in due_jobs(tenant_id) if job not in done]:
        for job in jobs:
            run(job)
        done.update(jobs)
    return len(done)
