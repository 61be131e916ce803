"""A synthetic shop of any size. A row depends only on its number, so a larger shop contains every smaller one."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.harness.complaints import complaint, resolution
from benchmarks.harness.csv_files import write_csv

HIGH_LIMIT = "100000000.00"
LINES_PER_ORDER = 3
ORDERS_PER_CUSTOMER = 3
LARGE_SUBJECT = "deliveries"
FINDINGS_PER_SMALL_SUBJECT = 5

COLOURS = ("blue", "green", "white", "black", "striped", "copper", "oak", "large", "small", "vintage", "folding")
GOODS = ("mug", "teapot", "vase", "mirror", "towel", "apron", "blanket", "rug", "kettle", "lamp", "clock", "stool")
TROUBLES = (
    "arrived in pieces",
    "never turned up",
    "is not the one I chose",
    "was charged to my card twice",
    "smells of damp",
    "is missing a part",
    "went to my old address",
    "looks nothing like the photo",
    "fell apart after a week",
    "came with a deep scratch",
)


def order_ref(number: int) -> str:
    return f"order-{number}"


def customer(order_number: int) -> str:
    return f"customer-{order_number // ORDERS_PER_CUSTOMER}@example.com"


def case(number: int) -> dict[str, str]:
    said = {"problem": complaint(str(number)), "resolution": resolution(str(number))}
    return {"case_id": f"case-{number}", **said, "outcome": "success"}


def queries() -> Iterator[str]:
    """Complaints that never repeat, so that no cache can serve one."""
    seen = set()
    for number in count():
        if (text := complaint(f"q{number}")) not in seen:
            seen.add(text)
            yield text


def fact(number: int) -> str:
    """Facts look alike, but each is about an order of its own, so all are true."""
    pick = random.Random(number).choice
    return f"The {pick(COLOURS)} {pick(GOODS)} in order {100_000 + number} {pick(TROUBLES)}."


def subject(fact_number: int) -> str:
    """Half of all facts share one subject, which grows with the shop. The other subjects stay small."""
    return LARGE_SUBJECT if fact_number % 2 else f"round {fact_number // (2 * FINDINGS_PER_SMALL_SUBJECT)}"


def keyed_finding(number: int) -> dict[str, Any]:
    return {"text": fact(number), "subject": subject(number), "attribute": f"state of {order_ref(number)}"}


def claim_body(number: int) -> dict[str, Any]:
    """For the API: one unit of the order's first line."""
    return {
        "action": "refund",
        "order": order_ref(number),
        "customer": customer(number),
        "customer_verified": True,
        "lines": [{"ref": "1", "quantity": 1}],
        "idempotency_key": f"claim-{number}",
    }


def order_files(folder: Path, numbers: range) -> tuple[Path, str, Path]:
    """The arguments of `import_orders`."""
    placed_at = datetime.now(UTC).isoformat(timespec="seconds")
    orders = (
        {
            "order_id": order_ref(number),
            "customer_email": customer(number),
            "placed_at": placed_at,
            "currency": "GBP",
            "total": sum(line["quantity"] * line["unit_price"] for line in _lines(number)),
        }
        for number in numbers
    )
    lines = (line for number in numbers for line in _lines(number))
    return write_csv(folder / "orders.csv", orders), "--lines", write_csv(folder / "lines.csv", lines)


def case_file(folder: Path, numbers: range) -> Path:
    return write_csv(folder / "cases.csv", map(case, numbers))


def _lines(number: int) -> list[dict[str, Any]]:
    chance = random.Random(number)
    return [
        {
            "order_id": order_ref(number),
            "line_no": place,
            "item_id": goods.upper(),
            "name": goods,
            "quantity": chance.randint(1, 3),
            "unit_price": Decimal(chance.randint(300, 6000)).scaleb(-2),
        }
        for place, goods in enumerate(chance.sample(GOODS, LINES_PER_ORDER), 1)
    ]
