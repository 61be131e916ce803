"""Finds the nearest memories, by whichever way suits the database and the size of the shelf."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from memory.models import Embedding, Kind, LogHead, Version, held_at
from memory.search import native, scan
from memory.search.shelf import Neighbour, Shelf, closest
from memory.vectors import Vector
from recall_site.db.dialects import dialect

# The index is shared, and can return k rows that are the wrong ones. Up to this size exact search is as quick.
EXACT_SEARCH_ROWS = 2_000


def nearest(head: LogHead, shelves: Sequence[str], query: Vector, limit: int) -> list[Neighbour]:
    """As the memory stands. Call it in the snapshot in which `head` was read."""
    return closest((found for name in shelves for found in _on_shelf(head, name, query, limit)), limit)


def nearest_then(
    *, tenant_id: UUID, model: str, shelves: Sequence[str], position: int, query: Vector, limit: int
) -> list[Neighbour]:
    """Exactly, as the memory stood at `position`."""
    embeddings = Embedding.objects.filter(tenant_id=tenant_id, model=model, shelf__in=shelves)
    return _scan(embeddings.filter(held_at(position, until="retired_position")), query, limit)


def versions_of(neighbours: Sequence[Neighbour], position: int) -> dict[UUID, Version]:
    if not neighbours:
        return {}
    versions = Version.objects.filter(held_at(position), memory_id__in=[found.memory_id for found in neighbours])
    return {version.memory_id: version for version in versions}


def _on_shelf(head: LogHead, name: str, query: Vector, limit: int) -> list[Neighbour]:
    shelf = Shelf(head.tenant_id, head.model, name)
    size = {Kind.CASE.value: head.case_count, Kind.FINDING.value: head.finding_count}[name]
    if size == 0:
        return []
    if not dialect().has_vectors:
        held = scan.resident(shelf).nearest(query, limit, head.position)
        return scan.scan(shelf.embeddings.filter(retired_position=None), query, limit) if held is None else held
    if size > EXACT_SEARCH_ROWS:
        with dialect().on_vector_index():
            found = native.search(shelf, query, limit, exact=False)
        if len(found) == limit:
            return found
    return native.search(shelf, query, limit, exact=True)


def _scan(embeddings: QuerySet[Embedding], query: Vector, limit: int) -> list[Neighbour]:
    return (native if dialect().has_vectors else scan).scan(embeddings, query, limit)  # type: ignore[no-any-return]
