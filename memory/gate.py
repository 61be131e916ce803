"""The gate: whether a recalled memory may support an action. Pure, so that a replay can run it again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum


class Admission(StrEnum):  # Best first.
    RELY = "RELY"
    HOLD = "HOLD"
    REJECT = "REJECT"


@dataclass(frozen=True)
class Thresholds:
    min_similarity: float
    max_age_days: int


@dataclass(frozen=True)
class Candidate:
    """All that the gate may know about a memory. None of it is personal, so a decision can keep it for ever."""

    similarity: float
    dated: datetime
    failed: bool
    has_provenance: bool
    verified: bool
    is_open: bool


@dataclass(frozen=True)
class Ruling:
    admission: Admission
    reasons: tuple[str, ...]


def _admit_v1(candidate: Candidate, thresholds: Thresholds, now: datetime) -> Ruling:
    rejections = {"failed_outcome": candidate.failed, "no_provenance": not candidate.has_provenance}
    holds = {
        "unverified": not candidate.verified,
        "still_open": candidate.is_open,
        "stale": now - candidate.dated > timedelta(days=thresholds.max_age_days),
        "low_similarity": candidate.similarity < thresholds.min_similarity,
    }
    reasons = tuple(reason for reason, applies in (rejections | holds).items() if applies)
    if any(rejections.values()):
        return Ruling(Admission.REJECT, reasons)
    return Ruling(Admission.HOLD if reasons else Admission.RELY, reasons)


# Stored decisions name their version. To change the gate, add one; never edit one.
GATES: dict[int, Callable[[Candidate, Thresholds, datetime], Ruling]] = {1: _admit_v1}
GATE_VERSION = max(GATES)


def best(admissions: Iterable[Admission]) -> Admission | None:
    return min(admissions, key=list(Admission).index, default=None)
