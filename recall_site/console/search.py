"""The search box of every list. It takes no longer as a list grows, and says when it has left rows out.

No index serves a phrase that may be part of any text, so only the newest rows are read until staff ask for all.
"""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

from django.db.models import Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

NEWEST_SEARCHED = 2000
MAX_IDS = 500


class Coverage(StrEnum):
    ALL = auto()
    NEWEST = auto()  # The newest rows, and any others that a lookup found.
    NAMED = auto()  # Only the rows of the order or customer that the phrase names.


class Lookup(NamedTuple):
    """The rows that an index finds for a phrase, however old they are."""

    condition: Q
    is_enough: bool = False  # The phrase names them, so no other row is read.


class Found(NamedTuple):
    rows: QuerySet
    coverage: Coverage


class Search(NamedTuple):
    rows: QuerySet
    matching: Callable[[QuerySet], QuerySet]
    lookup: Lookup | None

    def everywhere(self) -> Found:
        return Found(self._within(self.rows), Coverage.ALL)

    def at_once(self, newest_by: str) -> Found:
        if self.lookup and self.lookup.is_enough:
            return Found(self.rows.filter(self._looked_up(self.lookup)), Coverage.NAMED)
        marks = self.rows.order_by(f"-{newest_by}").values_list(newest_by, flat=True)
        if len(last_and_next := marks[NEWEST_SEARCHED - 1 : NEWEST_SEARCHED + 1]) < 2:
            return self.everywhere()
        return Found(self._within(self.rows.filter((f"{newest_by}__gte", last_and_next[0]))), Coverage.NEWEST)

    def _within(self, searched: QuerySet) -> QuerySet:
        matches = self.matching(searched)
        looked_up = self._looked_up(self.lookup) if self.lookup else Q()
        return self.rows.filter(_by_id(matches) | looked_up)

    def _looked_up(self, lookup: Lookup) -> Q:
        # Not among `rows`: given the shop too, SQLite may prefer the index of the whole list.
        return _by_id(self.rows.model._default_manager.filter(lookup.condition))


def _by_id(rows: QuerySet) -> Q:
    """So that a page, which both counts and lists its rows, looks for them once."""
    ids = rows.order_by().values_list("pk", flat=True)
    few = list(ids[: MAX_IDS + 1])
    return Q(pk__in=few if len(few) <= MAX_IDS else ids)


def has_any(related: QuerySet) -> Q:
    """Like `Exists`, which PostgreSQL may answer by reading the whole related table. This it asks row by row."""
    return Q(IsNull(Subquery(related.values("pk")[:1]), False))
