"""A decision and a recall in a shop ten times as large, each size in a database and a process of its own."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from itertools import count

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.measuring import interleave, median_milliseconds

SMALL, LARGE = 1_000, 10_000
ROUNDS = 21
CALLS_PER_ROUND = 30

Timing = Callable[[int, slice], float]


def run(bench: Bench) -> Iterator[Figure]:
    with (
        bench.install(size=SMALL, findings=SMALL) as small,
        bench.install(size=LARGE, findings=LARGE) as large,
        small.process() as in_small,
        large.process() as in_large,
    ):
        for name, timing in {"A decision": time_decisions, "A recall": time_recalls}.items():
            sides = {"small": _rounds(in_small, timing, SMALL), "large": _rounds(in_large, timing, LARGE)}
            times = interleave(sides, rounds=ROUNDS)
            baseline = Baseline(f"{SMALL:,}", times["small"])
            yield Figure(
                f"{name} at {LARGE:,} orders, cases and findings", times["large"], " ms", baseline, AtMost(1.5)
            )


def _rounds(process: Executor, timing: Timing, size: int) -> Callable[[], float]:
    starts = count(0, CALLS_PER_ROUND)

    def next_round() -> float:
        start = next(starts)
        return process.submit(timing, size, slice(start, start + CALLS_PER_ROUND)).result()

    return next_round


def time_decisions(size: int, calls: slice) -> float:
    # Scattered over the whole table, or the large shop would use no more pages than the small one.
    return median_milliseconds(Agent().refund, random.Random(0).sample(range(size), size)[calls])


def time_recalls(size: int, calls: slice) -> float:
    return median_milliseconds(Agent().recall, [synthetic.complaint(f"q{number}") for number in range(size)[calls]])
