"""Two real servers on one PostgreSQL, losing a server, then the database, then the primary for good."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from django.db import connection
from django.utils import timezone

from ledger.models import Decision, Refund
from memory.models import Kind, Version
from recall_site.db.transactions import row_locked
from tests.failover.clients import Clients
from tests.harness.loopback import wait_until
from tests.harness.processes import Server

pytestmark = pytest.mark.only("postgresql")

ORDERS_A_PHASE = 4


@pytest.fixture
def servers(pair, settings, tmp_path):
    shared = {"DATABASE_URL": pair.url, "RECALL_SECRET_KEY": settings.SECRET_KEY}
    both = [Server(worker=True, RECALL_HOME=str(tmp_path / name), **shared) for name in ("first", "second")]
    with ExitStack() as stack:
        with ThreadPoolExecutor() as threads:
            list(threads.map(stack.enter_context, both))
        yield both


@contextmanager
def payouts_in_the_air(stripe, clients, count):
    """Stripe has paid that many, and tells nobody until the block ends."""
    held, may_answer = [], threading.Event()
    stripe.before_answer = lambda: (held.append(True), may_answer.wait(60))
    try:
        clients.wait_until(lambda: len(held) >= count)
        yield
    finally:
        may_answer.set()


def is_refusing(clients, server):
    before = clients.refusals[server.url]
    return lambda: clients.refusals[server.url] > before


def test_every_acknowledged_refund_and_memory_is_there_once(pair, shop, stripe, servers):
    doomed, survivor = servers
    refunds = Refund.objects.filter(tenant=shop.tenant)

    def see_new_claims_decided_and_paid():
        refs = clients.get_through(ORDERS_A_PHASE)
        clients.pause()
        connection.close()
        wait_until(refunds.filter(order__ref__in=refs, status="succeeded").exists)

    with Clients(shop, stripe, [server.url for server in servers]) as clients:
        see_new_claims_decided_and_paid()
        (worker,) = psutil.Process(survivor.process.pid).children()

        # A server makes two payouts at a time, so one of three is the doomed server's.
        with payouts_in_the_air(stripe, clients, 3):
            doomed.process.kill()
        see_new_claims_decided_and_paid()

        with payouts_in_the_air(stripe, clients, 1):
            pair.primary.crash()
        clients.wait_until(is_refusing(clients, survivor))
        pair.primary.start()
        see_new_claims_decided_and_paid()

        with payouts_in_the_air(stripe, clients, 1):
            pair.primary.crash()
        clients.wait_until(is_refusing(clients, survivor))
        pair.standby.promote()
        see_new_claims_decided_and_paid()

    # The leases of the payouts that were cut short run out.
    row_locked(refunds.exclude(next_attempt_at=None).update)(next_attempt_at=timezone.now())
    wait_until(lambda: not refunds.exclude(status="succeeded").exists())

    assert psutil.Process(survivor.process.pid).children() == [worker]
    refs = [f"F{number}" for number in range(clients.orders_done)]
    claims = [clients.answers[agent, ref] for ref in refs for agent in ("email", "whatsapp")]
    told = {(answer["id"], answer["outcome"]) for answers in claims for answer in answers}
    assert told == {(str(one.id), one.outcome) for one in Decision.objects.filter(tenant=shop.tenant)}
    assert len(told) == len(claims)
    promised = {answer["refund"]["id"] for answers in claims for answer in answers if answer["refund"]}
    assert promised == {str(refund.id) for refund in refunds}
    assert sorted(refunds.values_list("order__ref", "amount_minor")) == sorted((ref, 3000) for ref in refs)
    assert stripe.times_paid() == dict.fromkeys(promised, 1)
    for kind in (Kind.CASE, Kind.FINDING):
        remembered = {answer.get("finding", answer)["id"] for ref in refs for answer in clients.answers[kind, ref]}
        stored = Version.objects.filter(tenant=shop.tenant, kind=kind).values_list("memory_id", flat=True)
        assert sorted(map(str, stored)) == sorted(remembered)
        assert len(remembered) == len(refs)
    assert "BREACH" not in shop.command("verify")
    assert shop.command("replay", "--all") == f"{len(claims)} of {len(claims)} decisions replayed exactly.\n"
