from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from recall_site.errors import Refused

Statement = tuple[str, list[Any]]


class VectorIndex(NamedTuple):
    """By cosine distance. It serves a query that has `condition`, an equality for each of `prefix`, and no more."""

    name: str
    table: str
    prefix: tuple[str, ...]
    column: str
    condition: str


class SettingsAdvice(NamedTuple):
    """About a server's own settings. A fault breaks a promise; the rest cost only speed."""

    is_fault: bool
    detail: str
    fix: str


class Commit(NamedTuple):
    at: datetime
    just_before: str  # For `Dialect.as_of`.


class TooLongAgo(Refused):
    """The database no longer keeps that moment."""


class Dialect:
    """The defaults suit a server that is SERIALIZABLE throughout and schedules its own retries fairly."""

    name: str
    retryable_states: frozenset[str] = frozenset()
    restarts_reads = False  # A transaction that only reads can lose a race too.
    has_vectors = True
    has_vector_prefixes = False  # A vector index can be split by other columns, and so serve a narrow filter.
    has_regions = False
    has_time_travel = False
    is_server = True  # Writers run side by side, and each statement is a round trip.

    def prepare(self, new: BaseDatabaseWrapper) -> None:
        """Runs once for each new connection."""

    def turn(self, *, is_retry: bool, queue: str = "") -> AbstractContextManager[None]:
        """Held around one attempt at a serializable transaction, from before BEGIN until after COMMIT."""
        return nullcontext()

    def row_locked_transaction(self) -> AbstractContextManager[None]:
        return transaction.atomic()

    def is_in_serializable(self) -> bool:
        """Of the transaction under way. Work that is nested in a row-locked one runs at that one's level."""
        return True

    def snapshot(self) -> AbstractContextManager[None]:
        return transaction.atomic()

    def long_snapshot(self) -> AbstractContextManager[None]:
        return self.snapshot()

    def last_commit(self, row: Model) -> Commit:
        """The transaction that last wrote the row. Only with `has_time_travel`."""
        raise NotImplementedError

    def as_of(self, moment: str) -> AbstractContextManager[None]:
        """A transaction that reads the whole database as it was. Only with `has_time_travel`."""
        raise NotImplementedError

    def on_vector_index(self, sql: str) -> str:
        """For a query that a vector index should serve. It may hold for the rest of the transaction."""
        return sql

    def is_served_by(self, index: VectorIndex, query: Statement, *, has_many_rows: bool) -> bool:
        """Asks EXPLAIN, in a transaction. With few rows a scan may be right, so it asks if the index could serve."""
        raise NotImplementedError

    def isolation_fault(self) -> str:
        """Empty if a transaction for money would really be serializable."""
        with transaction.atomic():
            level = show("transaction_isolation")
        return "" if level == "serializable" else f"Transactions run at {level.upper()}, not SERIALIZABLE."

    def takes_writes(self) -> bool:
        return show("transaction_read_only") == "off"

    def advice(self) -> list[SettingsAdvice]:
        return []

    def refresh_statistics(self, tables: Sequence[str]) -> None:
        """After a bulk load, so that the planner does not go on treating the tables as empty."""

    def assume_statistics(self, table: str, *, distinct_values: Mapping[str, int]) -> None:
        """For a planner that gathers none: that the table is large, and nearly unique in every other column."""

    def drop_old_pages(self) -> bool:
        """After an erasure, where old copies of rows are ours to remove. False if a reader still needs them."""
        return True

    def has_old_pages(self) -> bool:
        """Whether `drop_old_pages` has failed since it last succeeded."""
        return False

    def room_for_updates_sql(self, table: str) -> list[str]:
        return []

    def vector_extension_sql(self) -> list[str]:
        return []

    def vector_index_sql(self, index: VectorIndex) -> list[str]:
        return []


def run(sql: str, params: Sequence[Any] | None = None) -> list[Any]:
    """The first column of each row, if the statement has rows."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def show(setting: str) -> str:
    return str(run(f"SHOW {setting}")[0])
