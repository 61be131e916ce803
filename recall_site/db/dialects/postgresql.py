import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from recall_site.db.dialects.base import Dialect, SettingsAdvice, Statement, VectorIndex, run, show
from recall_site.db.dialects.kept_plans import Session
from recall_site.limits import LOCK_TIMEOUT_SECONDS

FAIRNESS_LOCK_ID = int.from_bytes(b"recall")
OLDEST_PGVECTOR = (0, 8)
PRED_LOCKS_PER_PAGE = 31
SEARCH_BREADTH = 80  # HNSW's ef_search. Lower misses too many matches; higher is too slow (docs/benchmarks.md).


class PostgreSQL(Dialect):
    name = "PostgreSQL"
    retryable_states = frozenset({"40001", "40P01"})

    def prepare(self, new: BaseDatabaseWrapper) -> None:
        if new.connection.get_parameter_status("crdb_version"):  # CockroachDB's console gives postgresql:// URLs.
            new.close()
            raise ImproperlyConfigured("The database is CockroachDB, so DATABASE_URL must start with cockroach://.")
        if settings.RECALL_FAIRNESS_LOCK:  # It is off behind a pooler that gives each transaction any session.
            new.connection.cursor_factory = Session().cursor
        with new.cursor() as cursor:
            # Every tenant shares one HNSW index, so a search must keep going until enough of its own rows turn up.
            # JIT takes longer than any query here, and a sort that is merely discouraged would set it off.
            cursor.execute(
                f"SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'; SET jit = off; "
                f"SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = {SEARCH_BREADTH}"
            )

    @contextmanager
    def turn(self, *, is_retry: bool, queue: str = "") -> Iterator[None]:
        """First attempts run side by side; a retry runs alone, so it cannot lose again. Only fairness needs this."""
        if not settings.RECALL_FAIRNESS_LOCK:
            yield
            return
        # The queue comes first, so that those who wait in it do not hold up a retry.
        locks = [("", zlib.crc32(queue.encode()))] if queue else []
        locks.append(("" if is_retry else "_shared", FAIRNESS_LOCK_ID))
        try:
            run("; ".join(f"SELECT pg_advisory_lock{mode}({id})" for mode, id in locks))
        except DatabaseError:
            connection.close()  # It may hold the first lock, and have failed to get the second.
            raise
        try:
            yield
        finally:
            try:
                run("SELECT pg_advisory_unlock_all()")
            except DatabaseError:
                connection.close()  # Closing frees the locks. Do not raise: the work may have committed.

    def row_locked_transaction(self) -> AbstractContextManager[None]:
        return self._transaction("READ COMMITTED")

    def is_in_serializable(self) -> bool:
        return show("transaction_isolation") == "serializable"

    def snapshot(self) -> AbstractContextManager[None]:
        return self._transaction("REPEATABLE READ, READ ONLY")

    @contextmanager
    def _transaction(self, isolation: str) -> Iterator[None]:
        with transaction.atomic():
            run(f"SET TRANSACTION ISOLATION LEVEL {isolation}")
            yield

    def on_vector_index(self, sql: str) -> str:
        # The planner takes a distance to be cheap, and would sort thousands of rows instead.
        return f"SET LOCAL enable_sort = off; {sql}"

    def is_served_by(self, index: VectorIndex, query: Statement, *, has_many_rows: bool) -> bool:
        sql, params = query
        plan = "\n".join(run(self.on_vector_index(f"EXPLAIN (COSTS OFF) {sql}"), params))
        return re.search(rf"Index Scan using {index.name} on .*\n\s*Order By:", plan) is not None

    def advice(self) -> list[SettingsAdvice]:
        found = [
            SettingsAdvice(True, f"{name} is off, so a crash can lose an acknowledged refund.", _set(name, "on"))
            for name in ("fsync", "synchronous_commit")
            if show(name) == "off"
        ]
        for version in run("SELECT extversion FROM pg_extension WHERE extname = 'vector'"):
            if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
                detail = f"pgvector {version} has no iterative scan, so a small tenant's searches can miss."
                found.append(
                    SettingsAdvice(
                        True, detail, "Install pgvector 0.8 or later, and run: ALTER EXTENSION vector UPDATE"
                    )
                )
        if 0 <= int(show("max_pred_locks_per_page")) < PRED_LOCKS_PER_PAGE:
            detail = "Claims on orders that were stored together will retry needlessly."
            found.append(SettingsAdvice(False, detail, _set("max_pred_locks_per_page", PRED_LOCKS_PER_PAGE)))
        return found

    def refresh_statistics(self, tables: Sequence[str]) -> None:
        run(f"ANALYZE {', '.join(map(connection.ops.quote_name, tables))}")

    def room_for_updates_sql(self, table: str) -> list[str]:
        # An update that fits on its page touches no index, where it would conflict with a neighbour's reads.
        return [f"ALTER TABLE {table} SET (fillfactor = 80)"]

    def vector_extension_sql(self) -> list[str]:
        return ["CREATE EXTENSION IF NOT EXISTS vector"]

    def vector_index_sql(self, index: VectorIndex) -> list[str]:
        name, table, _, column, condition = index
        return [
            f"CREATE INDEX IF NOT EXISTS {name} ON {table} USING hnsw ({column} vector_cosine_ops) WHERE {condition}"
        ]


def _set(name: str, value: object) -> str:
    return f"Set {name} = {value} in PostgreSQL's configuration, and reload it."
