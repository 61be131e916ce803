"""The import commands at ten times the rows: the time of a row, and the peak memory of the process."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import synthetic
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import AtMost, Baseline, Figure
from benchmarks.harness.measuring import interleave

ROUNDS = 3
LINEAR, FLAT = AtMost(1.5), AtMost(1.25)

Files = Callable[[Path, range], Sequence[str | Path]]


class Cost(NamedTuple):
    milliseconds_a_row: float
    peak_megabytes: float


def run(bench: Bench) -> Iterator[Figure]:
    yield from _compare(bench, "import_orders", synthetic.order_files, rows=500)
    yield from _compare(bench, "import_cases", lambda folder, rows: [synthetic.case_file(folder, rows)], rows=150)


def _compare(bench: Bench, command: str, files: Files, *, rows: int) -> Iterator[Figure]:
    measure = partial(_cost, bench, command, files)
    costs = interleave({"few": partial(measure, rows), "many": partial(measure, 10 * rows)}, rounds=ROUNDS, warm_up=0)
    times, peaks = zip(*costs["many"], strict=True)
    base_times, base_peaks = zip(*costs["few"], strict=True)
    name, few = f"{command} of {10 * rows:,} rows", f"{rows:,} rows"
    yield Figure(f"{name}, time a row", times, " ms", Baseline(few, base_times), LINEAR)
    yield Figure(f"{name}, peak memory", peaks, " MB", Baseline(few, base_peaks), FLAT)


def _cost(bench: Bench, command: str, files: Files, rows: int) -> Cost:
    with bench.install() as install:
        # Start-up is taken off: spread over ten times the rows, it would hide a cost that grows.
        start_up = min(install.recall(command, *files(install.home, range(n, n + 1))).seconds for n in range(2))
        finished = install.recall(command, *files(install.home, range(2, 2 + rows)))
    return Cost(1000 * (finished.seconds - start_up) / rows, finished.peak_megabytes)
