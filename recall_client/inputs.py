"""The parts of a request, and how they are written on the wire."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal
from urllib.parse import quote
from uuid import UUID

from msgspec import Struct, structs

Amount = Decimal | str
Id = UUID | str

AMOUNT_FIELDS = frozenset({"amount", "paid", "price", "shipping", "total", "unit_price"})


class Customer(Struct, frozen=True, kw_only=True):
    id: str | None = None
    email: str | None = None
    phone: str | None = None
    handle: str | None = None
    name: str | None = None


class OrderLine(Struct, frozen=True):
    ref: str
    quantity: int
    unit_price: Amount
    name: str | None = None
    sku: str | None = None
    total: Amount | None = None


class ExternalRefund(Struct, frozen=True):
    id: str
    amount: Amount


class Payment(Struct, frozen=True):
    provider: str
    id: str | None = None


class ClaimedLine(Struct, frozen=True):
    ref: str
    quantity: int
    amount: Amount | None = None  # Goodwill: part of these units' price.


class Units(Struct, frozen=True):
    ref: str
    quantity: int


class ExchangedLine(Units, frozen=True):
    for_sku: str


class Address(Struct, frozen=True, kw_only=True):
    name: str | None = None
    line1: str
    line2: str | None = None
    city: str
    region: str | None = None
    postcode: str  # Blank only where the country has none.
    country: str


class Shipment(Struct, frozen=True, kw_only=True):
    carrier: str | None = None
    tracking_number: str | None = None
    tracking_url: str | None = None
    shipped_at: datetime | None = None
    delivered_at: datetime | None = None
    lines: Sequence[Units] | None = None


class Action(Struct, frozen=True):
    """What settled a case. Only a refund must have an amount; a replacement's is what it was worth."""

    amount: Amount | None = None
    currency: str | None = None
    type: str = "refund"
    method: str | None = None


class Evidence(Struct, frozen=True):
    type: str
    value: str


class _Batched(Struct, frozen=True, kw_only=True):
    customer: str | None = None
    source: str | None = None
    title: str | None = None
    tags: Sequence[str] | None = None
    evidence: Sequence[Evidence] | None = None
    links: Sequence[Id] | None = None


class BatchedCase(_Batched, frozen=True, kw_only=True):
    ref: str
    problem: str
    resolution: str | None = None
    outcome: str | None = None
    verified: bool = False
    action: Action | None = None
    channel: str | None = None
    occurred_at: datetime | None = None
    expected_version: int | None = None
    kind: Literal["case"] = "case"


class BatchedFinding(_Batched, frozen=True, kw_only=True):
    text: str
    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    valid_from: datetime | None = None
    confidence: float | None = None
    audience: str | None = None
    run: str | None = None
    kind: Literal["finding"] = "finding"


def on_the_wire(value: Any, name: str = "") -> Any:
    """As JSON's own types, without the fields that are None."""
    if name == "options":  # Its keys are the shop's own words, so one that is called "total" is no amount.
        return dict(value)
    if isinstance(value, Struct):
        value = structs.asdict(value)
    if isinstance(value, dict):
        return {field: on_the_wire(one, field) for field, one in value.items() if one is not None}
    if isinstance(value, list | tuple):
        return [on_the_wire(one, name) for one in value]
    if name in AMOUNT_FIELDS:
        if not isinstance(value, Amount):
            raise TypeError(f'{name} must be a Decimal or a string such as "12.50", not {type(value).__name__}.')
        return value if isinstance(value, str) else format(value, "f")
    if isinstance(value, datetime):
        if value.utcoffset() is None:  # The server would take local time for UTC.
            raise ValueError(f"{name} must have a time zone.")
        return value.isoformat()
    return value


def quoted(ref: str) -> str:
    if not isinstance(ref, str):
        raise TypeError(f"A ref must be a string, not {type(ref).__name__}.")
    # HTTP libraries and proxies resolve dots even when they are escaped, and the path would name something else.
    if ref in ("", ".", "..") or ref.endswith("/"):
        raise ValueError('A ref cannot be empty, "." or "..", or end in a slash.')
    return quote(ref, safe="")


def checked_id(id: Id) -> UUID:
    try:
        return UUID(str(id))
    except ValueError:
        raise ValueError("An id must be a UUID, as Recall gave it.") from None
