"""Prints results, as plain text that can be pasted anywhere."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import psutil

from benchmarks.harness.figures import AtLeast, Figure


@dataclass
class Result:
    benchmark: str
    database: str
    figures: list[Figure] = field(default_factory=list)
    skipped: str = ""
    error: str = ""
    seconds: float = 0

    @property
    def title(self) -> str:
        return f"{self.benchmark} on {self.database}"

    @property
    def missed(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.is_missed]


def machine() -> str:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()) if psutil.LINUX else None
    return (
        f"{platform.system()}, {os.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, load {os.getloadavg()[0]:.1f} at the start, "
        f"Python {platform.python_version()}."
    )


def print_result(result: Result) -> None:
    for figure in result.figures:
        status = "" if figure.target is None else "MISSED" if figure.is_missed else "met"
        print(f"{status:<7}{_verdict(figure)}")
        if figure.baseline:
            own = f"{spread(figure.values, figure.unit)} " if figure.is_ratio else ""
            print(f"{'':<9}{own}against {spread(figure.baseline.values, figure.unit)} for {figure.baseline.name}")
        if figure.note:
            print(f"{'':<9}{figure.note}")
    ending = f"Skipped: {result.skipped}" if result.skipped else f"Took {result.seconds:.0f} s."
    print(result.error or ending, flush=True)


def print_summary(results: Sequence[Result]) -> None:
    targets = sum(figure.target is not None for result in results for figure in result.figures)
    missed = sum(len(result.missed) for result in results)
    print(f"\n=== Targets: {targets - missed} met, {missed} missed")
    for result in results:
        for figure in result.missed:
            print(f"MISSED  {result.title}: {_verdict(figure)}")
        if result.error:
            print(f"FAILED  {result.title}: {result.error.strip().splitlines()[-1]}")
        if result.skipped:
            print(f"Skipped {result.title}: {result.skipped}")


def judged(figure: Figure) -> str:
    return spread(figure.judged, _judged_unit(figure))


def target(figure: Figure) -> str:
    if figure.target is None:
        return ""
    side = "least" if isinstance(figure.target, AtLeast) else "most"
    return f"at {side} {figure.target.bound:g}{_judged_unit(figure)}" if figure.target.bound else "none"


def middle(values: Sequence[float], unit: str) -> str:
    return f"{_number(median(values))}{unit}"


def spread(values: Sequence[float], unit: str) -> str:
    extremes = f" ({_number(min(values))} to {_number(max(values))})" if min(values) < max(values) else ""
    return middle(values, unit) + extremes


def _judged_unit(figure: Figure) -> str:
    return "×" if figure.is_ratio else figure.unit


def _verdict(figure: Figure) -> str:
    return f"{figure.name}: {judged(figure)}" + (f"; target {target(figure)}" if figure.target else "")


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value % 1 else f"{value:g}"
