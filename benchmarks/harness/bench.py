"""What a benchmark is given: scratch installs on the database under test, Mem0, and the folder of public data."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from benchmarks.harness.figures import Figure
from benchmarks.harness.install import Install
from benchmarks.harness.peer import Peer, running_peer
from benchmarks.harness.templates import Contents, Templates

QUICK_ROUNDS = 2


class Skipped(Exception):
    pass


@dataclass(frozen=True)
class Bench:
    templates: Templates
    data: Path | None = None
    is_quick: bool = False
    _own: Install | None = None

    @property
    def own(self) -> Install:
        """The empty install that Django is set up on, in the benchmark's own process."""
        assert self._own is not None
        return self._own

    @property
    def small(self) -> int:
        return 1_000 if self.is_quick else 10_000

    @property
    def large(self) -> int:
        return 10 * self.small

    @property
    def is_on_postgres(self) -> bool:
        return bool(self.templates.postgres_url)

    def rounds(self, in_full: int) -> int:
        return min(in_full, QUICK_ROUNDS) if self.is_quick else in_full

    def require_postgres(self) -> None:
        if not self.is_on_postgres:
            raise Skipped("it needs PostgreSQL.")

    def data_set(self, name: str) -> Path:
        if self.data is None:
            raise Skipped(f"it needs --data, a folder that holds {name}.")
        if not (self.data / name).is_dir():
            raise FileNotFoundError(f"{self.data} holds no {name}.")
        return self.data / name

    @contextmanager
    def install(self, *, orders: int = 0, cases: int = 0, findings: int = 0) -> Iterator[Install]:
        """Another install, with a synthetic shop of this size."""
        with self.templates.copy(self.templates.of_recall(Contents(cases, findings))) as name:
            install = self.templates.install(name)
            if orders:
                install.add_orders(orders)
            yield install

    @contextmanager
    def peer(self, *, cases: int = 0, findings: int = 0) -> Iterator[Peer]:
        """Mem0 in a database of its own, with the texts and vectors that an install of this size has."""
        self.require_postgres()
        template = self.templates.of_peer(Contents(cases, findings))
        with self.templates.copy(template) as name, running_peer(self.templates.url(name)) as peer:
            yield peer

    @contextmanager
    def pair(self, *, cases: int = 0, findings: int = 0) -> Iterator[tuple[Install, Peer]]:
        """Both, filled side by side."""
        self.require_postgres()
        with ThreadPoolExecutor(1) as pool:
            filling = pool.submit(self.templates.of_peer, Contents(cases, findings))
            self.templates.of_recall(Contents(cases, findings))
            filling.result()
        with self.install(cases=cases, findings=findings) as install, self.peer(cases=cases, findings=findings) as peer:
            yield install, peer


def run_benchmark(name: str, bench: Bench, own: Install) -> tuple[list[Figure], str]:
    """Its figures, or why it was skipped. Called in `own.process()`, since a benchmark may import models."""
    try:
        return list(import_module(f"benchmarks.suite.{name}").run(replace(bench, _own=own))), ""
    except Skipped as reason:
        return [], str(reason)
