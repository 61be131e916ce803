"""Side by side: the tests on SQLite, the tests on a server, and lint, types, import rules and migration drift."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Lock

from scripts.postgres import throwaway_postgres

STATIC_CHECKS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("lint-imports",),
    (sys.executable, "manage.py", "makemigrations", "--check", "--dry-run"),
    (sys.executable, "manage.py", "spectacular", "--validate", "--fail-on-warn", "--file", os.devnull),
)
SERVERS = {
    "postgres": "PostgreSQL",
    "postgresql": "PostgreSQL",
    "cockroach": "CockroachDB",
    "cockroachdb": "CockroachDB",
}
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
# Each lane can use every core, so none is idle while a test waits or once the other lane has finished.
# A file stays in one process, with its fixtures. The default order would leave the files of one slow test until last.
ON_EVERY_CORE = ("--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder")
NO_TESTS_SELECTED = 5


class Checks:
    def __init__(self, home: str, pytest_arguments: list[str]) -> None:
        self._environment = {**os.environ, "RECALL_HOME": home, "DATABASE_URL": "", "TEST_DATABASE_URL": ""}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process that a test starts compiles again.
        self._environment["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, and every core has other work.
        self._pytest = (*PYTEST, *(pytest_arguments or ON_EVERY_CORE))
        self._started: list[subprocess.Popen[str]] = []
        self._lock, self._is_stopped = Lock(), False

    def static(self) -> list[int]:
        return [self._run(" ".join(one).removeprefix(sys.executable).strip(), one) for one in STATIC_CHECKS]

    def compile_imports(self) -> None:
        """Once, or in a new checkout every process would do so at the same time. The lanes report any error."""
        subprocess.run([*PYTEST, "--collect-only"], env=self._environment, capture_output=True)

    def tests(self, url: str) -> int:
        name = SERVERS[url.partition("://")[0]] if url else "SQLite"
        return self._run(f"Tests on {name}", self._pytest, TEST_DATABASE_URL=url)

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for process in self._started:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGINT)  # As Ctrl-C does, so that the tests tidy up.

    def _run(self, title: str, command: tuple[str, ...], **environment: str) -> int:
        with self._lock:
            if self._is_stopped:
                return 1
            process = subprocess.Popen(
                command,
                env=self._environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                process_group=0,
            )
            self._started.append(process)
        output, _ = process.communicate()
        print(f"\n=== {title}: {'FAILED' if process.returncode else 'ok'}\n{output.strip()}", flush=True)
        return process.returncode


def parse(arguments: list[str]) -> tuple[str, list[str]]:
    parser = argparse.ArgumentParser("scripts/test", epilog="Other arguments go to pytest.", allow_abbrev=False)
    parser.add_argument(
        "--database",
        metavar="URL",
        default=os.environ.get("TEST_DATABASE_URL", ""),
        help="a server on which the tests may create databases (default: TEST_DATABASE_URL, or a throwaway PostgreSQL)",
    )
    options, pytest_arguments = parser.parse_known_args(arguments)
    if options.database and options.database.partition("://")[0] not in SERVERS:
        parser.error("the database's URL must start with postgres:// or cockroach://")
    return options.database, pytest_arguments


def main(arguments: list[str]) -> int:
    given_url, pytest_arguments = parse(arguments)
    with tempfile.TemporaryDirectory(prefix="recall-checks-") as home, ThreadPoolExecutor() as pool:
        checks = Checks(home, pytest_arguments)
        try:
            static = pool.submit(checks.static)
            if not pytest_arguments:
                checks.compile_imports()
            on_sqlite = pool.submit(checks.tests, "")
            with nullcontext(given_url) if given_url else throwaway_postgres(durable=False) as url:
                tested = [pool.submit(checks.tests, url).result(), on_sqlite.result()]
            statuses = static.result()
        finally:
            checks.stop()
    if pytest_arguments and 0 in tested:  # A selection may hold tests for only one of the databases.
        tested = [status for status in tested if status != NO_TESTS_SELECTED]
    return 1 if any(statuses + tested) else 0


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
