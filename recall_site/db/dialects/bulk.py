"""What differs between the databases when a whole one is filled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from psycopg2.extras import execute_values

# pgvector builds an index several times faster while it fits. This holds 100,000 vectors of the default model.
INDEX_MEMORY = "256MB"

Row = Sequence[Any]


class Bulk:
    """The defaults suit SQLite."""

    fits_one_transaction = True

    @contextmanager
    def loading(self, tables: Sequence[str]) -> Iterator[None]:
        """Around the filling of these tables, which are empty."""
        yield

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row], *, has_vectors: bool) -> None:
        with connection.cursor() as cursor:
            cursor.executemany(f"{_insert_into(table, columns)} ({', '.join(['%s'] * len(columns))})", rows)


class PostgreSQLBulk(Bulk):
    @contextmanager
    def loading(self, tables: Sequence[str]) -> Iterator[None]:
        """Building a vector index once is far quicker than extending it for each row."""
        with connection.cursor() as cursor:
            # A table with checks still pending cannot be indexed, and each would take the server's memory till then.
            if connection.in_atomic_block:
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            cursor.execute(
                "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema() "
                "AND tablename = ANY(%s) AND indexdef LIKE '%% USING hnsw %%'",
                [list(tables)],
            )
            indexes = cursor.fetchall()
            for name, _ in indexes:
                cursor.execute(f"DROP INDEX {connection.ops.quote_name(name)}")
        yield
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL maintenance_work_mem = '{INDEX_MEMORY}'")
            # A parallel build wants that much shared memory, which a container seldom has.
            cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
            for _, definition in indexes:
                cursor.execute(definition)

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row], *, has_vectors: bool) -> None:
        _insert_values(table, columns, rows, rows_at_once=len(rows))


class CockroachDBBulk(Bulk):
    fits_one_transaction = False

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row], *, has_vectors: bool) -> None:
        _insert_values(table, columns, rows, rows_at_once=1 if has_vectors else len(rows))


BULK: dict[str, Bulk] = {"sqlite": Bulk(), "postgresql": PostgreSQLBulk(), "cockroachdb": CockroachDBBulk()}


def bulk() -> Bulk:
    return BULK[connection.vendor]


def _insert_into(table: str, columns: Sequence[str]) -> str:
    quote = connection.ops.quote_name
    return f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) VALUES"


def _insert_values(table: str, columns: Sequence[str], rows: Sequence[Row], *, rows_at_once: int) -> None:
    with connection.cursor() as cursor:
        execute_values(cursor, f"{_insert_into(table, columns)} %s", rows, page_size=rows_at_once)
