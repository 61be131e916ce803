import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction

from recall_site.db.dialects.base import Dialect, run
from recall_site.db.file_lock import file_lock
from recall_site.db.reading import is_read_only
from recall_site.limits import LOCK_TIMEOUT_SECONDS

SYNCHRONOUS_FULL = 2


class SQLite(Dialect):
    name = "SQLite"
    has_vectors = False
    is_server = False

    def turn(self, *, is_retry: bool) -> AbstractContextManager[None]:
        if is_read_only():  # It is about to be refused, and must hold up no writer.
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

    def drop_old_pages(self) -> None:
        run("PRAGMA wal_checkpoint(TRUNCATE)")
