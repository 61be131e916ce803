"""Keeps the job worker running beside the server, and makes sure that it never outlives it."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RESTART_AFTER_SECONDS = 2
STOP_WITHIN_SECONDS = 10


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    thread = threading.Thread(target=_supervise, args=[stopping], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _supervise(stopping: threading.Event) -> None:
    command = [sys.executable, "-m", "recall_site", "work", "--supervised"]
    while not stopping.is_set():
        # It holds the other end of this pipe, which closes however the server ends. Its own children share its group.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, cwd=Path(__file__).parents[1], start_new_session=True
        ) as worker:
            while worker.poll() is None and not stopping.wait(0.2):
                pass
            worker.terminate()
            with suppress(subprocess.TimeoutExpired):
                worker.wait(STOP_WITHIN_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
        stopping.wait(RESTART_AFTER_SECONDS)


def die_with_supervisor() -> None:
    """In the worker. Every job is safe to kill at any point."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
