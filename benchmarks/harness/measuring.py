"""Timing on a noisy machine: short rounds, with the sides of a comparison taking turns."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import TypeVar

T = TypeVar("T")


def interleave(sides: Mapping[str, Callable[[], T]], *, rounds: int, warm_up: int = 1) -> dict[str, list[T]]:
    """Each side's result for each round. The order reverses every round, so that no side always goes first."""
    results: dict[str, list[T]] = {name: [] for name in sides}
    for number in range(warm_up + rounds):
        for name in reversed(results) if number % 2 else results:
            results[name].append(sides[name]())
    return {name: values[warm_up:] for name, values in results.items()}


def median_milliseconds(work: Callable[[T], object], items: Iterable[T]) -> float:
    def timings() -> Iterator[float]:
        for item in items:
            started = time.perf_counter()
            work(item)
            yield 1000 * (time.perf_counter() - started)

    return median(timings())


def per_second(work: Callable[[T], object], items: Sequence[T], *, pool: ThreadPoolExecutor, threads: int) -> float:
    """The pool outlives the round, so that its threads keep their connections."""

    def work_through(share: Sequence[T]) -> None:
        for item in share:
            work(item)

    started = time.perf_counter()
    list(pool.map(work_through, (items[first::threads] for first in range(threads))))
    return len(items) / (time.perf_counter() - started)
