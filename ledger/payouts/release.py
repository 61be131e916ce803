"""Making the payout for money that is due: at once for a refund, and for another action when it completes."""

from datetime import datetime

import msgspec
from django.db.models import Q
from django.utils import timezone

from ledger.line_totals import LineChange, change_lines
from ledger.models import Connection, Controls, Decision, Effect, Order, Recovery, Refund
from ledger.rules.facts import Method, Share


def new_refund(
    decision: Decision, order: Order, controls: Controls, *, agent: str, amount_minor: int, now: datetime
) -> Refund:
    """Unsaved. It goes to the order's provider if that is connected, and otherwise to staff."""
    assert order.customer_id is not None
    provider = _provider(decision, order, controls)
    return Refund(
        tenant_id=decision.tenant_id,
        decision=decision,
        order=order,
        amount_minor=amount_minor,
        currency=decision.currency,
        method=decision.method,
        created_at=now,
        customer_id=order.customer_id,
        agent=agent,
        status=Refund.Status.QUEUED if provider else Refund.Status.MANUAL,
        provider=provider,
        payment_id=order.payment_id,
        external_seen_minor=order.external_refunded_minor,
        next_attempt_at=now if provider else None,
        waiting_since=None if provider else now,
    )


def _provider(decision: Decision, order: Order, controls: Controls) -> str:
    if decision.method == Method.STORE_CREDIT:  # Credit never becomes cash, so the order's own provider is not asked.
        return str(controls.performers.get(Method.STORE_CREDIT, ""))
    if order.payment_provider == Connection.Kind.STRIPE and order.payment_provider not in controls.providers:
        shop = order.shop_id.partition(":")[0]  # Its own Stripe plug-in can pay.
        return shop if shop in controls.providers else ""
    can_be_found = bool(order.payment_id) or order.payment_provider == Connection.Kind.WEBHOOK
    return order.payment_provider if order.payment_provider in controls.providers and can_be_found else ""


def release_money(effect: Effect, amount_minor: int, shares: list[Share], controls: Controls) -> None:
    """With the order locked. If anything has come since the approval, the money is held for staff."""
    refund = new_refund(
        effect.decision, effect.order, controls, agent=effect.agent, amount_minor=amount_minor, now=timezone.now()
    )
    refund.effect, refund.external_seen_minor, refund.in_doubt = effect, effect.external_seen_minor, effect.in_doubt
    refund.shares = msgspec.to_builtins([share for share in shares if share.amount_minor])
    if change := what_has_changed(refund) or _may_have_been_paid(refund, effect):
        hold(refund, change)
    refund.save()
    vars(effect.decision).pop("refund", None)
    change_lines([LineChange(share.line_id, held_minor=-share.amount_minor) for share in shares])


def _may_have_been_paid(refund: Refund, effect: Effect) -> str:
    """An effect that outlived a restore may have completed once already, and been paid under an id that is lost."""
    if refund.provider == Connection.Kind.STRIPE:  # It lists its refunds, so that one counts as made elsewhere.
        return ""
    # Had it been done before the restore, its look-up would have said so, and it would not have been sent afterwards.
    since = (not effect.awaits_goods and effect.first_sent_at) or effect.created_at
    if Recovery.objects.filter(Q(confirmed_at=None) | Q(confirmed_at__gt=since), tenant_id=effect.tenant_id).exists():
        return "The shop was restored from a backup while this action waited, so this money may have been paid already."
    return ""


def hold(refund: Refund, remark: str) -> None:
    refund.status, refund.remark = Refund.Status.HELD, remark
    refund.next_attempt_at, refund.leased_until, refund.waiting_since = None, None, timezone.now()


def what_has_changed(row: Refund | Effect) -> str:
    """Since the approval, that a person should weigh before money or goods go."""
    order = row.order
    if order.disputed:
        return "The payment is disputed."
    if order.frozen:
        return "The order's refunds come to more than was paid."
    if order.external_refunded_minor > row.external_seen_minor or order.unexplained_minor or row.in_doubt:
        return "A refund has been made elsewhere since this one was approved."
    return ""
