"""What a recall showed: stored with its trace, and read back for replay and for the refund rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

import msgspec

from memory.embedding.readability import is_readable
from memory.gate import GATE_VERSION, GATES, Admission, Thresholds
from memory.models import Trace, Version
from memory.models.spelling import key_of
from memory.search.tiers import Search, Tier
from memory.trust import read_trust
from memory.vectors import from_either_bytes


@dataclass(frozen=True)
class Result:
    version_id: UUID
    similarity: float
    tier: Tier
    admission: Admission
    reasons: tuple[str, ...]


class Recalled(NamedTuple):
    version: Version
    result: Result


@dataclass(frozen=True)
class Legibility:
    """What the embedding model could read at a recall, kept so that a replay needs no model."""

    scripts: tuple[str, ...] | None
    reads_the_query: bool

    def voids(self, version: Version, tier: Tier) -> bool:
        """Whether the cosine is meaningless, as the model cannot read one of the texts. Exact matches are exempt."""
        return tier != Tier.EXACT and not (self.reads_the_query and is_readable(version.text, self.scripts))


class Use(StrEnum):
    QUOTED = "quoted"
    OFFERED = "offered"
    UNUSED = "unused"


@dataclass(frozen=True)
class Scored:
    """How well one passage answers a question. Like a `Result`, it holds no text."""

    version_ids: tuple[UUID, ...]  # More than one if an answer is stored in parts.
    score: float
    reasons: tuple[str, ...]
    use: Use = Use.UNUSED


@dataclass(frozen=True)
class Choice:
    """Which of a recall's passages answered a customer's question. It changes no admission, so it supports no money."""

    scorer: str
    threshold: float
    passages: tuple[Scored, ...]  # Those near enough to be offered, best first.


@dataclass(frozen=True)
class Gate:
    """The gate as a tenant has set it. A trace stores this, so that a replay judges by the thresholds of the day."""

    version: int
    thresholds: Thresholds
    by_source: dict[str, Thresholds] = field(default_factory=dict)
    read_timestamp: datetime | None = None  # Set if the recall was of the past, and was judged at that time.
    legibility: Legibility | None = None  # Set for a recall.
    choice: Choice | None = None  # Set for a recall that looked for an answer.

    def thresholds_for(self, version: Version) -> Thresholds:
        return self.by_source.get(key_of(version.source), self.thresholds)

    def judge(self, version: Version, similarity: float, tier: Tier, now: datetime) -> Recalled:
        moment = self.read_timestamp or now
        ruling = GATES[self.version](version.candidate(similarity), self.thresholds_for(version), moment)
        admission, reasons = ruling.admission, ruling.reasons
        if self.legibility and self.legibility.voids(version, tier):
            admission, reasons = Admission.HOLD if admission == Admission.RELY else admission, (*reasons, "unreadable")
        return Recalled(version, Result(version.id, similarity, tier, admission, reasons))


def stored_gate(gate: Gate) -> dict[str, Any]:
    """Without the fields that are not set."""
    return {name: value for name, value in msgspec.to_builtins(gate).items() if value}


def stored_results(recalled: Sequence[Recalled]) -> list[str]:
    """A line for each, such as "412 0.6531 semantic HOLD stale low_similarity". It starts with the log's position."""
    return [
        " ".join(map(str, [version.position, result.similarity, result.tier, result.admission, *result.reasons]))
        for version, result in recalled
    ]


def current_gate(tenant_id: UUID) -> Gate:
    trust = read_trust(tenant_id)
    return Gate(GATE_VERSION, trust.settings.thresholds, trust.thresholds_by_source)


def recommendation(recalled: Sequence[Recalled]) -> Version | None:
    """The closest RELY case that ended in an action. Only that is offered, never its words."""
    relied_on = (version for version, result in recalled if result.admission == Admission.RELY)
    return next((version for version in relied_on if version.action), None)


def read_timestamp(trace: Trace) -> datetime | None:
    stored = trace.gate.get("read_timestamp")
    return msgspec.convert(stored, datetime) if stored else None


def choice_in(trace: Trace) -> Choice | None:
    return msgspec.convert(trace.gate, Gate).choice


def versions_shown(tenant_id: UUID, traces: Iterable[Trace]) -> dict[int, Version]:
    """By position, in one query."""
    positions = {line.partition(" ")[0] for trace in traces for line in trace.results if isinstance(line, str)}
    return {one.position: one for one in Version.objects.filter(tenant_id=tenant_id, position__in=positions)}


def recalled_in(trace: Trace, shown: Mapping[int, Version] | None = None) -> list[Recalled]:
    """Each memory as the agent saw it, whatever has become of it since. Many traces can share one `versions_shown`."""
    if not all(isinstance(one, str) for one in trace.results):
        return _recalled_by_id(trace)
    versions = versions_shown(trace.tenant_id, [trace]) if shown is None else shown
    return [_recalled(versions[int(position)], *rest) for position, *rest in map(str.split, trace.results)]


def _recalled(version: Version, similarity: str, tier: str, admission: str, *reasons: str) -> Recalled:
    return Recalled(version, Result(version.id, float(similarity), Tier(tier), Admission(admission), reasons))


def _recalled_by_id(trace: Trace) -> list[Recalled]:
    """An older trace holds each `Result` whole, with its fields by name or in order."""
    names = [one.name for one in fields(Result)]
    named = [one if isinstance(one, dict) else dict(zip(names, one, strict=False)) for one in trace.results]
    results = msgspec.convert(named, list[Result])
    versions = Version.objects.in_bulk([result.version_id for result in results])
    return [Recalled(versions[result.version_id], result) for result in results]


def nearest_at(trace: Trace) -> list[Recalled] | None:
    """The stored query vector, run exactly against the memory as it was. None once the query has been erased."""
    if trace.query_vector is None:
        return None
    search = Search(
        tenant_id=trace.tenant_id,
        model=trace.model,
        position=trace.position,
        shelves=trace.shelves,
        run=trace.run,
        vector=partial(from_either_bytes, trace.query_vector),
        k=trace.k,
        now=read_timestamp(trace) or trace.created_at,
    )
    gate = msgspec.convert(trace.gate, Gate)
    return [gate.judge(*hit, search.now) for hit in search.by_exact_meaning()]
