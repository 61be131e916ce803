"""What must always hold of a tenant's memory, recomputed from the rows. Each check yields its breaches."""

import heapq
from collections import Counter
from collections.abc import Iterator
from uuid import UUID

import msgspec
import numpy as np
from django.db.models import Exists, F, OuterRef, Q, Window
from django.db.models.functions import Lead

from memory.findings.neighbours import accepted_findings
from memory.gate import best
from memory.log.writer import read_head
from memory.models import Audience, Conflict, Embedding, Restatement, State, Term, Trace, Version
from memory.models.log import PUBLIC_SHELF, SHELF_COUNTS
from memory.recall.service import EMPTY
from memory.recall.traces import Gate, recalled_in, recommendation, versions_shown
from memory.vectors import WIDTHS
from recall_site.db.chunks import chunks_of, in_chunks
from recall_site.models import Event


def log_has_no_gaps(tenant_id: UUID) -> Iterator[str]:
    expected = 1
    positions = Version.objects.filter(tenant_id=tenant_id).order_by("position").values_list("position", flat=True)
    events = Event.objects.filter(tenant_id=tenant_id).exclude(position=None).values_list("position", flat=True)
    restated = Restatement.objects.filter(tenant_id=tenant_id).exclude(position=None).values_list("position", flat=True)
    for position in heapq.merge(positions.iterator(), sorted(filter(None, [*events, *restated]))):
        if position != expected:
            yield f"the log has nothing at position {expected}"
        expected = position + 1
    if (head := read_head(tenant_id).position) != expected - 1:
        yield f"the log ends at position {expected - 1}, but its head says {head}"


def versions_follow_each_other(tenant_id: UUID) -> Iterator[str]:
    versions = Version.objects.filter(tenant_id=tenant_id)
    same_memory = versions.filter(memory_id=OuterRef("memory_id"))
    successor = same_memory.filter(number=OuterRef("number") + 1, position=OuterRef("replaced_position"))
    for version in versions.exclude(replaced_position=None).filter(~Exists(successor)):
        yield f"{version.kind} {version.ref} version {version.number} was replaced by nothing"
    predecessor = same_memory.filter(number=OuterRef("number") - 1, replaced_position=OuterRef("position"))
    for version in versions.exclude(number=1).filter(~Exists(predecessor)):
        yield f"{version.kind} {version.ref} version {version.number} replaced nothing"


def every_memory_can_be_found(tenant_id: UUID) -> Iterator[str]:
    head = read_head(tenant_id)
    searchable = Version.objects.filter(tenant_id=tenant_id, replaced_position=None, searchable=True)
    shelved = Embedding.objects.filter(tenant_id=tenant_id, model=head.model, retired_position=None)
    for version in searchable.filter(~Exists(shelved.filter(memory_id=OuterRef("memory_id")))):
        yield f"{version.kind} {version.ref} has no vector"
    terms = Term.objects.filter(memory_id=OuterRef("memory_id"))
    for version in searchable.filter(~Exists(terms)):
        yield f"{version.kind} {version.ref} is not in the index of terms"
    for stray in shelved.filter(~Exists(searchable.filter(memory_id=OuterRef("memory_id")))):
        yield f"a vector belongs to {stray.memory_id}, which should not be searchable"
    sizes: Counter[str] = Counter()
    for embedding in in_chunks(shelved):
        sizes[embedding.shelf] += 1
        vectors = [vector for width in WIDTHS if (vector := getattr(embedding, f"vector_{width}")) is not None]
        if len(vectors) != 1 or abs(np.linalg.norm(vectors[0]) - 1) > 1e-3:
            yield f"the vector of {embedding.memory_id} is not of unit length"
    if any(sizes[shelf] != head.size_of(shelf) for shelf in SHELF_COUNTS):
        yield "the head's counts differ from the vectors that are stored"


def customers_can_find_only_public_findings(tenant_id: UUID) -> Iterator[str]:
    public = Version.objects.filter(memory_id=OuterRef("memory_id"), replaced_position=None, audience=Audience.PUBLIC)
    shelved = Embedding.objects.filter(tenant_id=tenant_id, shelf=PUBLIC_SHELF, retired_position=None)
    for memory_id in shelved.filter(~Exists(public)).values_list("memory_id", flat=True):
        yield f"finding {memory_id} is internal, but is on the shelf that is searched for customers"


def traces_match_the_gate(tenant_id: UUID) -> Iterator[str]:
    for traces in chunks_of(Trace.objects.filter(tenant_id=tenant_id).defer("query_vector")):
        shown = versions_shown(tenant_id, traces)
        for trace in traces:
            yield from _breaches_of(trace, shown)


def _breaches_of(trace: Trace, shown: dict[int, Version]) -> Iterator[str]:
    try:
        recalled = recalled_in(trace, shown)
    except KeyError:
        yield f"trace {trace.id} names a version that is gone"
        return
    gate = msgspec.convert(trace.gate, Gate)
    for version, result in recalled:
        if version.tenant_id != trace.tenant_id or version.position > trace.position:
            yield f"trace {trace.id} shows a version that it could not have seen"
        if (
            not version.redacted
            and gate.judge(version, result.similarity, result.tier, trace.created_at).result != result
        ):
            yield f"trace {trace.id} did not admit {version.ref} as the gate does"
    recommended = recommendation(recalled)
    status = best(result.admission for _, result in recalled) or EMPTY
    if (trace.status, trace.recommended_id) != (status, recommended and recommended.id):
        yield f"trace {trace.id} has a status or recommendation that its results do not give"


def chains_are_whole(tenant_id: UUID) -> Iterator[str]:
    current = Version.objects.filter(tenant_id=tenant_id, replaced_position=None)
    successor = current.filter(memory_id=OuterRef("superseded_by"))
    for version in current.exclude(superseded_by=None).filter(~Exists(successor)):
        yield f"{version.kind} {version.ref} was superseded by nothing"
    waiting = Conflict.objects.filter(incoming=OuterRef("pk"), closed_at=None)
    for version in current.filter(~Exists(waiting), state=State.DEFERRED, redacted=False):
        yield f"{version.kind} {version.ref} is deferred, but is not in the conflict queue"


def keyed_facts_have_one_answer(tenant_id: UUID) -> Iterator[str]:
    """At any one time, unless staff chose to keep both."""
    kept_both = Conflict.objects.filter(tenant_id=tenant_id, resolution=Conflict.Resolution.KEEP_BOTH)
    keyed = accepted_findings(tenant_id).exclude(attribute_key="")
    keyed = keyed.filter(Q(valid_to=None) | Q(valid_to__gt=F("valid_from")))
    keyed = keyed.exclude(memory_id__in=kept_both.values("incoming__memory_id"))
    following = Window(
        Lead("valid_from"), partition_by=["customer", "subject_key", "attribute_key"], order_by="valid_from"
    )
    for ref, valid_to, next_from in keyed.annotate(next=following).values_list("ref", "valid_to", "next").iterator():
        if next_from and (valid_to is None or valid_to > next_from):
            yield f"finding {ref} overlaps in time with another of the same subject and attribute"


def erased_text_is_gone(tenant_id: UUID) -> Iterator[str]:
    versions = Version.objects.filter(tenant_id=tenant_id)
    erased = Q(redacted=True) | Q(customer__erased_at__isnull=False)
    for ref in versions.filter(erased).exclude(text="", resolution="", value="").values_list("ref", flat=True):
        yield f"{ref} was erased, but still has its text"


CHECKS = (
    log_has_no_gaps,
    versions_follow_each_other,
    every_memory_can_be_found,
    customers_can_find_only_public_findings,
    traces_match_the_gate,
    chains_are_whole,
    keyed_facts_have_one_answer,
    erased_text_is_gone,
)
