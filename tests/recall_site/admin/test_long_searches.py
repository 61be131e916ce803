"""Searching a list that is longer than a search reads at once."""

import html
import re
from datetime import timedelta

import pytest

from ledger.models import Decision, Refund
from recall_site.console import search

NEWEST_ONLY, EXACT_ONLY = "Only the newest", "Only exact matches"
NAMES = ("oldest", "middle", "recent", "latest")


@pytest.fixture(autouse=True)
def two_are_searched(monkeypatch):
    monkeypatch.setattr(search, "NEWEST_SEARCHED", 2)


@pytest.fixture
def client(shop, clock):
    """Four customers, each with an order, a refund, a review, a handed-over conversation and a case."""
    for name in NAMES:
        order, customer = f"{name}-7", f"{name}@shopper.example"
        shop.put_order(order, customer={"email": customer}, payment={"provider": "stripe", "id": f"pi_{name}"})
        for _ in range(2):
            shop.claim("mug", order=order, customer=customer)
        shop.say("I want to speak to a human", customer=customer)
        shop.put_case(f"case-{name}", text=f"The {name} parcel was crushed")
        clock.shift(timedelta(seconds=1))
    return shop.admin("viewer")


def listed(page):
    return list(page.context["cl"].result_list)


def follow_the_offer(client, page):
    (link,) = re.findall(r'<a href="([^"]+)">Search all', page.text)
    return client.get(page.request["PATH_INFO"] + html.unescape(link))


def test_every_list_says_that_it_left_older_rows_out_and_finds_them_in_one_click(client):
    ledger = (f"ledger/{name}" for name in ("order", "decision", "refund", "payout", "review"))
    for path in (*ledger, "recall_site/customer", "support/conversation", "support/handover", "memory/case"):
        recent, old = (client.get(f"/admin/{path}/", {"q": phrase}) for phrase in ("atest", "ldest"))
        assert listed(recent), path
        assert (listed(old), NEWEST_ONLY in old.text, NEWEST_ONLY in recent.text) == ([], True, True), path

        everywhere = follow_the_offer(client, old)
        assert len(listed(everywhere)) == len(listed(recent)), path
        assert NEWEST_ONLY not in everywhere.text
        assert "everywhere" not in everywhere.text.partition('role="search"')[2].partition("</form>")[0]


def test_what_an_index_finds_is_found_however_old(client, shop):
    refund = Refund.objects.get(tenant=shop.tenant, order__ref="oldest-7")
    searches = {
        "ledger/order": ("#OLDEST-7", "oldest@shopper.example", "pi_oldest", refund.order_id),
        "ledger/decision": (refund.decision_id,),
        "ledger/refund": ("oldest-7", refund.id, refund.decision_id),
        "recall_site/customer": ("Oldest@shopper.example",),
        "support/conversation": ("oldest@shopper.example",),
        "support/handover": ("oldest@shopper.example",),
        "memory/case": ("case-oldest",),
    }
    for path, phrases in searches.items():
        for phrase in phrases:
            assert len(listed(client.get(f"/admin/{path}/", {"q": phrase}))) == 1, (path, phrase)


def test_an_index_finds_nothing_of_another_shop(client, shop, new_shop):
    decision, stranger = Decision.objects.filter(tenant=shop.tenant).first(), new_shop().admin("viewer")
    for path, phrase in (
        ("ledger/order", "pi_oldest"),
        ("ledger/decision", decision.id),
        ("memory/case", "case-oldest"),
    ):
        assert listed(stranger.get(f"/admin/{path}/", {"q": phrase})) == []


def test_a_whole_number_offers_the_orders_that_only_contain_it(shop):
    shop.put_order("10015")
    client = shop.admin("viewer")
    exact = client.get("/admin/ledger/order/", {"q": "1001"})

    assert ([order.ref for order in listed(exact)], EXACT_ONLY in exact.text) == (["1001"], True)
    assert [order.ref for order in listed(follow_the_offer(client, exact))] == ["10015", "1001"]


def test_the_newest_are_those_that_the_filters_leave(client):
    page = client.get("/admin/ledger/decision/", {"q": "shopper", "outcome__exact": "approved"})
    assert [one.order_ref for one in listed(page)] == ["latest-7", "recent-7"]
    assert [one.order_ref for one in listed(follow_the_offer(client, page))] == [f"{one}-7" for one in NAMES[::-1]]


def test_a_list_that_was_searched_whole_says_nothing(client, monkeypatch):
    monkeypatch.setattr(search, "NEWEST_SEARCHED", len(NAMES))
    page = client.get("/admin/ledger/refund/", {"q": "ldest"})
    assert (len(listed(page)), "Search all" in page.text) == (1, False)


def test_more_matches_than_are_fetched_by_id_are_all_listed(client, monkeypatch):
    monkeypatch.setattr(search, "MAX_IDS", 1)
    for path in ("ledger/order", "ledger/refund", "support/conversation"):
        page = client.get(f"/admin/{path}/", {"q": "shopper"})
        assert (len(listed(page)), len(listed(follow_the_offer(client, page)))) == (2, 4), path


def test_no_download_or_total_is_of_only_the_newest(client):
    query = {"q": "shopper", "days": "7"}
    page = client.get("/admin/ledger/refund/", query)

    assert "totals" not in page.context
    assert [one.amount_minor for one in follow_the_offer(client, page).context["totals"]] == [4800]
    assert client.get("/admin/ledger/refund/download/", query).getvalue().decode().count("-7,") == len(NAMES)
