"""What a benchmark is given: scratch installs on the database under test, and the folder of public data."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import psycopg2

from benchmarks.harness import synthetic
from benchmarks.harness.figures import Figure
from benchmarks.harness.install import Install


class Skipped(Exception):
    pass


@dataclass(frozen=True)
class Bench:
    folder: Path
    postgres_url: str  # Empty for SQLite.
    data: Path | None
    _own: Install | None = None

    @property
    def own(self) -> Install:
        """The empty install that Django is set up on, in the benchmark's own process."""
        assert self._own is not None
        return self._own

    def data_set(self, name: str) -> Path:
        if self.data is None:
            raise Skipped(f"it needs --data, a folder that holds {name}.")
        if not (self.data / name).is_dir():
            raise FileNotFoundError(f"{self.data} holds no {name}.")
        return self.data / name

    @contextmanager
    def install(self, *, size: int = 0, findings: int = 0) -> Iterator[Install]:
        """Another install, with a synthetic shop of `size` orders and as many cases, and `findings` findings."""
        name = f"copy_{secrets.token_hex(4)}"
        self._copy(self._template(size, findings), name)
        try:
            yield self._named(name)
        finally:
            self._on_postgres(f"DROP DATABASE {name} WITH (FORCE)")
            shutil.rmtree(self.folder / name)

    def _template(self, size: int, findings: int) -> str:
        """Built once a run and then copied, because filling it takes longer than any measurement."""
        name = f"shop_{size}_{findings}"
        install = self._named(name)
        if not (install.home / "ready").exists():
            self._on_postgres(f"DROP DATABASE IF EXISTS {name}")
            shutil.rmtree(install.home, ignore_errors=True)
            if size or findings:
                self._copy(self._template(0, findings if size else 0), name)
                (install.home / "ready").unlink()
            else:
                self._on_postgres(f"CREATE DATABASE {name}")
                install.recall("init")
            if size:
                install.set_limits(automatic=synthetic.HIGH_LIMIT)
                install.recall("import_orders", *synthetic.order_files(install.home, range(size)))
                install.recall("import_cases", synthetic.case_file(install.home, range(size)), "--verified")
            elif findings:
                with install.process() as process:
                    process.submit(_store_findings, findings).result()
            (install.home / "ready").touch()
        return name

    def _copy(self, template: str, name: str) -> None:
        shutil.copytree(self.folder / template, self.folder / name)
        self._on_postgres(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")

    def _named(self, name: str) -> Install:
        return Install(self.folder / name, self.postgres_url and f"{self.postgres_url.rpartition('/')[0]}/{name}")

    def _on_postgres(self, sql: str) -> None:
        if self.postgres_url:
            with closing(psycopg2.connect(self.postgres_url)) as connection:
                connection.autocommit = True
                connection.cursor().execute(sql)


def _store_findings(count: int) -> None:
    from benchmarks.harness.agent import Agent  # It needs Django, which only the process of an install has set up.

    Agent().remember_in_batches([synthetic.keyed_finding(number) for number in range(count)])


def run_benchmark(name: str, bench: Bench, own: Install) -> tuple[list[Figure], str]:
    """Its figures, or why it was skipped. Called in `own.process()`, since a benchmark may import models."""
    try:
        return list(import_module(f"benchmarks.suite.{name}").run(replace(bench, _own=own))), ""
    except Skipped as reason:
        return [], str(reason)
