"""What differs between SQLite, PostgreSQL and CockroachDB. Nothing outside this file asks which one it is."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from recall_site.db.file_lock import file_lock
from recall_site.limits import LOCK_TIMEOUT_SECONDS

FAIRNESS_LOCK_ID = int.from_bytes(b"recall")


class Dialect:
    """The defaults suit a server that is SERIALIZABLE throughout and schedules its own retries fairly."""

    name: str
    retryable_states: frozenset[str] = frozenset()
    has_vectors = True
    is_server = True  # Writers run side by side, and each statement is a round trip.

    def session_sql(self) -> str:
        return f"SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'"

    def turn(self, *, is_retry: bool) -> AbstractContextManager[None]:
        """Held around one attempt at a serializable transaction, from before BEGIN until after COMMIT."""
        return nullcontext()

    def row_locked_transaction(self) -> AbstractContextManager[None]:
        return transaction.atomic()

    def snapshot(self) -> AbstractContextManager[None]:
        return transaction.atomic()

    def on_vector_index(self) -> AbstractContextManager[None]:
        """Around a query, in a transaction, that the vector index should serve."""
        return nullcontext()

    def refresh_statistics(self, tables: Sequence[str]) -> None:
        """After a bulk load, so that the planner does not go on treating the tables as empty."""

    def drop_old_pages(self) -> None:
        """After an erasure, where old copies of rows are ours to remove."""

    def room_for_updates_sql(self, table: str) -> list[str]:
        return []

    def vector_extension_sql(self) -> list[str]:
        return []

    def vector_index_sql(self, *, name: str, table: str, prefix: str, column: str, condition: str) -> list[str]:
        return []


class SQLite(Dialect):
    name = "SQLite"
    has_vectors = False
    is_server = False

    def session_sql(self) -> str:
        return ""

    def turn(self, *, is_retry: bool) -> AbstractContextManager[None]:
        # SQLite's own busy handler sleeps and polls, which can starve a writer for seconds.
        return file_lock(f"{connection.settings_dict['NAME']}.lock", timeout_seconds=LOCK_TIMEOUT_SECONDS)

    @contextmanager
    def row_locked_transaction(self) -> Iterator[None]:
        with self.turn(is_retry=False), transaction.atomic():
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        # A reader must not take the write lock that BEGIN IMMEDIATE asks for.
        wrapper: Any = connection
        wrapper.ensure_connection()
        usual, wrapper.transaction_mode = wrapper.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            wrapper.transaction_mode = usual

    def drop_old_pages(self) -> None:
        _execute("PRAGMA wal_checkpoint(TRUNCATE)")


class PostgreSQL(Dialect):
    name = "PostgreSQL"
    retryable_states = frozenset({"40001", "40P01"})

    def session_sql(self) -> str:
        # Every tenant shares one HNSW index, so a search must keep going until enough of its own rows turn up.
        return f"{super().session_sql()}; SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = 200"

    @contextmanager
    def turn(self, *, is_retry: bool) -> Iterator[None]:
        """First attempts run side by side; a retry runs alone, so it cannot lose again. Only fairness needs this."""
        if not settings.RECALL_FAIRNESS_LOCK:
            yield
            return
        mode = "" if is_retry else "_shared"
        _execute(f"SELECT pg_advisory_lock{mode}({FAIRNESS_LOCK_ID})")
        try:
            yield
        finally:
            try:
                _execute(f"SELECT pg_advisory_unlock{mode}({FAIRNESS_LOCK_ID})")
            except DatabaseError:
                connection.close()  # That frees the lock, and the work may well have committed.

    def row_locked_transaction(self) -> AbstractContextManager[None]:
        return self._transaction("READ COMMITTED")

    def snapshot(self) -> AbstractContextManager[None]:
        return self._transaction("REPEATABLE READ, READ ONLY")

    @contextmanager
    def _transaction(self, isolation: str) -> Iterator[None]:
        with transaction.atomic():
            _execute(f"SET TRANSACTION ISOLATION LEVEL {isolation}")
            yield

    @contextmanager
    def on_vector_index(self) -> Iterator[None]:
        # The planner takes a distance to be cheap, and would sort thousands of rows instead.
        _execute("SET LOCAL enable_sort = off")
        yield
        _execute("SET LOCAL enable_sort = on")

    def refresh_statistics(self, tables: Sequence[str]) -> None:
        _execute(f"ANALYZE {', '.join(map(connection.ops.quote_name, tables))}")

    def room_for_updates_sql(self, table: str) -> list[str]:
        # An update that fits on its page touches no index, where it would conflict with a neighbour's reads.
        return [f"ALTER TABLE {table} SET (fillfactor = 80)"]

    def vector_extension_sql(self) -> list[str]:
        return ["CREATE EXTENSION IF NOT EXISTS vector"]

    def vector_index_sql(self, *, name: str, table: str, prefix: str, column: str, condition: str) -> list[str]:
        return [f"CREATE INDEX {name} ON {table} USING hnsw ({column} vector_cosine_ops) WHERE {condition}"]


class CockroachDB(Dialect):
    name = "CockroachDB"
    # 40003 may have committed. Every write is idempotent, so running it again settles the question.
    retryable_states = frozenset({"40001", "40003"})

    def vector_index_sql(self, *, name: str, table: str, prefix: str, column: str, condition: str) -> list[str]:
        return [f"CREATE VECTOR INDEX {name} ON {table} ({prefix}, {column} vector_cosine_ops) WHERE {condition}"]


DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "postgresql": PostgreSQL(), "cockroachdb": CockroachDB()}


def dialect(of: BaseDatabaseWrapper | None = None) -> Dialect:
    return DIALECTS[(of or connection).vendor]


def prepare_connection(connection: BaseDatabaseWrapper, **_: object) -> None:
    if sql := dialect(connection).session_sql():
        with connection.cursor() as cursor:
            cursor.execute(sql)


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)
