"""Shares the jobs that are due among three lanes, so that neither a slow model nor a research run holds up a payout."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import DatabaseError, InterfaceError, connection
from django_q.tasks import async_task

from recall_site.errors import Unavailable
from support.health.heartbeat import BEAT_EVERY_SECONDS, beat
from support.research.crews import Crews
from support.research.runs import conduct_alone
from support.worker.sweep import SLOW_WORK, Job, due_jobs

# A job that is still due this long after it was queued is taken to have been dropped.
QUEUE_AGAIN_AFTER_SECONDS = 30
SLOW_THREADS = 4

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self) -> None:
        self._crews, self._threads = Crews(), ThreadPoolExecutor(SLOW_THREADS, "slow-work")
        self._queued: dict[Job, float] = {}
        self._on_threads: dict[Job, Future[bool]] = {}
        self._next_beat = 0.0

    def sweep(self) -> None:
        now = time.monotonic()
        self._queued = {job: at for job, at in self._queued.items() if now - at < QUEUE_AGAIN_AFTER_SECONDS}
        self._on_threads = {job: future for job, future in self._on_threads.items() if not future.done()}
        try:
            due = list(due_jobs())
            self._crews.tend([job.id for job in due if job.run is conduct_alone])
            for job in due:
                if job.run is not conduct_alone and job not in self._queued and job not in self._on_threads:
                    self._start(job)
                    self._queued[job] = now
            if now >= self._next_beat:
                async_task(_name(beat))
                self._next_beat = now + BEAT_EVERY_SECONDS
        except (DatabaseError, InterfaceError, Unavailable) as error:
            logger.warning("The sweep failed (%s), and will try again.", type(error).__name__)
            connection.close()

    def _start(self, job: Job) -> None:
        if job.run in SLOW_WORK:
            self._on_threads[job] = self._threads.submit(job.attempt)
        else:
            async_task(_name(job.run), job.id)

    def close(self) -> None:
        self._crews.close()
        self._threads.shutdown(cancel_futures=True)


def _name(function: Callable[..., None]) -> str:
    return f"{function.__module__}.{function.__name__}"
