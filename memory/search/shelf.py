"""What every kind of vector search takes and returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from memory.models import Embedding

SIMILARITY_DECIMALS = 4


@dataclass(frozen=True)
class Shelf:
    """The vectors that may be compared with each other: one tenant, one model, one audience."""

    tenant_id: UUID
    model: str
    name: str
    model_position: int = 0  # Re-embedding adds vectors at old positions, so what was loaded before it is void.

    @property
    def embeddings(self) -> QuerySet[Embedding]:
        return Embedding.objects.filter(tenant_id=self.tenant_id, model=self.model, shelf=self.name)


class Neighbour(NamedTuple):
    """Sorts by similarity, and among equals the newest first."""

    similarity: float
    position: int
    memory_id: UUID


def as_similarity(cosine: float) -> float:
    """Rounded, so that every database's arithmetic gives the gate the same number."""
    return round(min(float(cosine), 1.0), SIMILARITY_DECIMALS)


def closest(neighbours: Iterable[Neighbour], limit: int) -> list[Neighbour]:
    return nlargest(limit, neighbours)
