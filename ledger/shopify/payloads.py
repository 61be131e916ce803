"""Shopify's webhook bodies, as orders and notices. Amounts are in the shop's own currency."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import msgspec

from ledger.api.requests import OrderRequest, order_draft
from ledger.drafts import OrderDraft
from ledger.models import Connection
from ledger.payouts.contract import Progress, RefundNotice
from recall_site.api.fields import blaming, validated
from recall_site.errors import InvalidField
from recall_site.ids import as_uuid
from recall_site.money import parse_amount, parse_currency, to_minor

# The order in which a payment moves.
FINANCIAL_STATUSES = (
    "pending",
    "authorized",
    "partially_paid",
    "paid",
    "partially_refunded",
    "refunded",
    "expired",
    "voided",
)
PAID = ("paid", "partially_refunded", "refunded")
PROGRESS = {"success": Progress.SUCCEEDED, "failure": Progress.FAILED, "error": Progress.FAILED}
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class Discount(msgspec.Struct):
    amount: Decimal


class Tax(msgspec.Struct):
    price: Decimal


class Charge(msgspec.Struct, kw_only=True):
    """A shipping line, or the priced part of an item."""

    price: Decimal
    quantity: int = 1
    total_discount: Decimal = Decimal(0)
    discount_allocations: list[Discount] = []
    tax_lines: list[Tax] = []

    def as_paid(self, *, taxes_included: bool) -> Decimal:
        discount = sum(one.amount for one in self.discount_allocations) or self.total_discount
        return (
            self.price * self.quantity - discount + (0 if taxes_included else sum(one.price for one in self.tax_lines))
        )


class Item(Charge, kw_only=True):
    id: int
    name: str | None = None
    title: str | None = None
    sku: str | None = None


class Person(msgspec.Struct):
    id: int | None = None
    email: str | None = None
    phone: str | None = None
    first_name: str | None = None
    last_name: str | None = None


class Transaction(msgspec.Struct):
    kind: str
    status: str
    amount: Decimal
    id: int | None = None
    currency: str | None = None


class Refund(msgspec.Struct):
    id: int
    order_id: int | None = None
    note: str | None = None
    transactions: list[Transaction] = []


class Money(msgspec.Struct):
    amount: Decimal


class MoneySet(msgspec.Struct):
    shop_money: Money


class Order(msgspec.Struct):
    id: int
    name: str
    currency: str
    total_price: Decimal
    updated_at: datetime
    created_at: datetime | None = None
    financial_status: str | None = None
    fulfillment_status: str | None = None
    total_outstanding: Decimal | None = None
    taxes_included: bool = False
    email: str | None = None
    phone: str | None = None
    customer: Person | None = None
    line_items: list[Item] | None = None
    shipping_lines: list[Charge] = []
    total_shipping_price_set: MoneySet | None = None
    refunds: list[Refund] = []


def draft_of(order: Order) -> OrderDraft:
    person = order.customer or Person()
    data: dict[str, Any] = {
        "customer": {
            "id": person.id,
            "email": order.email or person.email,
            "phone": order.phone or person.phone,
            "name": " ".join(filter(None, (person.first_name, person.last_name))),
        },
        "currency": order.currency,
        "total": order.total_price,
        "paid": _paid(order),
        "shipping": _shipping(order),
        "placed_at": order.created_at,
        "updated_at": _version_time(order),
        "status": order.fulfillment_status,
        "payment": {"provider": Connection.Kind.SHOPIFY.value, "id": order.id},
        "lines": order.line_items and [_line(item, order) for item in order.line_items if item.quantity],
    }
    draft = order_draft(order.name, validated(OrderRequest(), data))
    is_refunded_unlisted = order.financial_status == "refunded" and not any(one.transactions for one in order.refunds)
    return replace(draft, reported_refunded_minor=draft.paid_minor) if is_refunded_unlisted else draft


def _version_time(order: Order) -> datetime:
    """Shopify's times are whole seconds, and an order is often created and paid within one."""
    step = FINANCIAL_STATUSES.index(order.financial_status) if order.financial_status in FINANCIAL_STATUSES else 0
    return order.updated_at + timedelta(microseconds=step)


def _paid(order: Order) -> Decimal:
    if order.financial_status in PAID:
        return order.total_price
    if order.financial_status == "partially_paid" and order.total_outstanding is not None:
        return max(order.total_price - order.total_outstanding, Decimal(0))
    return Decimal(0)


def _shipping(order: Order) -> Decimal:
    if order.shipping_lines or order.total_shipping_price_set is None:
        return sum((one.as_paid(taxes_included=order.taxes_included) for one in order.shipping_lines), Decimal(0))
    return order.total_shipping_price_set.shop_money.amount


def _line(item: Item, order: Order) -> dict[str, Any]:
    return {
        "ref": item.id,
        "name": item.name or item.title,
        "sku": item.sku,
        "quantity": item.quantity,
        "unit_price": item.price,
        "total": item.as_paid(taxes_included=order.taxes_included),
    }


def notices_of(refund: Refund, order_id: int | None, currency: str | None) -> list[RefundNotice]:
    """Only transactions move money: a refund can also be a mere restock. Staff may put our refund's id in its note."""
    if order_id is None:
        raise InvalidField("order_id", "is required")
    paying = [one for one in refund.transactions if one.kind == "refund"]
    named = _UUID.search(refund.note or "") if len(paying) == 1 else None
    notices = []
    for index, one in enumerate(paying):
        with blaming(f"transactions[{index}]"):
            code = parse_currency(one.currency or currency or "")
            amount_minor = to_minor(parse_amount(one.amount), code)
        ref, progress = f"shopify-{refund.id}-{one.id or index}", PROGRESS.get(one.status, Progress.PENDING)
        our_id = as_uuid(named[0]) if named else None
        notices.append(RefundNotice(ref, progress, amount_minor, code, (str(order_id),), our_id))
    return notices
