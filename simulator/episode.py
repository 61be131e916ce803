"""One fresh shop, taken through seeded steps. A step is one operation, or two that race, and then the checks."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import time_machine
from django.db import connection, connections
from django.utils import timezone

from ledger.models import Decision
from ledger.replay import service as replays
from operations.health.verify import verify
from recall_site.errors import RecallError, Unavailable
from recall_site.jobs.registry import Job, due_jobs
from simulator import stored
from simulator.databases import Database
from simulator.faults import Crash, Faults
from simulator.model.breach import Breach, Promise
from simulator.model.ledger import Order
from simulator.operations.claims import Claims
from simulator.operations.follow_up import FollowUp
from simulator.operations.memories import Memories
from simulator.operations.syncs import Syncs
from simulator.providers import connected_to
from simulator.races import Race
from simulator.shop import PRICES, Operation, Shop

STEPS = 600
STEPS_AN_ORDER = 30
RACE_CHANCE = 0.3
JUMP_CHANCE = 0.08
START = datetime(2060, 3, 1, 9, tzinfo=UTC)
# Backwards, past a lease, past a back-off, past an idempotency key's life, and past a return's expiry.
JUMPS_MINUTES = {-1: 2, 2: 14, 35: 6, 25 * 60: 1, 46 * 24 * 60: 0.15}
MAX_CLOSING_ROUNDS = 20
ENDLESS_JOBS = ("reconcile_on_schedule", "catch_up")  # These fall due again as time passes.

_times_played = Counter[str]()


class Episode:
    def __init__(self, database: Database, seed: str, *, is_verbose: bool = False) -> None:
        self.database, self.seed, self.is_verbose, self.chance = database, seed, is_verbose, Random(seed)
        self.operations, self.events = Counter[str](), Counter[str]()
        self.steps, self.journal = 0, hashlib.sha256()

    def play(self) -> None:
        self.database.reset()
        with self._under_control():
            self.shop = shop = Shop(self.chance, self.events)
            syncs = Syncs(shop)
            moves = self._moves(syncs)
            with connected_to(shop.outside):
                for operation in (syncs.policy(), *map(syncs.stock, PRICES)):
                    self._step(operation)
                for number in range(STEPS):
                    self._pass_time()
                    self._step(*self._draw(moves) if number % STEPS_AN_ORDER else [syncs.new_order()])
                self._come_to_rest()
                self._check_at_rest()

    @contextmanager
    def _under_control(self) -> Iterator[None]:
        # Recall caches by id, so a seed that this process has played before needs other ids.
        _times_played[self.seed] += 1
        ids = Random(f"{self.seed}/{_times_played[self.seed]}")
        with (
            time_machine.travel(START, tick=False) as self._clock,
            patch("recall_site.db.bases.os", SimpleNamespace(urandom=ids.randbytes)),
            patch("support.agent.turns.MAX_QUEUE_WAIT", timedelta(0)),  # It would sleep while its rival cannot run.
            ThreadPoolExecutor(1) as self._other_thread,
        ):
            try:
                self._other_thread.submit(lambda: connection.ensure_connection()).result()
                yield
            finally:
                self._other_thread.submit(connections.close_all).result()

    def _moves(self, syncs: Syncs) -> dict[Callable[[Order], Operation | None], float]:
        claims, follow_up = Claims(self.shop), FollowUp(self.shop)
        memories = Memories(self.shop, claims.traces)
        return {
            claims.claim: 36,
            lambda _: claims.repeat(): 12,
            lambda _: claims.replay(): 6,
            claims.turn: 1.5,
            lambda _: claims.answer(): 40,
            follow_up.review: 7,
            follow_up.completion: 7,
            follow_up.failure: 3,
            follow_up.action_job: 5,
            follow_up.payout_job: 14,
            follow_up.payout_decision: 2,
            syncs.order: 1.5,
            syncs.outside_refund: 0.4,
            syncs.provider_event: 4,
            lambda _: syncs.stock(): 2,
            lambda _: syncs.policy(): 1,
            memories.keyed_finding: 3,
            lambda _: memories.free_finding(): 0.15,
            lambda _: memories.case(): 1.5,
            memories.recall: 6,
            memories.erasure: 0.2,
        }

    def _draw(self, moves: dict[Callable[[Order], Operation | None], float]) -> list[Operation]:
        """A race is over one order: the same call twice, two of a kind, or any two."""
        chance, shop = self.chance, self.shop
        order = chance.choice(shop.recent if chance.random() < 0.9 else list(shop.ledger.orders.values()))

        def any_move() -> tuple[Callable[[Order], Operation | None], Operation]:
            while True:
                move = chance.choices(list(moves), list(moves.values()))[0]
                if operation := move(order):
                    return move, operation

        move, first = any_move()
        if chance.random() >= RACE_CHANCE:
            return [first]
        sort = chance.random()
        return [first, first if sort < 0.3 else (sort < 0.5 and move(order)) or any_move()[1]]

    def _pass_time(self) -> None:
        shift = timedelta(seconds=1)
        if self.chance.random() < JUMP_CHANCE:
            self.events["jumps of the clock"] += 1
            shift = timedelta(minutes=self.chance.choices(list(JUMPS_MINUTES), list(JUMPS_MINUTES.values()))[0])
            self.shop.outside.catch_up(until=timezone.now() + shift)
        self._clock.shift(shift)

    def _step(self, *operations: Operation) -> None:
        self.steps += 1
        self.shop.ledger.begin_step()
        self.shop.memory.begin_step()
        answers: list[tuple[Operation, Any]] = []  # In the order in which they came.
        fated = [(one, Faults(self.chance, self.events)) for one in operations]
        works = [partial(self._perform, one, faults, answers) for one, faults in fated]
        if len(works) == 1:
            works[0]()
        else:
            self.events["races"] += 1
            Race(self.chance, self.events, self.database.monitor).run(works, self._other_thread)
        for operation, answer in sorted(answers, key=lambda pair: pair[0].is_read):
            if not isinstance(answer, RecallError):
                operation.then(answer)
            elif not operation.may_be_refused():
                raise Breach(f"A {operation.kind} was refused: {answer}")
        if writers := [one for one, faults in fated if faults.has_written]:
            self._check_orders(sorted({ref for one in writers for ref in one.orders}))
        if any(one.kind.startswith(("finding", "erasure")) for one in operations):
            self.shop.memory.check(stored.findings())

    def _perform(self, operation: Operation, faults: Faults, answers: list[tuple[Operation, Any]]) -> None:
        self.operations[operation.kind] += 1
        note = partial(self._note, operation, faults)
        try:
            with connection.execute_wrapper(faults):
                answer = operation.call()
            faults.crash()
        except Crash:
            note("crashed")
            if not operation.is_job:
                self._perform(operation, faults, answers)
        except Unavailable:  # Nothing here should keep Recall too busy to answer.
            raise
        except RecallError as refusal:
            self.events["requests refused"] += 1
            note(f"refused: {refusal.code}")
            answers.append((operation, refusal))
        else:
            note(f"{answer.outcome}: {answer.reason} {answer.amount_minor}" if isinstance(answer, Decision) else "done")
            answers.append((operation, answer))

    def _note(self, operation: Operation, faults: Faults, result: str) -> None:
        order = f" on {operation.orders[0]}" if len(operation.orders) == 1 else ""
        line = f"{self.steps:4} {timezone.now():%d %b %X} {operation.kind}{order}, {faults.queries} queries: {result}"
        self.journal.update(line.encode())
        if self.is_verbose:
            print(line)

    def _check_orders(self, refs: list[str]) -> None:
        ledger, approvals = self.shop.ledger, {}
        for ref in refs:
            order = ledger.orders[ref]
            order.lines = stored.lines(ref)
            approvals[ref] = ledger.take_in(order, stored.decisions(ref), stored.payouts(ref), timezone.now())
        for ref, approved in approvals.items():
            self.events.update(f"approved: {one.action}, {one.reason}" for one in approved)
            supported = self.shop.memory.supported(one.trace_id for one in approved)
            ledger.check_limits(ledger.orders[ref], approved, supported)
        ledger.check_stock([one for approved in approvals.values() for one in approved], stored.reserved())
        ledger.check_new_payments()

    def _come_to_rest(self) -> None:
        """The providers behave again, and Recall's own sweep finds whatever work is left."""
        self.shop.outside.is_faulty = False
        for number in range(MAX_CLOSING_ROUNDS):
            self.shop.outside.catch_up()
            self._clock.shift(timedelta(hours=1))
            jobs = [job for job in due_jobs(self.shop.tenant_id) if not number or job.run.__name__ not in ENDLESS_JOBS]
            if not jobs:
                return
            for job in jobs:
                self._step(self._operation_for(job))
        raise Breach(f"The work never ends: {', '.join(job.run.__name__ for job in jobs)}.")

    def _operation_for(self, job: Job) -> Operation:
        orders = self.shop.ledger.orders
        its_own = [ref for ref, one in orders.items() if any(id == job.id for id, *_ in (*one.payouts, *one.decisions))]
        return Operation(
            f"job: {job.run.__name__}", partial(job.run, job.id), orders=tuple(its_own or orders), is_job=True
        )

    def _check_at_rest(self) -> None:
        self._check_orders(list(self.shop.ledger.orders))
        self.shop.ledger.check_at_rest(stored.before_staff())
        self.shop.memory.check(stored.findings())
        for decision in Decision.objects.order_by("id"):
            about = f"a {decision.action} on order {decision.order_ref}"
            Promise.REPLAY.require(replays.replays_exactly(decision), f"{about} replays to another verdict")
        if breaches := [breach for found in verify(self.shop.tenant_id).values() for breach in found]:
            raise Breach(f"recall verify says: {breaches[0]}")
