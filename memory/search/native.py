"""Search inside PostgreSQL or CockroachDB."""

from functools import cache
from typing import Any

from django.db.models import FloatField, Func, QuerySet, Value

from memory.models import Embedding
from memory.search.shelf import Neighbour, Shelf, as_similarity, closest
from memory.vectors import Vector, column_for, to_literal
from recall_site.db.prepared import Param, Prepared


class Distance(Func):
    """Ordering by this is what the vector index serves."""

    template = "(%(expressions)s::vector)"
    arg_joiner = " <=> "
    output_field = FloatField()


class ExactDistance(Distance):
    """The same number in a form that no index matches, so the database must look at every row."""

    template = "((%(expressions)s::vector) + 0)"


def _by_distance(embeddings: QuerySet[Embedding], distance: Func, limit: int) -> QuerySet[Embedding, Any]:
    # A second sort key would cost the index, so only an exact search breaks ties itself.
    order = ("distance", "-position") if isinstance(distance, ExactDistance) else ("distance",)
    return (
        embeddings.annotate(distance=distance).order_by(*order).values_list("distance", "position", "memory_id")[:limit]
    )


def _neighbours(rows: Any, limit: int) -> list[Neighbour]:
    found = (Neighbour(as_similarity(1 - distance), position, memory_id) for distance, position, memory_id in rows)
    return closest(found, limit)


def scan(embeddings: QuerySet[Embedding], query: Vector, limit: int) -> list[Neighbour]:
    column = column_for(query)
    distance = ExactDistance(column, Value(to_literal(query)))
    return _neighbours(_by_distance(embeddings.exclude(**{column: None}), distance, limit), limit)


@cache
def shelf_query(column: str, limit: int, *, exact: bool) -> Prepared[Embedding]:
    # Only equality filters, in the index's own terms: CockroachDB leaves the index for anything else.
    return Prepared(
        lambda: _by_distance(
            Embedding.objects.filter(
                tenant_id=Param("tenant_id"), model=Param("model"), shelf=Param("shelf"), retired_position=None
            ),
            (ExactDistance if exact else Distance)(column, Param("query")),
            limit,
        )
    )


def search(shelf: Shelf, query: Vector, limit: int, *, exact: bool) -> list[Neighbour]:
    rows = shelf_query(column_for(query), limit, exact=exact).rows(
        tenant_id=shelf.tenant_id, model=shelf.model, shelf=shelf.name, query=to_literal(query)
    )
    return _neighbours(rows, limit)
