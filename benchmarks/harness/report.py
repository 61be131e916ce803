"""Prints results, as plain text that can be pasted anywhere."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass, field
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

    @property
    def title(self) -> str:
        return f"{self.benchmark} on {self.database}"

    @property
    def missed(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.is_missed]


def print_machine() -> None:
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, load {os.getloadavg()[0]:.1f}, "
        f"Python {platform.python_version()}. Figures are medians (lowest to highest)."
    )


def print_result(result: Result, seconds: float) -> None:
    for figure in result.figures:
        status = "" if figure.target is None else "MISSED" if figure.is_missed else "met"
        print(f"{status:<7}{_verdict(figure)}")
        if figure.baseline:
            base = _spread(figure.baseline.values, figure.unit)
            print(f"{'':<9}{_spread(figure.values, figure.unit)} against {base} for {figure.baseline.name}")
        if figure.note:
            print(f"{'':<9}{figure.note}")
    print(result.error or (f"Skipped: {result.skipped}" if result.skipped else f"Took {seconds:.0f} s."), flush=True)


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


def _verdict(figure: Figure) -> str:
    unit = "×" if figure.baseline else figure.unit
    text = f"{figure.name}: {_spread(figure.judged, unit)}"
    if figure.target is None:
        return text
    return (
        f"{text}; target at {'least' if isinstance(figure.target, AtLeast) else 'most'} {figure.target.bound:g}{unit}"
    )


def _spread(values: Sequence[float], unit: str) -> str:
    middle = f"{_number(median(values))}{unit}"
    return f"{middle} ({_number(min(values))} to {_number(max(values))})" if len(values) > 1 else middle


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}" if value % 1 else f"{value:g}"
