"""Timing on a noisy machine: short rounds, with the sides of a comparison taking turns."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import islice
from statistics import median, quantiles
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def interleave(sides: Mapping[str, Callable[[], T]], *, rounds: int, warm_up: int = 1) -> dict[str, list[T]]:
    """Each side's result for each round. The order reverses every round, so that no side always goes first."""
    results: dict[str, list[T]] = {name: [] for name in sides}
    for number in range(warm_up + rounds):
        for name in reversed(results) if number % 2 else results:
            results[name].append(sides[name]())
    return {name: values[warm_up:] for name, values in results.items()}


def milliseconds(work: Callable[[T], object], items: Iterable[T]) -> list[float]:
    times = []
    for item in items:
        started = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - started))
    return times


def median_milliseconds(work: Callable[[T], object], items: Iterable[T]) -> float:
    return median(milliseconds(work, items))


def percentile(values: Sequence[float], percent: int) -> float:
    return quantiles(values, n=100, method="inclusive")[percent - 1]


def in_rounds(work: Callable[[list[T]], R], items: Iterable[T], per_round: int) -> Callable[[], R]:
    """A side for `interleave`, which gets the next few items each round."""
    unused = iter(items)
    return lambda: work(list(islice(unused, per_round)))


def in_process(process: Executor, work: Callable[..., R]) -> Callable[..., R]:
    return lambda *arguments: process.submit(work, *arguments).result()


def per_second(work: Callable[[T], object], items: Sequence[T], *, pool: ThreadPoolExecutor, threads: int) -> float:
    """The pool outlives the round, so that its threads keep their connections."""

    def work_through(share: Sequence[T]) -> None:
        for item in share:
            work(item)

    started = time.perf_counter()
    list(pool.map(work_through, (items[first::threads] for first in range(threads))))
    return len(items) / (time.perf_counter() - started)
