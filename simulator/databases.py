"""A scratch home and database. Every episode starts from a copy of the same empty one.

That bounds the disk. It also makes an episode repeat exactly, because which transactions PostgreSQL aborts depends on
how their rows lie on its pages.
"""

import gc
import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
import psycopg2
from django.core.management import call_command
from django.db import connection

from scripts.postgres import throwaway_postgres

MEMORY = "/dev/shm"


class SQLite:
    argument = "sqlite"
    url = ""
    monitor = None

    def keep_as_template(self) -> None:
        self._file = Path(connection.settings_dict["NAME"])
        connection.close()
        self._template = shutil.copy(self._file, self._file.with_name("template"))

    def reset(self) -> None:
        connection.close()
        for path in self._file.parent.glob(f"{self._file.name}*"):
            path.unlink()
        shutil.copy(self._template, self._file)


class PostgreSQL:
    argument = "postgresql"

    def __init__(self, server_url: str, stack: ExitStack) -> None:
        self._name = f"recall_simulation_{secrets.token_hex(4)}"
        self.url = urlsplit(server_url)._replace(path=f"/{self._name}").geturl()
        try:
            self.monitor: Any = stack.enter_context(closing(psycopg2.connect(server_url)))
            self.monitor.autocommit = True
            self._run(f"CREATE DATABASE {self._name}")
        except psycopg2.Error as error:
            raise SystemExit(f"Cannot create a database on that server: {str(error).strip()}") from None
        for name in (self._name, f"{self._name}_template"):
            stack.callback(self._run, f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def keep_as_template(self) -> None:
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():  # It would change plans at a time of its choosing.
                cursor.execute(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')
        connection.close()
        self._run(f"CREATE DATABASE {self._name}_template TEMPLATE {self._name}")

    def reset(self) -> None:
        connection.close()
        self._run(f"DROP DATABASE {self._name} WITH (FORCE)")
        self._run(f"CREATE DATABASE {self._name} TEMPLATE {self._name}_template")
        self._run(f"ALTER DATABASE {self._name} SET synchronous_commit = off")

    def _run(self, sql: str) -> None:
        self.monitor.cursor().execute(sql)


Database = SQLite | PostgreSQL


@contextmanager
def scratch_database(choice: str) -> Iterator[Database]:
    """Sets Django up on it, so a process can have only one. No setting of the user's own Recall is used."""
    with ExitStack() as stack:
        folder = MEMORY if os.access(MEMORY, os.W_OK) else None
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="recall-simulation-", dir=folder))
        if choice == "postgresql":
            choice = stack.enter_context(throwaway_postgres(durable=False))
        database: Database = SQLite() if choice == "sqlite" else PostgreSQL(choice, stack)
        for name in [name for name in os.environ if name.startswith("RECALL_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="recall_site.settings",
            DATABASE_URL=database.url,
            RECALL_HOME=home,
            RECALL_SECRET_KEY="simulated-" * 6,
        )
        gc.set_threshold(50_000, 10, 10)  # By default the collector takes a good part of the time.
        django.setup()
        logging.disable(logging.WARNING)  # Every injected fault is worth one.
        call_command("migrate", verbosity=0)
        database.keep_as_template()
        yield database
