"""What staff can do with a payout that waits for them."""

import hashlib
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils import timezone

from ledger.controls import require_recovered
from ledger.history import keep_past
from ledger.models import ExternalRefund, Refund
from ledger.payouts.settling import clear_doubt, fail, lock, succeed
from recall_site.db.transactions import row_locked
from recall_site.errors import Refused
from recall_site.models import Event

External = ExternalRefund.Status


class Choice(models.TextChoices):
    PAID = "paid", "Mark as paid"
    PAID_SEPARATELY = "paid_separately", "Mark as paid, as well as that refund"
    RELEASE = "release", "Pay it through the provider"
    CANCEL = "cancel", "Not paid: release the money"


def lookalike(refund: Refund) -> ExternalRefund | None:
    """A refund of the same amount that was made elsewhere, and may be this one."""
    suspected = Q(maybe_refund_id=refund.id, status=External.DOUBTFUL)
    made_since = Q(recorded_at__gte=refund.created_at, status=External.COUNTED)
    alike = refund.order.external_refunds.filter(suspected | made_since, amount_minor=refund.amount_minor)
    return None if refund.provider_ref else alike.order_by("-status", "recorded_at").first()


def choices_for(refund: Refund) -> list[Choice]:
    if refund.waiting_since is None:
        return []
    may_release = refund.status == Refund.Status.HELD and not (refund.order.disputed or refund.order.frozen)
    offered = {Choice.RELEASE: may_release, Choice.PAID_SEPARATELY: bool(lookalike(refund))}
    return [choice for choice in Choice if offered.get(choice, True)]


def mark_of(refund: Refund) -> str:
    """Stands for what a person who was shown this payout has seen."""
    order = refund.order
    seen = (str(refund.status), order.external_refunded_minor, order.unexplained_minor, order.disputed, order.frozen)
    return hashlib.sha256(repr(seen).encode()).hexdigest()


@row_locked
def decide_payout(*, refund_id: UUID, choice: Choice, staff: str, seen: str) -> Refund:
    refund = lock(refund_id)
    if refund.leased_until and refund.leased_until > timezone.now():
        raise Refused("Recall is asking the provider about this payout right now. Try again in a minute.")
    if choice not in choices_for(refund) or seen != mark_of(refund):
        raise Refused("This payout or its order has changed since you opened it. Nothing was done; look again.")
    if choice == Choice.RELEASE:
        require_recovered(refund.tenant_id)
    order = refund.order
    if other := lookalike(refund):
        keep_past(order)
        if other.status == External.DOUBTFUL:
            order.unexplained_minor = max(order.unexplained_minor - other.amount_minor, 0)
        if choice == Choice.PAID:  # One refund, which was heard of twice.
            refund.provider_ref = other.ref
            other.delete()
        else:
            other.status, other.maybe_refund_id = External.COUNTED, None
            other.save()
        order.count_external(order.external_refunds.all())
    if choice == Choice.RELEASE:
        clear_doubt(order, weighed=refund)
        refund.external_seen_minor = order.external_refunded_minor
        refund.status, refund.remark, refund.waiting_since = Refund.Status.QUEUED, "", None
        refund.next_attempt_at, refund.leased_until = timezone.now(), None
        refund.save()
    elif choice == Choice.CANCEL:
        fail(refund, f"{staff} marked it as not paid.")
    else:
        succeed(refund, f"{staff} marked it as paid.")
    order.save()
    summary = f"Decided a payout of {refund}: {choice.label.lower()}."
    details = {"refund": refund.id}
    Event.objects.create(
        tenant_id=refund.tenant_id, kind=Event.Kind.PAYOUT_DECISION, actor=staff, summary=summary, details=details
    )
    return refund
