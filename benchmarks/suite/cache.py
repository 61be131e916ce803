"""The share of recalls that the search cache serves, and what it saves. Every write empties it."""

import random
from collections.abc import Iterator
from itertools import count

from benchmarks.harness import synthetic
from benchmarks.harness.agent import Agent
from benchmarks.harness.bench import Bench
from benchmarks.harness.complaints import complaint
from benchmarks.harness.figures import AtLeast, Baseline, Figure
from benchmarks.harness.measuring import interleave, median_milliseconds

SIZE = 1_000
RECALLS = 1_500
QUESTIONS = [complaint(f"q{number}") for number in range(50)]
POPULARITY = [1 / rank for rank in range(1, len(QUESTIONS) + 1)]  # Zipf's law.
ASKED_ONCE = 0.05
RECALLS_PER_WRITE = {500: AtLeast(80), 100: None, 10: None}
ROUNDS = 11
CALLS_PER_ROUND = 20

_numbers = count(SIZE)


def run(bench: Bench) -> Iterator[Figure]:
    with bench.install(cases=SIZE, findings=SIZE) as install, install.process() as process:
        for recalls, target in RECALLS_PER_WRITE.items():
            hits = process.submit(count_hits, recalls).result()
            name = f"Cache hits, one write to {recalls} recalls"
            yield Figure(name, [100 * hits / RECALLS], "%", target=target, note=f"{hits:,} of {RECALLS:,}")
        times = process.submit(time_cached_and_not).result()
    cached = times.pop("cached")
    for name, values in times.items():
        yield Figure(f"A cached recall against {name}", cached, " ms", Baseline(name, values))


def count_hits(recalls_per_write: int) -> int:
    agent, chance, hits = Agent(), random.Random(0), 0
    for number in range(RECALLS):
        if number % recalls_per_write == 0:
            _write(agent)
        hits += _is_cached(
            agent, _new_text() if chance.random() < ASKED_ONCE else chance.choices(QUESTIONS, POPULARITY)[0]
        )
    return hits


def time_cached_and_not() -> dict[str, list[float]]:
    agent, questions = Agent(), QUESTIONS[:CALLS_PER_ROUND]

    def timed(queries: list[str], *, cached: bool) -> float:
        def recall(query: str) -> None:
            if _is_cached(agent, query) != cached:
                raise RuntimeError(f"A recall was {'not ' if cached else ''}served by the cache.")

        return median_milliseconds(recall, queries)

    def after_a_write() -> float:
        _write(agent)
        return timed(questions, cached=False)

    def repeated() -> float:
        for question in questions:
            _is_cached(agent, question)
        return timed(questions, cached=True)

    sides = {
        "cached": repeated,
        "the same text after a write": after_a_write,
        "a new text": lambda: timed([_new_text() for _ in questions], cached=False),
    }
    return interleave(sides, rounds=ROUNDS)


def _is_cached(agent: Agent, query: str) -> bool:
    return agent.recall(query, may_be_cached=True).trace.cached


def _write(agent: Agent) -> None:
    agent.remember(synthetic.keyed_finding(next(_numbers)))


def _new_text() -> str:
    return complaint(f"n{next(_numbers)}")
