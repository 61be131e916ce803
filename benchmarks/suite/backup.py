"""Backing up and restoring: time and memory at ten times the demo's data, and at 100,000 orders."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.install import Finished
from benchmarks.harness.multiplying import multiply_ledger

ORDERS = 100_000
# A real import and real refunds make this many orders. The others are copies, which take a fraction of the time.
ORIGINALS = 1_000
REFUNDED = 100
# The demo has 300 cases, and fewer of everything else.
DEMO_CASES = 300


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
    with bench.install(orders=shop.size or ORIGINALS, cases=shop.size) as source, bench.install() as target:
        with source.process() as process:
            process.submit(_use, shop.orders // ORIGINALS).result()
        backup = source.recall("backup", source.home / "shop.backup")
        return Run(backup, target.recall("restore", source.home / "shop.backup"))


def _use(times: int) -> None:
    agent = Agent()
    for number in range(REFUNDED):
        agent.refund(number)
    multiply_ledger(times)
