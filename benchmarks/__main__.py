"""Runs the benchmarks, prints each figure beside its baseline and target, and fails if a target is missed."""

import argparse
import os
import pkgutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from benchmarks import suite
from benchmarks.harness import report
from benchmarks.harness.bench import Bench, run_benchmark
from scripts.postgres import throwaway_postgres

NAMES = [module.name for module in pkgutil.iter_modules(suite.__path__)]
DATABASES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--data", metavar="FOLDER", help="public data sets; docs/benchmarks.md gives the layout")
    parser.add_argument("--database", choices=DATABASES, help="default: both")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(NAMES)}")
    if arguments.data is not None:
        arguments.data = Path(os.environ.get("BENCHMARK_STARTED_IN", "."), arguments.data).resolve()
        if not arguments.data.is_dir():
            parser.error(f"{arguments.data} is not a folder")
    return arguments


def run_on(database: str, names: list[str], data: Path | None) -> Iterator[report.Result]:
    server = throwaway_postgres() if database == "postgres" else nullcontext("")
    with tempfile.TemporaryDirectory(prefix="recall-benchmark-") as folder, server as postgres_url:
        bench = Bench(Path(folder), postgres_url, data)
        for name in names:
            result, started = report.Result(name, DATABASES[database]), time.monotonic()
            print(f"\n=== {result.title}", flush=True)
            try:
                with bench.install() as install, install.process() as process:
                    result.figures, result.skipped = process.submit(run_benchmark, name, bench, install).result()
            except Exception:  # One broken benchmark must not cost the figures of the others.
                result.error = traceback.format_exc()
            report.print_result(result, time.monotonic() - started)
            yield result


def main() -> int:
    arguments = read_arguments()
    report.print_machine()
    databases = [arguments.database] if arguments.database else list(DATABASES)
    results = [one for database in databases for one in run_on(database, arguments.names or NAMES, arguments.data)]
    report.print_summary(results)
    return 1 if any(result.error or result.missed for result in results) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
