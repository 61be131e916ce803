"""Takes in one Shopify webhook. Each is a whole statement, so a repeat changes nothing and needs no record."""

import base64
import hmac
from uuid import UUID

import msgspec

from ledger.models import Connection, Order
from ledger.orders import put_order
from ledger.payouts.notices import take_notice
from ledger.shopify import payloads
from recall_site.db.transactions import row_locked

SHOPIFY = Connection.Kind.SHOPIFY.value
ORDER_TOPICS = ("create", "updated", "paid", "cancelled", "fulfilled", "partially_fulfilled")


def is_genuine(body: bytes, signature: str, secret: str) -> bool:
    expected = base64.b64encode(hmac.digest(secret.encode(), body, "sha256"))
    return hmac.compare_digest(expected, signature.encode(errors="replace"))


@row_locked
def take_webhook(*, tenant_id: UUID, topic: str, body: bytes) -> bool:
    """False for a topic that Recall has no use for."""
    if topic.removeprefix("orders/") in ORDER_TOPICS:
        order = msgspec.json.decode(body, type=payloads.Order, strict=False)
        put_order(tenant_id=tenant_id, draft=payloads.draft_of(order))
        notices = [one for refund in order.refunds for one in payloads.notices_of(refund, order.id, order.currency)]
    elif topic == "refunds/create":
        refund = msgspec.json.decode(body, type=payloads.Refund, strict=False)
        known = Order.objects.filter(tenant_id=tenant_id, payment_provider=SHOPIFY, payment_id=str(refund.order_id))
        notices = payloads.notices_of(refund, refund.order_id, known.values_list("currency", flat=True).first())
    else:
        return False
    for notice in notices:
        take_notice(tenant_id=tenant_id, provider=SHOPIFY, notice=notice)
    return True
