"""The staff's list of things on which the ledger and the outside world disagree."""

import hashlib
from uuid import UUID

from django.utils import timezone

from ledger.models import Difference, Order
from recall_site.db.transactions import row_locked


@row_locked
def list_difference(tenant_id: UUID, summary: str, order: Order | None = None) -> None:
    """The same difference is listed once, even after staff have closed it."""
    key = hashlib.sha256(summary.encode()).hexdigest()
    difference = Difference(tenant_id=tenant_id, key=key, order=order, summary=summary, opened_at=timezone.now())
    Difference.objects.bulk_create([difference], ignore_conflicts=True)


@row_locked
def close_difference(*, difference_id: UUID, staff: str) -> None:
    Difference.objects.filter(pk=difference_id, closed_at=None).update(closed_at=timezone.now(), closed_by=staff)
