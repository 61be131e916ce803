"""Filled memories, built once and then copied, because filling one takes longer than any measurement."""

import hashlib
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psycopg2

from benchmarks.harness import kept_vectors, synthetic
from benchmarks.harness.install import Install
from benchmarks.harness.peer import MEM0_VERSION, running_peer
from recall_site.db.dialects.bulk import INDEX_MEMORY

GROWN_FROM_CASES = 10_000
EMPTY = "empty"
SCHEMA = """
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable) FROM information_schema.columns
    WHERE table_schema = 'public' UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1
"""


class Contents(NamedTuple):
    cases: int = 0
    findings: int = 0

    @property
    def smaller(self) -> "Contents":
        """What it is grown from."""
        if not self.cases:
            return Contents()
        return Contents(GROWN_FROM_CASES if self.cases > GROWN_FROM_CASES else 0, self.findings)

    @property
    def added(self) -> range:
        return range(self.smaller.cases, self.cases) if self.cases else range(self.findings)

    @property
    def added_texts(self) -> list[str]:
        return [synthetic.case(number)["problem"] if self.cases else synthetic.fact(number) for number in self.added]


@dataclass(frozen=True)
class Templates:
    """A template is a folder and, on PostgreSQL, a database of the same name."""

    folder: Path
    postgres_url: str  # Empty for SQLite.

    def start(self) -> None:
        """Makes the empty one afresh. An earlier run's others stay, if they have its schema and today's texts."""
        names = {path.name for path in self.folder.iterdir()}
        self._remove(EMPTY)
        self._create(EMPTY)
        self.install(EMPTY).recall("init")
        samples = [(synthetic.case(number), synthetic.keyed_finding(number)) for number in range(1_000)]
        recipe = [self._sql(SCHEMA, EMPTY), samples, kept_vectors.embedder().name, MEM0_VERSION]
        self._mark(EMPTY).write_text(hashlib.sha256(ascii(recipe).encode()).hexdigest())
        for name in names - {EMPTY}:
            if not self._is_ready(name):
                self._remove(name)

    def of_recall(self, contents: Contents) -> str:
        name = "recall_{}_{}".format(*contents) if any(contents) else EMPTY
        if not self._is_ready(name):
            with self._building(name, self.of_recall(contents.smaller)), self.install(name).process() as process:
                process.submit(_fill, contents).result()
        return name

    def of_peer(self, contents: Contents) -> str:
        name = "mem0_{}_{}".format(*contents)
        if not self._is_ready(name):
            base = self.of_peer(contents.smaller) if any(contents.smaller) else None
            with self._building(name, base), running_peer(self.url(name)) as peer:
                if any(contents):
                    peer.call("fill", contents.added_texts, INDEX_MEMORY)
        return name

    @contextmanager
    def copy(self, template: str) -> Iterator[str]:
        name = f"copy_{secrets.token_hex(4)}"
        try:
            self._create(name, template)
            if template.startswith("recall_"):
                self._take_migrations(name)
            yield name
        finally:
            self._remove(name)

    def install(self, name: str) -> Install:
        return Install(self.folder / name, self.url(name))

    def url(self, name: str) -> str:
        return self.postgres_url and f"{self.postgres_url.rpartition('/')[0]}/{name}"

    @contextmanager
    def _building(self, name: str, base: str | None) -> Iterator[None]:
        print(f"Filling {name} ...", flush=True)
        started = time.monotonic()
        self._remove(name)
        self._create(name, base)
        yield
        self._sql("VACUUM ANALYZE", name)
        shutil.copy(self._mark(EMPTY), self._mark(name))
        print(f"Filled {name} in {time.monotonic() - started:.0f} s.", flush=True)

    def _create(self, name: str, template: str | None = None) -> None:
        if template:
            shutil.copytree(self.folder / template, self.folder / name, ignore=shutil.ignore_patterns("ready"))
        else:
            (self.folder / name).mkdir(mode=0o700)
        self._sql(f"CREATE DATABASE {name} TEMPLATE {template or 'template0'} STRATEGY FILE_COPY")

    def _remove(self, name: str) -> None:
        self._sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        shutil.rmtree(self.folder / name, ignore_errors=True)

    def _take_migrations(self, name: str) -> None:
        """The schema is today's, but squashing may have renamed the migrations that led to it."""
        applied = self._sql("SELECT json_agg(one)::text FROM django_migrations one", EMPTY)
        rows = "json_populate_recordset(NULL::django_migrations, %s)"
        self._sql(f"DELETE FROM django_migrations; INSERT INTO django_migrations SELECT * FROM {rows}", name, applied)

    def _mark(self, name: str) -> Path:
        return self.folder / name / "ready"

    def _is_ready(self, name: str) -> bool:
        return self._mark(name).exists() and self._mark(name).read_text() == self._mark(EMPTY).read_text()

    def _sql(self, sql: str, database: str = "postgres", values: list[Any] | None = None) -> list[Any]:
        """The first column. On SQLite, where a folder is the whole of a template, it does nothing."""
        if not self.postgres_url:
            return []
        with closing(psycopg2.connect(self.url(database))) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(sql, values)
            return [row[0] for row in cursor] if cursor.description else []


def _fill(contents: Contents) -> None:
    from benchmarks.harness import filling  # It needs Django, which only the process of an install has set up.

    filling.fill(filling.store_cases if contents.cases else filling.store_findings, contents.added)
