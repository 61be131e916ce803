import argparse
import secrets
import signal
import sys
import threading
from collections.abc import Callable

from simulator.databases import scratch_database


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/simulate",
        description="Drives Recall through seeded faults and races, and checks its four promises. "
        "Ctrl-C ends the run after its current episode, with a report.",
    )
    parser.add_argument(
        "--database",
        default="sqlite",
        type=_database,
        help="sqlite (the default), postgresql for a throwaway server, or the URL of one on which to create databases",
    )
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a random one")
    parser.add_argument(
        "--operations", type=_at_least(1), default=5_000, help="run episodes until there have been this many"
    )
    parser.add_argument(
        "--episode", type=_at_least(0), help="run only this episode of the seed, and print each operation"
    )
    options = parser.parse_args()

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with scratch_database(options.database) as database:
        from simulator.run import Run  # Only now is Django set up.

        run = Run(database, options.seed)
        if options.episode is None:
            run.until(options.operations, stop)
        else:
            run.play(options.episode, is_verbose=True)
        print(run.report())
    return 1 if run.failures or not run.operations else 0


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def _database(text: str) -> str:
    if text not in ("sqlite", "postgresql") and not text.startswith(("postgres://", "postgresql://")):
        raise argparse.ArgumentTypeError("must be sqlite, postgresql or a postgres:// URL")
    return text


if __name__ == "__main__":
    sys.exit(main())
