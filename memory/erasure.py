"""Clears a customer from the memory: texts, vectors, terms, trace queries, caches and notes. Ids and scores stay."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat

from memory.cases import current_cases, ref_digest
from memory.embedding import cache
from memory.log import Log
from memory.models import Conflict, Embedding, Kind, Restatement, Tombstone, Trace, Version
from memory.spelling import key_of
from memory.statements import clear_caches
from memory.vault.folder import folder_of
from memory.vault.projection import catch_up, noted, write_notes
from memory.vault.reading_back import id_in
from memory.vectors import WIDTHS

TEXTS = ("title", "text", "resolution", "subject", "attribute", "value", "source", "note_extras")
CLEARED = {
    **dict.fromkeys((*TEXTS, "subject_key", "attribute_key", "note_name"), ""),
    "tags": [],
    "evidence": [],
    "redacted": True,
}


@dataclass(frozen=True)
class Person:
    customer_ids: Collection[UUID]
    digests: Collection[str]
    addresses: Collection[str]  # E-mail addresses and phone numbers: specific enough to search texts for.
    trace_ids: Collection[UUID] = ()  # Those behind their decisions.


@dataclass(frozen=True)
class Forgotten:
    memory_ids: set[UUID]
    traces: int
    mentioned_in: list[str]  # Refs of other customers' memories that name them, which are left as they are.


def forget(log: Log, person: Person) -> Forgotten:
    """With the log locked. Follow it with `forget_notes` once it has committed."""
    versions = Version.objects.filter(tenant_id=log.tenant_id, redacted=False)
    mentions = _mentioning(versions, person.addresses, *TEXTS, "ref", "tags", "evidence")
    ids = set(versions.filter(customer__in=person.customer_ids).values_list("memory_id", flat=True))
    ids |= {version.memory_id for version in mentions if version.customer_id is None}
    theirs = versions.filter(memory_id__in=ids)
    restatements = Restatement.objects.filter(tenant_id=log.tenant_id)
    said = _mentioning(restatements, person.addresses, "text", "source", "evidence")
    restatements = restatements.filter(Q(memory_id__in=ids) | Q(pk__in=[one.pk for one in said]))
    texts = {*theirs.values_list("text", flat=True), *restatements.values_list("text", flat=True)}
    traces = _traces(log.tenant_id, person, texts)
    texts |= set(traces.values_list("query", flat=True))
    # First, and outside the database: if it fails, nothing has been cleared that a second run would need.
    cache.forget(_models(log), texts)
    clear_caches()

    _bury_refs(log.tenant_id, theirs)
    for current in theirs.filter(replaced_position=None):
        log.append(current.revised(**CLEARED), previous=current)
    log.flush()
    erased = Version.objects.filter(tenant_id=log.tenant_id, memory_id__in=ids)
    erased.update(**CLEARED)
    erased.filter(kind=Kind.CASE).update(ref=Concat(Value("erased-"), Cast("memory_id", TextField())))
    Embedding.objects.filter(memory_id__in=ids).update(**{f"vector_{width}": None for width in WIDTHS})
    restatements.delete()
    conflicts = Conflict.objects.filter(tenant_id=log.tenant_id, incoming__memory_id__in=ids)
    conflicts.filter(closed_at=None).update(closed_at=log.now, closed_by="erasure")
    conflicts.update(digest="")
    count = traces.update(query="", query_vector=None, redacted=True)
    return Forgotten(ids, count, sorted({one.ref for one in mentions if one.memory_id not in ids}))


def _bury_refs(tenant_id: UUID, theirs: QuerySet[Version]) -> None:
    refs = set(theirs.filter(kind=Kind.CASE).values_list("ref", flat=True))
    # A parked write may share its ref with another customer's case, which must stay writable.
    others = current_cases(tenant_id).filter(ref__in=refs).exclude(memory_id__in=theirs.values("memory_id"))
    refs -= set(others.values_list("ref", flat=True))
    tombstones = [Tombstone(tenant_id=tenant_id, ref_digest=ref_digest(tenant_id, ref)) for ref in refs]
    Tombstone.objects.bulk_create(tombstones, ignore_conflicts=True)


def _traces(tenant_id: UUID, person: Person, texts: set[str]) -> QuerySet[Trace]:
    """Theirs, and those made for nobody in particular that name them or repeat their words."""
    traces = Trace.objects.filter(tenant_id=tenant_id, redacted=False)
    unattributed = traces.filter(customer_digest="")
    named = [trace.id for trace in _mentioning(unattributed, person.addresses, "query")]
    keys = {key_of(text) for text in texts}
    named += [id for id, query in unattributed.values_list("id", "query").iterator() if key_of(query) in keys]
    return traces.filter(Q(customer_digest__in=person.digests) | Q(pk__in=[*named, *person.trace_ids]))


def _mentioning(rows: QuerySet, addresses: Iterable[str], *fields: str) -> list:
    found = {}
    for address in addresses:
        whole = re.compile(rf"(?<![\w.+-]){re.escape(address)}(?![\w-]|\.\w)", re.IGNORECASE)  # Not joann@ for ann@.
        containing = Q(*((f"{field}__icontains", address) for field in fields), _connector=Q.OR)
        for row in rows.filter(containing):
            if any(whole.search(str(getattr(row, field))) for field in fields):
                found[row.pk] = row
    return list(found.values())


def _models(log: Log) -> set[str]:
    used = Embedding.objects.filter(tenant_id=log.tenant_id).values_list("model", flat=True).distinct()
    return {*used, *Trace.objects.filter(tenant_id=log.tenant_id).values_list("model", flat=True).distinct()}


def forget_notes(tenant_id: UUID) -> None:
    """Remove every erased memory's note, wherever it was moved and however it was edited, and the links to it."""
    if (folder := folder_of(tenant_id)) is None:
        return
    catch_up(folder)
    erased = set(Version.objects.filter(tenant_id=tenant_id, redacted=True).values_list("memory_id", flat=True))
    suffixes = re.compile("|".join(rf" {id.hex[-10:]}\b" for id in erased) or "(?!)")
    for path in folder.paths():
        content = folder.read(path) or b""
        if id_in(content) in erased or suffixes.search(path.stem):
            path.unlink(missing_ok=True)
        elif suffixes.search(content.decode(errors="replace")):  # A link shows the name of the note.
            with folder.locked():
                write_notes(folder, list(noted(tenant_id).filter(Q(memory_id=id_in(content)))))
