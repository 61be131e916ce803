"""Clears a customer from the memory: texts, vectors, terms, trace queries, caches and notes. Ids and scores stay."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat

from memory.cases.service import current_cases, ref_digest
from memory.embedding import cache
from memory.log.writer import Log
from memory.models import Conflict, Embedding, Kind, Restatement, Source, Tombstone, Trace, Version
from memory.models.spelling import key_of
from memory.vault.folder import folder_of
from memory.vault.notes import id_in, is_untouched
from memory.vault.projection import restore
from memory.vectors import WIDTHS
from recall_site.customers.mentions import mentioning, names_any
from recall_site.db.transactions import row_locked

TEXTS = ("title", "text", "resolution", "subject", "attribute", "value", "source", "note_extras", "note_body", "run")
LISTS = ("tags", "evidence")
CLEARED = {
    **dict.fromkeys((*TEXTS, "subject_key", "attribute_key", "note_name"), ""),
    "tags": [],
    "evidence": [],
    "redacted": True,
}
CLEARED_TRACE = {"query": "", "run": "", "query_vector": None, "redacted": True}
NO_VECTOR = dict.fromkeys(["run_key", *(f"vector_{width}" for width in WIDTHS)])


@dataclass(frozen=True)
class Person:
    customer_ids: Collection[UUID]
    digests: Collection[str]
    addresses: Collection[str]  # E-mail addresses and phone numbers: specific enough to search texts for.
    trace_ids: Collection[UUID] = ()  # The traces behind their decisions and conversations.
    texts: Collection[str] = ()  # What they wrote, which may be the query of a recall that named no customer.
    relayed: Collection[UUID] = ()  # Memories of their words that are filed under whoever passed those on.


@dataclass(frozen=True)
class Forgotten:
    memory_ids: set[UUID]
    traces: int
    mentioned_in: list[str]  # Refs of other customers' memories that name them, which are left as they are.


def forget(log: Log, person: Person) -> Forgotten:
    """With the log locked. Follow it with `forget_notes` once it has committed."""
    versions = Version.objects.filter(tenant_id=log.tenant_id, redacted=False)
    current = versions.filter(replaced_position=None)
    mentions = mentioning(versions, person.addresses, *TEXTS, "ref")
    ids = set(current.filter(customer__in=person.customer_ids).values_list("memory_id", flat=True))
    unattributed = current.filter(customer=None, memory_id__in=[one.memory_id for one in mentions])
    ids |= set(unattributed.values_list("memory_id", flat=True))
    ids.update(person.relayed)
    theirs = versions.filter(memory_id__in=ids)
    misfiled = versions.filter(customer__in=person.customer_ids).exclude(memory_id__in=ids)  # Now another customer's.
    restatements = Restatement.objects.filter(tenant_id=log.tenant_id)
    said = mentioning(restatements, person.addresses, "text", "source", "run", "labels")
    restatements = restatements.filter(Q(memory_id__in=ids) | Q(pk__in=[one.pk for one in said]))
    texts = {text for rows in (theirs, misfiled, restatements) for text in rows.values_list("text", flat=True)}
    texts.update(person.texts)
    traces = _traces(log.tenant_id, person, texts)
    texts |= set(traces.values_list("query", flat=True))
    # First, and outside the database: if it fails, nothing has been cleared that a second run would need.
    cache.forget(_models(log), texts)

    _bury_refs(log.tenant_id, theirs)
    for version in theirs.filter(replaced_position=None):
        log.append(version.revised(**CLEARED), previous=version)
    log.flush()
    erased = Version.objects.filter(tenant_id=log.tenant_id, memory_id__in=ids)
    erased.update(**CLEARED)
    erased.filter(kind=Kind.CASE).update(ref=Concat(Value("erased-"), Cast("memory_id", TextField())))
    vectors = Embedding.objects.filter(tenant_id=log.tenant_id)
    vectors.filter(memory_id__in=ids).update(**NO_VECTOR)
    vectors.filter(position__in=misfiled.values("position")).exclude(retired_position=None).update(**NO_VECTOR)
    misfiled.update(**CLEARED)
    restatements.update(text="", source="", run="", labels={"tags": [], "evidence": []})
    _scrub_the_rest(versions, person, ids)
    for source in mentioning(Source.objects.filter(tenant_id=log.tenant_id), person.addresses, "name"):
        source.delete()
    conflicts = Conflict.objects.filter(tenant_id=log.tenant_id, incoming__memory_id__in=ids)
    conflicts.filter(closed_at=None).update(closed_at=log.now, closed_by="erasure")
    conflicts.update(digest="")
    count = traces.update(**CLEARED_TRACE)
    return Forgotten(ids, count, sorted({one.ref for one in mentions if one.memory_id not in ids}))


def forget_late_traces(tenant_id: UUID, digests: Collection[str]) -> None:
    """Erases the traces of recalls that were under way during an erasure.

    The erasure calls it after its commit, and a recall after its own if it then finds the customer erased. Whichever
    commits second sees the other, so neither needs a lock.
    """
    forget_traces(Trace.objects.filter(tenant_id=tenant_id, customer_digest__in=digests))


def forget_traces(traces: QuerySet[Trace]) -> None:
    traces = traces.filter(redacted=False)
    if asked := list(traces.values_list("model", "query")):
        cache.forget({model for model, _ in asked}, {query for _, query in asked})
        row_locked(traces.update)(**CLEARED_TRACE)


def _scrub_the_rest(versions: QuerySet[Version], person: Person, erased_ids: set[UUID]) -> None:
    """A memory that only quotes their address, or links to their note by name, loses just that."""
    for version in mentioning(versions.filter(customer=None), person.addresses, *LISTS):
        kept = {name: [one for one in getattr(version, name) if not names_any(one, person.addresses)] for name in LISTS}
        versions.filter(pk=version.pk).update(**kept)
    link = re.compile(rf"\[\[[^\[\]\n]*?(?:{_note_suffixes(erased_ids)})[^\[\]\n]*\]\]")
    fields = ("text", "resolution", "value", "note_body")
    for version in versions.filter(Q(text__contains="[[") | Q(resolution__contains="[[")):
        versions.filter(pk=version.pk).update(**{name: link.sub("(erased)", getattr(version, name)) for name in fields})


def _note_suffixes(memory_ids: Iterable[UUID]) -> str:
    return "|".join(rf" {id.hex[-10:]}\b" for id in memory_ids) or "(?!)"


def _bury_refs(tenant_id: UUID, theirs: QuerySet[Version]) -> None:
    refs = set(theirs.filter(kind=Kind.CASE).values_list("ref", flat=True))
    # A deferred write may share its ref with another customer's case, which must stay writable.
    others = current_cases(tenant_id).filter(ref__in=refs).exclude(memory_id__in=theirs.values("memory_id"))
    refs -= set(others.values_list("ref", flat=True))
    tombstones = [Tombstone(tenant_id=tenant_id, ref_digest=ref_digest(tenant_id, ref)) for ref in refs]
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True)


def _traces(tenant_id: UUID, person: Person, texts: set[str]) -> QuerySet[Trace]:
    """The customer's traces, and those with no customer whose query names them or repeats their words."""
    traces = Trace.objects.filter(tenant_id=tenant_id, redacted=False)
    unattributed = traces.filter(customer_digest="")
    named = [trace.id for trace in mentioning(unattributed, person.addresses, "query", "run")]
    keys = {key_of(text) for text in texts}
    named += [id for id, query in unattributed.values_list("id", "query").iterator() if key_of(query) in keys]
    return traces.filter(Q(customer_digest__in=person.digests) | Q(pk__in=[*named, *person.trace_ids]))


def _models(log: Log) -> set[str]:
    used = Embedding.objects.filter(tenant_id=log.tenant_id).values_list("model", flat=True).distinct()
    return {*used, *Trace.objects.filter(tenant_id=log.tenant_id).values_list("model", flat=True).distinct()}


def forget_notes(tenant_id: UUID, addresses: Collection[str]) -> list[str]:
    """Remove every erased memory's note, wherever it was moved and however it was edited, and the links to it.

    Returns the files that people have written or edited and that still name the customer.
    """
    if (folder := folder_of(tenant_id)) is None:
        return []
    restore(folder)
    current = Version.objects.filter(tenant_id=tenant_id, replaced_position=None)
    erased = set(current.filter(redacted=True).values_list("memory_id", flat=True))
    suffixes, left = re.compile(_note_suffixes(erased)), []
    for path in folder.paths():
        content = folder.read(path) or b""
        text = content.decode(errors="replace")
        if id_in(content) in erased or suffixes.search(path.stem):
            path.unlink(missing_ok=True)
        elif not is_untouched(content) and (suffixes.search(text) or names_any(text, addresses)):
            left.append(str(path.relative_to(folder.root)))
    return left
