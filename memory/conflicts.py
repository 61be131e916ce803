"""Staff resolve a parked write: keep either side, keep both, or write a merged one."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone

from memory.cases import current_cases
from memory.drafts import authorship
from memory.embedding.embedders import across_model_change, embedder_for
from memory.findings.applying import retire
from memory.findings.neighbours import accepted_findings, with_the_same_key
from memory.log import Embedded, Log, read_head, write_log
from memory.models import Conflict, Kind, State, Version, held_at
from recall_site.db.bases import new_id
from recall_site.errors import InvalidField, Refused
from recall_site.keys import Caller
from recall_site.limits import MAX_EVIDENCE, MAX_REF_LENGTH
from recall_site.models import Event

Resolution = Conflict.Resolution


@dataclass(frozen=True)
class Merged:
    text: str
    resolution: str = ""  # A case's.
    value: str = ""  # A keyed finding's.


def rivals_of(conflict: Conflict) -> list[Version]:
    """What the parked write competes with today. A rival that has since been retired has its successor stand in."""
    incoming = conflict.incoming
    if incoming.kind == Kind.CASE:
        return list(current_cases(conflict.tenant_id).filter(ref=incoming.ref))
    findings, rivals = accepted_findings(conflict.tenant_id), {}
    waiting, seen = [UUID(id) for id in conflict.rival_ids], set()
    while waiting:
        seen.update(waiting)
        found, waiting = findings.filter(memory_id__in=waiting), []
        for rival in found:
            # One that was already history when the write was parked is a rival for that past time.
            if rival.superseded_by and rival.valid_to and _was_retired_since(rival, conflict):
                waiting += [rival.superseded_by] if rival.superseded_by not in seen else []
            else:
                rivals[rival.memory_id] = rival
    if incoming.attribute and not rivals:
        return [old for old in with_the_same_key(incoming) if old.searchable]
    return list(rivals.values())


def _was_retired_since(rival: Version, conflict: Conflict) -> bool:
    if rival.valid_to and rival.valid_from and rival.valid_to > max(timezone.now(), rival.valid_from):
        return False
    then = Version.objects.filter(held_at(conflict.incoming.position), memory_id=rival.memory_id).first()
    return then is None or then.searchable or rival.valid_to == rival.valid_from


def mark_of(rivals: list[Version]) -> str:
    """Stands for what a person who was shown these rivals has seen."""
    return ",".join(sorted(rival.id.hex for rival in rivals))


@across_model_change
def resolve_conflict(
    *, conflict_id: UUID, staff: Caller, resolution: Resolution, seen: str, merged: Merged | None = None
) -> Conflict:
    """`seen` is the mark of the rivals that the person was shown. If they have changed, nothing is done."""
    if resolution == Resolution.MERGE and not (merged and merged.text.strip()):
        raise InvalidField("text", "is needed to merge")
    conflicts = Conflict.objects.filter(tenant_id=staff.tenant_id).select_related("incoming")
    text = merged.text if merged and resolution == Resolution.MERGE else conflicts.get(pk=conflict_id).incoming.text
    embedded = None
    if resolution != Resolution.KEEP_EXISTING:
        embedded = Embedded.of(embedder_for(read_head(staff.tenant_id)), text)

    def apply(log: Log) -> Conflict:
        conflict = conflicts.get(pk=conflict_id)
        if conflict.closed_at:
            raise Refused(f"{conflict.closed_by} has already resolved this conflict.", code="already_resolved")
        rivals = rivals_of(conflict)
        if mark_of(rivals) != seen:
            raise Refused(
                "The memory has changed since you opened this conflict. Look again.", code="changed_since_seen"
            )
        resolve = _resolve_case if conflict.incoming.kind == Kind.CASE else _resolve_finding
        resolve(
            log,
            conflict.incoming,
            rivals,
            resolution,
            _staff_changes(log, staff, conflict.incoming, resolution, merged),
            embedded,
        )
        conflict.closed_at, conflict.closed_by, conflict.resolution = log.now, staff.name, resolution
        conflict.save(update_fields=["closed_at", "closed_by", "resolution"])
        summary = f"Resolved a conflict: {resolution.label.lower()}."
        log.note(Event.Kind.RESOLUTION, staff.name, summary, conflict=conflict.id, resolution=resolution)
        return conflict

    return write_log(staff.tenant_id, apply)


def _staff_changes(
    log: Log, staff: Caller, incoming: Version, resolution: Resolution, merged: Merged | None
) -> dict[str, Any]:
    """Choosing a finding over its rival, or writing one, is vouching for it. Letting it stand beside one is not."""
    changes: dict[str, Any] = {"state": State.ACCEPTED}
    if resolution == Resolution.KEEP_BOTH:
        return changes
    changes |= authorship(staff) | {"verified": True, "source": incoming.source or "staff"}
    if incoming.kind == Kind.FINDING:
        changes["occurred_at"] = log.now
    if merged and resolution == Resolution.MERGE:
        changes["text"] = merged.text
        changes |= (
            {"resolution": merged.resolution} if incoming.kind == Kind.CASE else {"value": merged.value or merged.text}
        )
    return changes


def _resolve_case(
    log: Log,
    incoming: Version,
    rivals: list[Version],
    how: Resolution,
    changes: dict[str, Any],
    embedded: Embedded | None,
) -> None:
    if how == Resolution.KEEP_BOTH or (not rivals and how != Resolution.KEEP_EXISTING):
        ref = f"{incoming.ref[: MAX_REF_LENGTH - 9]}-{incoming.memory_id.hex[-8:]}" if rivals else incoming.ref
        log.append(incoming.revised(ref=ref, **changes), previous=incoming, embedded=embedded)
        return
    if how != Resolution.KEEP_EXISTING:
        log.append(incoming.revised(**changes), previous=rivals[0], embedded=embedded)
    successor = rivals[0].memory_id if rivals else None
    log.append(incoming.revised(state=State.DISMISSED, superseded_by=successor), previous=incoming)


def _resolve_finding(
    log: Log,
    incoming: Version,
    rivals: list[Version],
    how: Resolution,
    changes: dict[str, Any],
    embedded: Embedded | None,
) -> None:
    if how == Resolution.KEEP_EXISTING:
        _dismiss(log, incoming, rivals[0].memory_id if rivals else None)
        return
    start = incoming.valid_from if incoming.is_dated and incoming.valid_from else log.now
    winner = incoming.revised(valid_from=start, **changes)
    if how == Resolution.MERGE:
        winner.memory_id = new_id()
        winner.evidence = [one for side in (*rivals, incoming) for one in side.evidence][-MAX_EVIDENCE:]
        _dismiss(log, incoming, winner.memory_id)
    if how != Resolution.KEEP_BOTH:
        beaten = {rival.memory_id for rival in rivals}
        ends = [(one.valid_to, one.superseded_by) for one in rivals if one.valid_to and one.superseded_by not in beaten]
        winner.valid_to, winner.superseded_by = min((end for end in ends if end[0] > start), default=(None, None))
        for rival in rivals:
            if rival.valid_to is None or rival.valid_to > start:
                retire(log, rival, at=start, successor=winner.memory_id)
            if not winner.attribute and rival.attribute:  # So that the next keyed write finds it.
                winner.subject, winner.attribute = rival.subject, rival.attribute
    log.append(winner, previous=None if how == Resolution.MERGE else incoming, embedded=embedded)


def _dismiss(log: Log, incoming: Version, successor: UUID | None) -> None:
    valid_to = incoming.valid_from if successor else None
    log.append(incoming.revised(state=State.DISMISSED, valid_to=valid_to, superseded_by=successor), previous=incoming)
