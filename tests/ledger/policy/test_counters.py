"""The counter behind the agents' and the shop's daily limits."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.effects.settle import complete_effect
from ledger.models import DailyCounter, Decision
from ledger.payouts import settle
from ledger.rules.facts import StaffAnswer
from recall_site.db.transactions import row_locked
from tests.harness.races import race
from tests.harness.shop import verdict
from tests.ledger.effects.test_actions import expire

OVER = ("needs_review", "over_limit")
LIMITS = {"shop_daily": "100.00", "agent_daily": "80.00"}

pytestmark = pytest.mark.usefixtures("still_clock")


def give(shop, amount, **more):
    """On an order of its own."""
    ref = f"D{Decision.objects.filter(tenant=shop.tenant).count()}-{amount}"
    shop.put_order(ref, total="90.00")
    return shop.claim(order=ref, amount=amount, **more)


def seen(answer):
    """What the claim was told of the shop's day, and of its agent's."""
    totals = Decision.objects.get(pk=answer["id"]).facts.totals
    return totals.shop_daily, totals.agent_daily


@contextmanager
def meanwhile(work, *, before):
    """Commits `work` on another connection, just before this one first sends a statement that contains `before`."""
    waiting = [work]

    def elsewhere():
        try:
            waiting.pop()()
        finally:
            connection.close()

    def interrupt(execute, sql, *arguments):
        if waiting and before in sql:
            with ThreadPoolExecutor(1) as pool:
                pool.submit(elsewhere).result()
        return execute(sql, *arguments)

    with connection.execute_wrapper(interrupt):
        yield
    assert not waiting


def test_only_the_days_first_claim_adds_up_its_refunds(shop):
    shop.set_policy(**LIMITS)
    give(shop, "10.00")
    give(shop, "20.00", via=shop.whatsapp)

    with CaptureQueriesContext(connection) as queries:
        answer = shop.claim("mug")

    assert seen(answer) == (3000, 1000)
    assert not [one for one in queries if "SUM(" in one["sql"]]


def test_each_day_has_its_own_total_even_if_the_clock_goes_back(shop, still_clock):
    shop.set_policy(**LIMITS)
    give(shop, "70.00")
    assert verdict(give(shop, "11.00")) == OVER

    still_clock.shift(timedelta(hours=15))
    assert seen(give(shop, "60.00")) == (0, 0)
    still_clock.shift(timedelta(seconds=-1))
    assert seen(give(shop, "5.00")) == (7000, 7000)
    still_clock.shift(timedelta(seconds=1))
    assert seen(give(shop, "1.00")) == (6000, 6000)
    assert shop.breaches() == []


def test_a_limit_counts_what_was_given_earlier_that_day_under_no_limit(shop):
    give(shop, "10.00")
    assert not DailyCounter.objects.filter(tenant=shop.tenant).exists()
    shop.set_policy(**LIMITS)
    assert seen(give(shop, "20.00")) == (1000, 1000)

    shop.set_policy()
    give(shop, "40.00")
    assert shop.breaches() == []
    shop.set_policy(**LIMITS)

    assert verdict(give(shop, "10.01")) == OVER
    assert give(shop, "10.00")["outcome"] == "approved"


def test_staffs_approval_counts_for_the_agent_that_asked_until_its_payout_fails(shop):
    shop.set_policy(**LIMITS)
    first, waiting = give(shop, "50.00"), give(shop, "60.00")
    shop.answer(waiting)
    assert seen(give(shop, "1.00", via=shop.whatsapp)) == (11000, 0)

    shop.decide_payout(first, "cancel")

    assert seen(give(shop, "2.00")) == (6000, 6000)
    assert shop.breaches() == []


def test_a_replacement_counts_until_it_fails_and_a_return_never(acting):
    acting.allow(limits={"automatic": "100.00", **LIMITS})
    acting.complete(acting.act("return", "mug"))
    replacement = acting.act("replace", "teapot")
    assert seen(give(acting, "1.00")) == (3000, 3000)

    acting.fail(replacement)

    assert seen(give(acting, "2.00")) == (100, 100)
    assert acting.breaches() == []


def test_what_shadow_mode_would_have_given_counts_only_while_it_is_on(shop):
    shop.set_policy(**LIMITS)
    give(shop, "10.00")
    shop.command("control", "--shadow", "on")
    give(shop, "20.00")
    assert seen(give(shop, "1.00")) == (3000, 3000)

    shop.command("control", "--shadow", "off")

    assert seen(give(shop, "2.00")) == (1000, 1000)


def test_verify_finds_a_counter_that_is_wrong(shop):
    shop.set_policy(**LIMITS)
    give(shop, "10.00")
    counters = DailyCounter.objects.filter(tenant=shop.tenant)
    counters.update(given_minor={})

    (breach,) = shop.breaches()

    assert "counter of GBP" in breach
    counters.delete()
    assert seen(give(shop, "1.00")) == (1000, 1000)


def test_claims_that_share_a_counter_wait_their_turn_and_none_runs_twice(shop):
    shop.set_policy(**LIMITS)
    give(shop, "20.00")
    for number in range(8):
        shop.put_order(f"Q{number}", total="10.00")

    raced = race(*(partial(shop.claim, order=f"Q{number}", amount="10.00") for number in range(8)))

    assert raced.sqlstates == []
    assert sorted(shop.refunds()) == [1000] * 6 + [2000]


@pytest.mark.only("postgresql")
def test_a_payout_that_fails_while_the_day_is_being_counted_is_not_counted(shop):
    refund = shop.refund(give(shop, "70.00"))
    shop.set_policy(**LIMITS)
    fail = row_locked(lambda: settle.fail(settle.lock(refund.id), "The card has expired."))

    with meanwhile(fail, before='INSERT INTO "ledger_decision"'):
        answer = shop.claim("teapot")

    assert (answer["outcome"], seen(answer)) == ("approved", (0, 0))
    assert shop.breaches() == []


@pytest.mark.only("postgresql")
def test_a_claim_that_began_before_the_limit_was_set_is_not_missed(shop):
    def limit_and_claim():
        shop.set_policy(**LIMITS)
        give(shop, "70.00")

    with meanwhile(limit_and_claim, before='INSERT INTO "ledger_decision"'):
        answer = shop.claim("teapot")

    assert (verdict(answer), shop.refunds()) == (OVER, [7000])
    assert shop.breaches() == []


@pytest.mark.only("postgresql")
@pytest.mark.parametrize("recount", ["late parcel", "rejection"])
def test_a_count_outside_serializable_does_not_lose_a_claim_that_began_before_the_limit(acting, recount):
    returned, waiting = acting.act("return", "mug"), give(acting, "5.00", customer_verified=False)
    expire(acting, returned)
    acting.put_order("7", total="90.00")

    def limit_and_count():
        acting.allow(limits={"automatic": "100.00", **LIMITS})
        if recount == "late parcel":
            complete_effect(effect_id=returned["id"], actor="warehouse")
        else:
            row_locked(acting.answer)(waiting, StaffAnswer.REJECT)

    with meanwhile(limit_and_count, before='INSERT INTO "ledger_decision"'):
        acting.claim(order="7", amount="70.00")

    assert (verdict(give(acting, "11.00")), acting.refunds()) == (OVER, [7000])
    assert acting.breaches() == []
