"""Home in a shop with more uncounted decisions than one visit counts."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from ledger.models import Decision
from ledger.policy.budgets import budget_use
from recall_site.db.bases import new_id
from support.dashboard import figures, tallies
from support.dashboard.counts import Total
from tests.harness.staff import log_in
from tests.support.dashboard.test_home import home, words
from tests.support.dashboard.test_tallying import HIGH, assert_agrees_with_a_recount, figures_of, policy_of

COUNTING = "Still being counted"


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(tallies, "MAX_TAIL_DECISIONS", 0)
    monkeypatch.setattr(tallies, "DECISIONS_PER_STEP", 1)


@pytest.fixture
def behind(shop, morning):
    """Two refunds and four duplicates, which take three steps."""
    shop.set_policy(shop_daily=HIGH, agent_daily=HIGH, customer_daily=HIGH)
    shop.put_order("other")
    for order in ("1001", "other") * 3:
        shop.claim("teapot", order=order)
        morning.shift(timedelta(seconds=11))
    return shop


def test_visits_alone_finish_the_count_and_todays_money_is_right_meanwhile(behind):
    client = behind.admin("viewer")
    for _ in range(2):
        page = home(client)
        assert words(page).count(COUNTING) == 2
        assert (page.context["duplicates"], page.context["chart"].panels) == ([], [])
        assert page.context["refunded"] == [("GBP", Total(2, 6000))]
        assert page.context["uses"] == budget_use(behind.tenant.id, policy_of(behind))

    assert COUNTING not in words(home(client))
    assert_agrees_with_a_recount(behind)


def test_a_failed_payout_leaves_the_limits_while_the_rest_is_counted(behind, fail_payout):
    fail_payout(Decision.objects.filter(tenant=behind.tenant, outcome="approved").first().id)
    page = home(behind.admin("viewer"))

    assert COUNTING in words(page)
    assert [one.used_minor for one in page.context["uses"]] == [3000] * 3


def test_after_many_refunds_the_customers_limits_wait_and_say_so(behind, monkeypatch):
    monkeypatch.setattr(figures, "DECISIONS_PER_STEP", 1)
    page = home(behind.admin("viewer"))

    assert {one.limit: one.used_minor for one in page.context["uses"]} == {"shop_daily": 6000, "agent_daily": 6000}
    assert "use of their daily limit is still being counted" in words(page)


def test_the_worker_takes_every_step(behind, morning):
    morning.shift(timedelta(minutes=2))
    behind.work()
    assert not figures_of(behind).uncounted
    assert_agrees_with_a_recount(behind)


def test_a_late_commit_is_counted_afresh_without_a_wrong_figure_between(shop, morning):
    late = Decision.objects.get(pk=shop.claim("mug", order="none")["id"])
    late.id, late.key_digest, late._state.adding = new_id(), "late", True
    morning.shift(timedelta(seconds=11))
    tallies.catch_up(shop.tenant.id)
    late.save()

    assert figures_of(shop).uncounted
    assert sum(figures_of(shop).outcomes.values()) == 2


@pytest.mark.sqlite
def test_the_open_page_fills_itself_in(shop, page, monkeypatch):
    for _ in range(2):
        shop.claim("teapot")
    monkeypatch.setattr(figures, "has_long_tail", lambda *_: True)
    unfinished = [home(shop.admin()).text] * 2
    assert COUNTING in unfinished[0]

    def answer(route):
        route.fulfill(body=unfinished.pop(), content_type="text/html") if unfinished else route.fallback()

    log_in(page, shop)
    page.route("**/admin/", answer)
    page.goto("/admin/")

    expect(page.get_by_text("in 1 claim")).to_be_visible(timeout=60_000)
    expect(page.get_by_text(COUNTING)).to_have_count(0)
