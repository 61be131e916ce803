import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.db import connection, transaction

from recall_site.db.dialects.base import Dialect, run
from recall_site.db.file_lock import file_lock
from recall_site.db.reading import is_read_only
from recall_site.limits import LOCK_TIMEOUT_SECONDS

SYNCHRONOUS_FULL = 2
TRUNCATE_WAIT_MILLISECONDS = 200  # How long to wait for ordinary reads to end. Writers wait meanwhile.
# More rows than SQLite takes any other table to have, so that a join starts from the other.
ASSUMED_ROWS, ASSUMED_PARTIAL_ROWS, ASSUMED_MATCHES = 10_000_000, 1_000_000, 2


class SQLite(Dialect):
    name = "SQLite"
    has_vectors = False
    is_server = False

    def turn(self, *, is_retry: bool, queue: str = "") -> AbstractContextManager[None]:
        if is_read_only():  # The write will be refused anyway, so it must not hold up real writers.
            return nullcontext()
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

    def isolation_fault(self) -> str:
        wrapper: Any = connection
        found = (
            *run("PRAGMA journal_mode"),
            run("PRAGMA synchronous")[0] >= SYNCHRONOUS_FULL,
            wrapper.transaction_mode,
        )
        if found == ("wal", True, "IMMEDIATE"):
            return ""
        return "The connection lacks WAL, synchronous=FULL or BEGIN IMMEDIATE."

    def takes_writes(self) -> bool:
        return not run("PRAGMA query_only")[0] and os.access(connection.settings_dict["NAME"], os.W_OK)

    def assume_statistics(self, table: str, *, distinct_values: Mapping[str, int]) -> None:
        # Fixed figures, not measured ones, so that a query plan never depends on how much a shop held on the day.
        run("ANALYZE sqlite_schema")  # Creates sqlite_stat1 if it is missing.
        run("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
        partial = run("SELECT name FROM pragma_index_list(%s) WHERE partial", [table])
        for index in run("SELECT name FROM pragma_index_list(%s)", [table]):
            rows = [ASSUMED_PARTIAL_ROWS if index in partial else ASSUMED_ROWS]  # Then how many match each prefix.
            for column in run("SELECT name FROM pragma_index_info(%s) ORDER BY seqno", [index]):
                rows.append(max(rows[-1] // distinct_values.get(column, ASSUMED_ROWS), ASSUMED_MATCHES))
            statistics = f"{' '.join(map(str, rows))} noskipscan"
            run("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, statistics])
        run("ANALYZE sqlite_schema")

    def drop_old_pages(self) -> bool:
        # A mark beside the database outlives this process. Each erasure has its own, so that none is taken away by a
        # checkpoint that began before its commit.
        Path(f"{connection.settings_dict['NAME']}.erased-{uuid4().hex}").touch(0o600)
        marks = sorted(_marks())
        is_done = _empty_the_log()
        for mark in marks if is_done else marks[:-1]:
            mark.unlink(missing_ok=True)
        return is_done

    def has_old_pages(self) -> bool:
        return bool(_marks())


def _marks() -> list[Path]:
    database = Path(connection.settings_dict["NAME"])
    return list(database.parent.glob(f"{database.name}.erased-*"))


def _empty_the_log() -> bool:
    """Copy the write-ahead log over the database's old pages, and cut it to nothing."""
    with connection.cursor() as cursor:
        # TRUNCATE holds the write lock while it waits for readers. PASSIVE takes none, and shows up a long reader.
        is_busy, frames, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if is_busy or copied < frames:
            return False
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={TRUNCATE_WAIT_MILLISECONDS}")
        try:
            return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
