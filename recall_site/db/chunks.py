"""Walking a large table. On CockroachDB, `QuerySet.iterator` would hold all of it in memory."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
CHUNK_ROWS = 200


def in_chunks(rows: QuerySet[M]) -> Iterator[M]:
    """In the order of their ids, which is the order in which they were made."""
    for chunk in chunks_of(rows):
        yield from chunk


def chunks_of(rows: QuerySet[M]) -> Iterator[list[M]]:
    rest = rows = rows.order_by("pk")
    while chunk := list(rest[:CHUNK_ROWS]):
        yield chunk
        rest = rows.filter(pk__gt=chunk[-1].pk)
