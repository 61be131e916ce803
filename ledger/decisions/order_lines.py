"""The lines of several orders, in one query."""

from collections.abc import Iterable
from uuid import UUID

from ledger.decisions.load_facts import LINE_COLUMNS
from ledger.models import Order, OrderLine
from ledger.rules.facts import Line


def lines_by_order(orders: Iterable[Order]) -> dict[UUID, list[Line]]:
    lines: dict[UUID, list[Line]] = {order.id: [] for order in orders}
    rows = OrderLine.objects.filter(order__in=lines).order_by("number")
    for order_id, *columns in rows.values_list("order_id", *LINE_COLUMNS):
        lines[order_id].append(Line(*columns))
    return lines
