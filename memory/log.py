"""A tenant's log. Every change to its memory is appended here, behind the lock on the head row."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.utils import timezone

from memory.embedding.embedders import Embedder, EmbedderUnavailable, embed
from memory.models import Embedding, Kind, LogHead, MemorySettings, Version
from memory.vectors import Vector, column_for
from recall_site.db.prepared import Param, Prepared
from recall_site.models import Tenant

_HEAD = Prepared(lambda: LogHead.objects.filter(tenant_id=Param("tenant_id")))
_LOCKED_HEAD = Prepared(lambda: LogHead.objects.select_for_update().filter(tenant_id=Param("tenant_id")))


@dataclass(frozen=True)
class Embedded:
    """A text's vector, made before the transaction began."""

    embedder: Embedder
    vector: Vector

    @classmethod
    def of(cls, embedder: Embedder, text: str) -> "Embedded":
        return cls(embedder, embed(embedder, text))


def start_log(*, tenant: Tenant, **_: Any) -> None:
    LogHead.objects.create(tenant=tenant)
    MemorySettings.objects.create(tenant=tenant)


def read_head(tenant_id: UUID) -> LogHead:
    return _HEAD.objects(tenant_id=tenant_id)[0]


@contextmanager
def open_log(tenant_id: UUID) -> Iterator["Log"]:
    """Use inside a transaction, before reading anything that the write depends on."""
    log = Log(_LOCKED_HEAD.objects(tenant_id=tenant_id)[0])
    yield log
    log.flush()


class Log:
    """Collects appends, so that a chunk of an import takes as few queries as a single write."""

    def __init__(self, head: LogHead) -> None:
        self.head = head
        # Times never run backwards along the log, even if two servers' clocks disagree.
        self.now = max(timezone.now(), head.written_at)
        self._flushed_position = head.position
        self._versions: list[Version] = []
        self._embeddings: list[Embedding] = []
        self._replaced: dict[UUID, int] = {}
        self._retired: dict[UUID, int] = {}

    def append(self, version: Version, *, previous: Version | None, embedded: Embedded | None) -> Version:
        """`embedded` is needed only when the text is new; otherwise the memory keeps its vector."""
        if previous and previous._state.adding:
            self.flush()
        self.head.position += 1
        version.tenant_id = self.head.tenant_id
        version.position = self.head.position
        version.recorded_at = self.now
        version.number = previous.number + 1 if previous else 1
        if previous:
            version.memory_id = previous.memory_id
            previous.replaced_position = self._replaced[previous.id] = version.position
        if previous is None or previous.text != version.text:
            if previous:
                self._unshelve(previous, version.position)
            assert embedded is not None
            self._shelve(version, embedded)
        self._versions.append(version)
        return version

    def flush(self) -> None:
        if self.head.position == self._flushed_position:
            return
        _stamp(Version.objects.all(), "id", "replaced_position", self._replaced)
        _stamp(Embedding.objects.filter(retired_position=None), "memory_id", "retired_position", self._retired)
        Version.objects.bulk_create(self._versions)
        Embedding.objects.bulk_create(self._embeddings, batch_size=100)
        self.head.written_at = self.now
        self.head.save(force_update=True)
        self._flushed_position = self.head.position
        self._versions, self._embeddings, self._replaced, self._retired = [], [], {}, {}

    def _shelve(self, version: Version, embedded: Embedded) -> None:
        if not self.head.model:
            self.head.model, self.head.model_source = embedded.embedder.name, embedded.embedder.source
        if self.head.model != embedded.embedder.name:
            raise EmbedderUnavailable("The embedding model has just changed. Send the same request again.")
        self._count(version.shelf, +1)
        self._embeddings.append(
            Embedding(
                tenant_id=version.tenant_id,
                memory_id=version.memory_id,
                model=self.head.model,
                shelf=version.shelf,
                position=version.position,
                **{column_for(embedded.vector): embedded.vector},
            )
        )

    def _unshelve(self, version: Version, position: int) -> None:
        self._count(version.shelf, -1)
        self._retired[version.memory_id] = position

    def _count(self, shelf: str, change: int) -> None:
        if shelf == Kind.CASE:
            self.head.case_count += change
        elif shelf == Kind.FINDING:
            self.head.finding_count += change


def _stamp(rows: QuerySet, key: str, field: str, positions: dict[UUID, int]) -> None:
    if positions:
        stamps = Case(*(When(**{key: one}, then=position) for one, position in positions.items()))
        rows.filter(**{f"{key}__in": positions}).update(**{field: stamps})
