"""Backing up and restoring: time and memory at ten times the demo's data, and at 100,000 orders."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection, models

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.install import Finished
from ledger.models import Decision, Order, OrderLine, Refund
from recall_site.db.transactions import row_locked
from recall_site.models import Customer, Identifier

ORDERS = 100_000
# A real import and real refunds make this many orders. The others are copies, which take a fraction of the time.
ORIGINALS = 1_000
REFUNDED = 100
# The demo has 300 cases, and fewer of everything else.
DEMO_CASES = 300
COPIED: dict[type[models.Model], tuple[str, ...]] = {  # With the columns that must differ between copies.
    Customer: (),
    Identifier: ("digest",),
    Order: ("ref", "key"),
    OrderLine: (),
    Decision: ("key_digest",),
    Refund: (),
}


class Run(NamedTuple):
    backup: Finished
    restore: Finished


@dataclass(frozen=True)
class Shop:
    size: int = 0  # Orders, and as many cases.
    orders: int = 0


def run(bench: Bench) -> Iterator[Figure]:
    for name, small, large in (
        (f"{10 * DEMO_CASES:,} orders and cases", Shop(size=DEMO_CASES), Shop(size=10 * DEMO_CASES)),
        (f"{ORDERS:,} orders", Shop(orders=ORDERS // 10), Shop(orders=ORDERS)),
    ):
        for command, few, many in zip(Run._fields, _round_trip(bench, small), _round_trip(bench, large), strict=True):
            tenth = Baseline("a tenth", [few.seconds])
            yield Figure(f"{command} of {name}", [many.seconds], " s", tenth, AtMost(15))
            yield Figure(f"{command} of {name}, peak memory", [many.peak_megabytes], " MB", target=AtMost(400))


def _round_trip(bench: Bench, shop: Shop) -> Run:
    with bench.install(size=shop.size) as source, bench.install() as target:
        if shop.orders:
            source.set_limits(automatic=synthetic.HIGH_LIMIT)
            source.recall("import_orders", *synthetic.order_files(source.home, range(ORIGINALS)))
        with source.process() as process:
            process.submit(_use, max(shop.orders // ORIGINALS - 1, 0)).result()
        backup = source.recall("backup", source.home / "shop.backup")
        return Run(backup, target.recall("restore", source.home / "shop.backup"))


def _use(copies: int) -> None:
    agent = Agent()
    for number in range(REFUNDED):
        agent.refund(number)
    for model, unique in COPIED.items() if copies else ():
        row_locked(_copy)(model, unique, copies)


def _copy(model: type[models.Model], unique: tuple[str, ...], copies: int) -> None:
    """A copy's ids, and its references to other copied rows, are the original's with the copy's number in front."""
    quote, values = connection.ops.quote_name, []
    for field in model._meta.concrete_fields:
        column = quote(str(field.column))
        if field.primary_key or field.related_model in COPIED:
            column = f"CAST(copies.mark || SUBSTR(CAST({column} AS text), 4) AS {field.db_type(connection)})"
        elif field.name in unique:
            column = f"copies.mark || '-' || SUBSTR({column}, 1, 60)"
        values.append(column)
    table, columns = quote(model._meta.db_table), [quote(str(one.column)) for one in model._meta.concrete_fields]
    numbers = " UNION ALL ".join(f"SELECT '{number:03}' AS mark" for number in range(900, 900 + copies))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM ({numbers}) copies, {table}"
        )
