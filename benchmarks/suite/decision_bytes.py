"""The disk that an approved refund takes: its decision and its refund, with their indexes."""

from collections.abc import Iterator

from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.disk import bytes_by_table
from benchmarks.harness.figures import AtMost, Figure
from ledger.models import Decision, Refund

CLAIMS = 2_000


def run(bench: Bench) -> Iterator[Figure]:
    bench.own.add_orders(CLAIMS)
    agent, before = Agent(), _stored_bytes()
    for number in range(CLAIMS):
        agent.refund(number)
    each = (_stored_bytes() - before) / CLAIMS
    yield Figure("Stored by a refund of one line in three", [each], " bytes", target=AtMost(2_700))


def _stored_bytes() -> int:
    sizes = bytes_by_table()
    return sizes[Decision._meta.db_table] + sizes[Refund._meta.db_table]
