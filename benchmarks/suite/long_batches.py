"""How long a refund waits while the largest batch of findings is written. On SQLite they share one write lock."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from itertools import count

from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.complaints import complaint
from benchmarks.harness.figures import AtMost, Figure
from benchmarks.harness.measuring import milliseconds
from memory.edits.batches import write_batch
from memory.log.drafts import FindingDraft
from recall_site.limits import MAX_BATCH_WRITES

CHARACTERS, COMPLAINTS_IN_A_TEXT = 19_900, 260
ORDERS, PAUSE_SECONDS = 5_000, 0.05
BATCHES: dict[str, Callable[[int], FindingDraft]] = {
    "free text": lambda number: FindingDraft(text=_text(f"free {number}")),
    "values of one key": lambda number: FindingDraft(text=_text(f"keyed {number}"), subject="log", attribute="text"),
}


def run(bench: Bench) -> Iterator[Figure]:
    bench.own.add_orders(ORDERS)
    agent, orders = Agent(), count()
    agent.refund(next(orders))  # The first also compiles its queries.
    with bench.own.process() as process:
        for name in BATCHES:
            waits = milliseconds(agent.refund, _while(process.submit(write, name), orders))
            yield Figure(f"The slowest refund beside a batch of {name}", [max(waits)], " ms", target=AtMost(1_000))


def write(name: str) -> None:
    write_batch(caller=Agent().caller, drafts=list(map(BATCHES[name], range(MAX_BATCH_WRITES))))


def _while(writing: Future[None], orders: Iterator[int]) -> Iterator[int]:
    while not writing.done():
        yield next(orders)
        time.sleep(PAUSE_SECONDS)
    writing.result()


def _text(seed: str) -> str:
    return " ".join(complaint(f"{seed} {number}") for number in range(COMPLAINTS_IN_A_TEXT))[:CHARACTERS].strip()
