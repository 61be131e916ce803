"""The kinds of transaction. docs/architecture.md says which to use when."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import DatabaseError, connection, transaction
from django.dispatch import Signal

from recall_site.db.dialects import dialect
from recall_site.errors import Unavailable
from recall_site.limits import MAX_TRANSACTION_ATTEMPTS

P = ParamSpec("P")
R = TypeVar("R")

UNIQUE_VIOLATION = "23505"
LOCK_TIMEOUT = "55P03"
# A look-up that misses a row being inserted finds it on the next attempt. A violation that persists is a bug.
MAX_UNIQUE_RETRIES = 3

# Sent before work runs again, with `sqlstate` and the number of the `attempt` that failed.
transaction_retried = Signal()


class Busy(Unavailable):
    code = "busy"

    def __init__(self) -> None:
        super().__init__("The database is too busy to finish this. Send the same request again.")


def serializable(work: Callable[P, R], *, queue: str = "") -> Callable[P, R]:
    """Run `work` as one SERIALIZABLE transaction, from the start again whenever it loses a race.

    Transactions that are sure to conflict may name the same `queue`. They then wait for each other before they begin.
    """

    @contextmanager
    def begin(is_retry: bool) -> Iterator[None]:
        with dialect().turn(is_retry=is_retry, queue=queue), transaction.atomic():
            yield

    return _retrying(work, begin)


def row_locked(work: Callable[P, R]) -> Callable[P, R]:
    """Run `work`, which locks each row that it depends on, without making refunds wait or retry for it."""
    return _retrying(work, lambda is_retry: dialect().row_locked_transaction())


def in_one_statement(work: Callable[P, R]) -> Callable[P, R]:
    """Run `work`, which sends a single write. A server commits that by itself, with no further round trip."""
    return _retrying(
        work, lambda is_retry: nullcontext() if dialect().is_server else dialect().row_locked_transaction()
    )


def snapshot() -> AbstractContextManager[None]:
    """Reads that all see the same moment, and block no writer."""
    return nullcontext() if connection.in_atomic_block else dialect().snapshot()


def long_snapshot() -> AbstractContextManager[None]:
    """For reads that take too long to start again. On CockroachDB it may miss the last instant's commits."""
    return nullcontext() if connection.in_atomic_block else dialect().long_snapshot()


def rereading(work: Callable[P, R]) -> Callable[P, R]:
    """Run `work`, which is safe to repeat, again if one of its reads loses a race. Only CockroachDB's can."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        for attempt in range(1, MAX_TRANSACTION_ATTEMPTS + 1):
            try:
                return work(*args, **kwargs)
            except DatabaseError as error:
                if sqlstate(error) not in dialect().retryable_states or connection.in_atomic_block:
                    raise
                _before_retry(work, sqlstate(error), attempt)
        raise Busy

    return run


def sqlstate(error: DatabaseError) -> str:
    return getattr(error.__cause__, "pgcode", None) or ""


def _retrying(work: Callable[P, R], begin: Callable[[bool], AbstractContextManager[None]]) -> Callable[P, R]:
    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        if connection.in_atomic_block:
            # Only the outermost transaction can take a fresh snapshot, so only it retries.
            with transaction.atomic():
                return work(*args, **kwargs)
        for attempt in range(1, MAX_TRANSACTION_ATTEMPTS + 1):
            try:
                with begin(attempt > 1):  # COMMIT can fail too, so it is inside the `try`.
                    return work(*args, **kwargs)
            except TimeoutError as error:
                raise Busy from error
            except DatabaseError as error:
                state = sqlstate(error)
                if state == LOCK_TIMEOUT:
                    raise Busy from error
                lost_insert = state == UNIQUE_VIOLATION and attempt <= MAX_UNIQUE_RETRIES
                if state not in dialect().retryable_states and not lost_insert:
                    raise
            _before_retry(work, state, attempt)
        raise Busy

    return run


def _before_retry(work: Callable[..., object], state: str, attempt: int) -> None:
    transaction_retried.send(sender=work, sqlstate=state, attempt=attempt)
    if attempt > 1:
        time.sleep(random.uniform(0, min(0.002 * 2**attempt, 0.25)))
