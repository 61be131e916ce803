"""A payout's two ends. Call these with the order locked."""

from uuid import UUID

import msgspec
from django.db.models import F
from django.utils import timezone

from ledger.line_totals import LineChange, change_lines, give_back
from ledger.models import Callback, Effect, Order, Refund, Review
from ledger.news import call_back
from ledger.order_history import STALLED, keep_past
from ledger.payouts.release import hold, new_refund
from ledger.policy.controls import read_controls
from ledger.policy.counters import void_counter
from ledger.rules.facts import Share

ERASED_REASON = "The reason was erased with the customer."


def lock(refund_id: UUID) -> Refund:
    """The order's row guards its refunds too, so there is one lock and no order of locks to get wrong."""
    order = Order.objects.select_for_update().get(pk__in=Refund.objects.filter(pk=refund_id).values("order"))
    return order.refunds.get(pk=refund_id)


def clear_doubt(order: Order, *, weighed: Refund) -> None:
    """A person has weighed the order's unexplained refunds against one of ours, not against its other unpaid ones."""
    if order.unexplained_minor:
        order.refunds.filter(settled_at=None).exclude(pk=weighed.pk).update(in_doubt=True)
        order.effects.filter(settled_at=None).update(in_doubt=True)
        order.unexplained_minor = 0
        order.save(update_fields=["unexplained_minor"])
    weighed.in_doubt = False


def succeed(refund: Refund, remark: str = "") -> None:
    if refund.status in STALLED:
        keep_past(refund.order)
    _settle(refund, Refund.Status.SUCCEEDED, remark)
    call_back(refund.decision, Callback.Event.PAYOUT_SUCCEEDED)


def fail(refund: Refund, remark: str, *, is_waived: bool = False) -> None:
    """Release the money and put the claim before staff. Nothing is sent again unless they approve it again.

    An action that has completed cannot be undone, so its money stays owed, unless staff have `is_waived` it.
    """
    order, had_succeeded = refund.order, refund.status == Refund.Status.SUCCEEDED
    keep_past(order)
    refund.had_succeeded_at = refund.settled_at if had_succeeded else None
    _settle(refund, Refund.Status.FAILED, ERASED_REASON if refund.decision.redacted else remark)
    vars(refund.decision).pop("refund", None)
    if refund.effect:
        _waive(refund, refund.effect) if is_waived else _owe_again(refund)
        call_back(refund.decision, Callback.Event.PAYOUT_FAILED)
        return
    shares = msgspec.convert(refund.decision.shares, list[Share])
    give_back([LineChange(one.line_id, refunded_minor=-one.amount_minor, refunded_units=-one.units) for one in shares])
    order.refunded_minor -= refund.amount_minor
    if had_succeeded:
        order.count_external(order.external_refunds.all())
    else:
        order.recount_after_release()
    order.save()
    void_counter(refund)
    Review.objects.create(tenant_id=refund.tenant_id, decision=refund.decision, opened_at=timezone.now())
    call_back(refund.decision, Callback.Event.PAYOUT_FAILED)


def _owe_again(failed: Refund) -> None:
    same = {name: getattr(failed, name) for name in ("effect", "shares", "external_seen_minor")}
    again = new_refund(
        failed.decision,
        failed.order,
        read_controls(failed.tenant_id),
        agent=failed.agent,
        amount_minor=failed.amount_minor,
        now=timezone.now(),
    )
    for name, value in same.items():
        setattr(again, name, value)
    hold(again, "An earlier payout of this money failed, and the customer is still owed it.")
    again.save()


def _waive(refund: Refund, effect: Effect) -> None:
    """The goods have had their remedy, so only the money is free again."""
    order = refund.order
    shares = msgspec.convert(refund.shares, list[Share])
    change_lines([LineChange(share.line_id, held_minor=share.amount_minor) for share in shares])
    Effect.objects.filter(pk=effect.pk).update(amount_minor=F("amount_minor") - refund.amount_minor)
    order.refunded_minor -= refund.amount_minor
    order.recount_after_release()
    order.save()


def _settle(refund: Refund, status: Refund.Status, remark: str) -> None:
    refund.status, refund.remark, refund.settled_at = status, remark, timezone.now()
    refund.next_attempt_at = refund.leased_until = refund.waiting_since = None
    refund.save()
