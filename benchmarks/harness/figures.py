"""What a benchmark reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class AtLeast:
    bound: float
    every_time: bool = False

    def is_met(self, values: Sequence[float]) -> bool:
        return (min(values) if self.every_time else median(values)) >= self.bound


@dataclass(frozen=True)
class AtMost:
    bound: float
    every_time: bool = False  # A ceiling is broken by one repeat, whatever the median.

    def is_met(self, values: Sequence[float]) -> bool:
        return (max(values) if self.every_time else median(values)) <= self.bound


@dataclass(frozen=True)
class Baseline:
    name: str
    values: Sequence[float]


@dataclass(frozen=True)
class Figure:
    """One value for each repeat. With a baseline, the target is for the ratio of the two."""

    name: str
    values: Sequence[float]
    unit: str = ""
    baseline: Baseline | None = None
    target: AtLeast | AtMost | None = None
    note: str = ""
    is_absolute: bool = False  # The baseline only stands beside it, and the target is for the figure itself.

    @property
    def is_ratio(self) -> bool:
        return self.baseline is not None and not self.is_absolute

    @property
    def judged(self) -> Sequence[float]:
        if self.baseline is None or self.is_absolute:
            return self.values
        # Round by round, so that a slow spell of the machine falls on both sides of a ratio.
        return [value / base for value, base in zip(self.values, self.baseline.values, strict=True)]

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not self.target.is_met(self.judged)
