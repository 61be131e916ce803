"""What a recall showed: stored with its trace, and read back for replay and for the refund rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

import msgspec

from memory.gate import GATE_VERSION, GATES, Admission, Thresholds
from memory.models import MemorySettings, Trace, Version
from memory.search.nearest import nearest_then, versions_of
from memory.vectors import from_bytes
from recall_site.db.prepared import Param, Prepared


class Tier(StrEnum):
    EXACT = "exact"
    STRUCTURED = "structured"
    SEMANTIC = "semantic"


@dataclass(frozen=True)
class Result:
    """The stored form. Later releases may add fields only with defaults."""

    version_id: UUID
    similarity: float
    tier: Tier
    admission: Admission
    reasons: tuple[str, ...]


class Recalled(NamedTuple):
    version: Version
    result: Result


@dataclass(frozen=True)
class Gate:
    """The gate as a tenant has set it. A trace stores this, so that a replay judges by the thresholds of the day."""

    version: int
    thresholds: Thresholds

    def thresholds_for(self, version: Version) -> Thresholds:
        return self.thresholds

    def judge(self, version: Version, similarity: float, tier: Tier, now: datetime) -> Recalled:
        ruling = GATES[self.version](version.candidate(similarity), self.thresholds_for(version), now)
        return Recalled(version, Result(version.id, similarity, tier, ruling.admission, ruling.reasons))


_SETTINGS = Prepared(lambda: MemorySettings.objects.filter(tenant_id=Param("tenant_id")))


def current_gate(tenant_id: UUID) -> Gate:
    return Gate(GATE_VERSION, _SETTINGS.objects(tenant_id=tenant_id)[0].thresholds)


def recommendation(recalled: Sequence[Recalled]) -> Version | None:
    """The closest RELY case that ended in a refund. Only its action is offered, never its words."""
    relied_on = (version for version, result in recalled if result.admission == Admission.RELY)
    return next((version for version in relied_on if version.action_amount_minor), None)


def recalled_in(trace: Trace) -> list[Recalled]:
    """Each memory as the agent saw it, whatever has become of it since."""
    results = msgspec.convert(trace.results, list[Result])
    versions = Version.objects.in_bulk([result.version_id for result in results])
    return [Recalled(versions[result.version_id], result) for result in results]


def nearest_at(trace: Trace) -> list[Recalled] | None:
    """The stored query vector, run exactly against the memory as it was. None once the query has been erased."""
    if trace.query_vector is None:
        return None
    neighbours = nearest_then(
        tenant_id=trace.tenant_id,
        model=trace.model,
        shelves=trace.shelves,
        position=trace.position,
        query=from_bytes(trace.query_vector),
        limit=trace.k,
    )
    versions = versions_of(neighbours, trace.position)
    gate = msgspec.convert(trace.gate, Gate)
    return [gate.judge(versions[one.memory_id], one.similarity, Tier.SEMANTIC, trace.created_at) for one in neighbours]
