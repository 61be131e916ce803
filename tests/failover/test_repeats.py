"""A commit that was waiting for the standby when the primary crashed is visible after the restart, on one disk only."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection

from ledger.models import Order
from tests.harness.loopback import wait_until
from tests.harness.shop import ok

pytestmark = pytest.mark.only("postgresql")


def attempt(send):
    try:
        return send()
    finally:
        connection.close()


def test_a_repeat_is_not_acknowledged_until_the_standby_has_the_first_try(pair, new_shop):
    # A shop each, so that no write queues behind another's lock.
    shops = [new_shop() for _ in range(5)]
    for shop in shops:
        shop.set_policy()
        shop.put_order()
    shops[2].put_case("earlier")  # Loads the model, which a second request waits for only briefly.
    writes = {
        "claim": partial(shops[0].try_claim, "mug", idempotency_key="once"),
        "order": partial(shops[1].try_order, "1002"),
        "case": shops[2].try_case,
        "finding": partial(shops[3].try_finding, "The depot is in Leeds"),
        "turn": partial(shops[4].try_say, "Hello", message_id="once"),
    }

    def send_all():
        sent = {name: threads.submit(attempt, send) for name, send in writes.items()}
        waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        wait_until(lambda: len(pair.primary.query(waiting)) + sum(one.done() for one in sent.values()) == len(sent))
        assert {name: one.result().content for name, one in sent.items() if one.done()} == {}
        return sent

    with ThreadPoolExecutor(len(writes)) as threads:
        try:
            pair.standby.crash()
            first_tries = send_all()
            pair.primary.crash()
            assert all(one.exception() for one in first_tries.values())
            pair.primary.start()
            connection.close()
            assert shops[0].refunds() == [1200]

            repeats = send_all()
            pair.standby.start()
            answers = {name: ok(one.result(60)) for name, one in repeats.items()}
        finally:
            pair.primary.crash()
    pair.standby.promote()
    connection.close()

    assert (answers["case"]["operation"], answers["finding"]["operation"]) == ("NOOP", "NOOP")
    assert str(shops[0].refund(answers["claim"]).id) == answers["claim"]["refund"]["id"]
    assert Order.objects.filter(tenant=shops[1].tenant, ref="1002").exists()
    assert ok(shops[2].owner.get("cases/c1"))["id"] == answers["case"]["id"]
    assert shops[3].live() == ["The depot is in Leeds"]
    assert [one["text"] for one in shops[4].conversation(answers["turn"])["messages"]] == [
        "Hello",
        answers["turn"]["reply"],
    ]
