"""How much a recall for a customer adds to the database, with its indexes."""

from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.disk import bytes_by_table
from benchmarks.harness.figures import AtMost, Figure
from benchmarks.harness.filling import store_cases
from memory.models import Trace

CASES, CUSTOMERS = 1_000, 100
ROUNDS, RECALLS_PER_ROUND = 5, 300
MAX_BYTES = 2_100


def run(bench: Bench) -> Iterator[Figure]:
    store_cases(range(CASES))
    agent, queries, sizes = Agent(), synthetic.queries(), []
    for number in range(CUSTOMERS):
        agent.remember(synthetic.keyed_finding(number) | {"customer": synthetic.customer(number)})
    for _ in range(1 + bench.rounds(ROUNDS)):
        before = _bytes_stored()
        for number, query in enumerate(islice(queries, RECALLS_PER_ROUND)):
            agent.recall(query, customer=synthetic.customer(number % CUSTOMERS))
        sizes.append((_bytes_stored() - before) / RECALLS_PER_ROUND)
    # The first round also pays for each index's first pages.
    yield Figure("Stored by a recall", sizes[1:], " bytes", target=AtMost(MAX_BYTES))


def _bytes_stored() -> int:
    return bytes_by_table()[Trace._meta.db_table]
