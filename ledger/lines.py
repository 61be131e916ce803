"""Brings an order's lines in step with what the shop now lists, without forgetting anything that was refunded."""

from collections import defaultdict
from collections.abc import Sequence

from ledger.drafts import LineDraft, OrderDraft
from ledger.models import Order, OrderLine
from ledger.pricing import price_lines
from ledger.rules.facts import SHIPPING


def synced_lines(order: Order, stored: Sequence[OrderLine], draft: OrderDraft) -> list[OrderLine]:
    """The lines that the order should have. Those among `stored` are changed in place; none is saved."""
    listed, shipping_minor = _stated(order, stored, draft)
    by_ref = defaultdict(list)
    for line in sorted(stored, key=lambda line: line.withdrawn):
        by_ref[line.ref].append(line)
    lines = [
        next((line for line in by_ref[stated.ref] if _is_same_item(line, stated)), None) or OrderLine(order=order)
        for stated in listed
    ]
    kept = {line.id for line in lines}
    dropped = [line for line in stored if line.ref != SHIPPING and line.id not in kept and line.refunded_minor]
    prices, shipping_price = price_lines(
        listed=[stated.listed_minor for stated in listed], shipping=shipping_minor, total=draft.total_minor
    )
    stored_shipping_minor = sum(line.listed_minor for line in by_ref[SHIPPING])
    if stored and (
        draft.lines is None or draft.total_minor - shipping_minor <= order.total_minor - stored_shipping_minor
    ):
        prices = _no_dearer_than_before(stored, listed, prices)
    shipping = next(iter(by_ref[SHIPPING]), None)
    if shipping_minor or (shipping and shipping.refunded_minor):
        listed = [*listed, LineDraft(SHIPPING, "Shipping", 1, shipping_minor)]
        lines.append(shipping or OrderLine(order=order))
        prices.append(shipping_price)
    for number, (line, stated, price) in enumerate(zip(lines, listed, prices, strict=True)):
        line.number, line.ref, line.name, line.withdrawn = number, stated.ref, stated.name, False
        line.sku = stated.sku or line.sku
        line.unit_price_minor, line.listed_minor = stated.unit_price_minor, stated.listed_minor
        # What has been paid back stays paid back, whatever the shop now says of the line.
        line.quantity = max(stated.quantity, line.refunded_units)
        line.paid_minor = max(price, line.refunded_minor)
    for line in dropped:
        line.withdrawn, line.paid_minor = True, line.refunded_minor
    return lines + dropped


def _stated(order: Order, stored: Sequence[OrderLine], draft: OrderDraft) -> tuple[Sequence[LineDraft], int]:
    current = {
        line.ref: LineDraft(line.ref, line.name, line.quantity, line.unit_price_minor, line.sku, line.listed_minor)
        for line in stored
        if not line.withdrawn
    }
    shipping = current.pop(SHIPPING, None)
    # New lines under a new total describe the order afresh. Otherwise a missing figure is just not stated.
    is_restated = draft.lines is not None and draft.total_minor != order.total_minor
    stored_shipping_minor = shipping.listed_minor if shipping and not is_restated else 0
    return (
        list(current.values()) if draft.lines is None else draft.lines,
        stored_shipping_minor if draft.shipping_minor is None else draft.shipping_minor,
    )


def _no_dearer_than_before(stored: Sequence[OrderLine], listed: Sequence[LineDraft], prices: list[int]) -> list[int]:
    """When goods leave the list but not the total, their money must not be spread over the rest as if it were tax."""
    before = defaultdict(list)
    for line in stored:
        if not line.withdrawn and line.ref != SHIPPING:
            before[_item(line)].append(line)

    def ceiling(stated: LineDraft, price: int) -> int:
        no_cheaper = [
            line
            for line in before[_item(stated)]
            if line.listed_minor * stated.quantity >= stated.listed_minor * line.quantity
        ]
        return max((-(-line.paid_minor * stated.quantity // line.quantity) for line in no_cheaper), default=price)

    return [min(price, ceiling(stated, price)) for stated, price in zip(listed, prices, strict=True)]


def _item(line: OrderLine | LineDraft) -> str:
    return (line.sku or line.name).casefold()


def _is_same_item(line: OrderLine, stated: LineDraft) -> bool:
    """A ref that now names other goods is a new line, and must not inherit the old one's refunds."""
    if line.sku and stated.sku:
        return _item(line) == _item(stated)
    if line.name and stated.name:
        return line.name.casefold() == stated.name.casefold()
    return line.unit_price_minor == stated.unit_price_minor
