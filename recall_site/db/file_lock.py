"""A lock across processes that serves waiters in turn and gives up after a time-out."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager


@contextmanager
def file_lock(path: str, *, timeout_seconds: float) -> Iterator[None]:
    """Hold `path` exclusively, or raise TimeoutError. The kernel frees the lock if the process dies."""
    deadline = time.monotonic() + timeout_seconds
    # The next in line holds the turnstile, so a writer that has just finished cannot jump straight back in.
    turnstile = _acquire(f"{path}.next", deadline)
    try:
        held = _acquire(path, deadline)
    finally:
        os.close(turnstile)
    try:
        yield
    finally:
        os.close(held)


def _acquire(path: str, deadline: float) -> int:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _wait(descriptor, deadline)
    return descriptor


def _wait(descriptor: int, deadline: float) -> None:
    # flock has no time-out, and polling would lose the kernel's queue, so a thread does the waiting.
    granted: Future[None] = Future()

    def block() -> None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            granted.set_exception(error)
        else:
            granted.set_result(None)

    threading.Thread(target=block, daemon=True).start()
    try:
        granted.result(max(0, deadline - time.monotonic()))
    except BaseException:
        granted.add_done_callback(lambda _: os.close(descriptor))
        raise
