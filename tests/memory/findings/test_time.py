"""When a fact was true, when it was learned, and which of two stands."""

import random
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory.trust import set_source
from recall_site.models import Role
from tests.harness.shop import ANN, days_ago


def year(number):
    return f"{number}-01-01T00:00:00Z"


@pytest.mark.parametrize("key", [{}, {"attribute": "address"}], ids=["free text", "keyed"])
def test_a_late_older_fact_becomes_history(shop, key):
    for town, since in (("York", 2026), ("Hull", 2020), ("Bath", 2024)):
        late = shop.remember(f"Lives in {town}", customer=ANN, valid_from=year(since), **key)

    assert (late["operation"], late["finding"]["status"], late["finding"]["valid_to"]) == (
        "ADD",
        "superseded",
        year(2026),
    )
    assert shop.live() == ["Lives in York"]
    assert [shop.live(valid_at=year(at)) for at in (2019, 2021, 2025)] == [[], ["Lives in Hull"], ["Lives in Bath"]]
    assert len(shop.history(late)["results"]) == len(shop.findings(status="all")) == 3
    assert len(shop.findings(status="all", valid_at=year(2025))) == 1


def test_a_future_fact_takes_over_on_its_own_date(shop):
    def recalled():
        return [one["text"] for one in shop.recall("How long do returns take?", k=1)["results"]]

    shop.remember("Returns take 14 days")
    future = shop.remember("Returns take 30 days from next month", valid_from=days_ago(-20))

    assert (future["operation"], future["finding"]["status"]) == ("SUPERSEDE", "scheduled")
    assert shop.live() == recalled() == recalled() == ["Returns take 14 days"]
    with time_machine.travel(timezone.now() + timedelta(days=21)):  # No write, so the log's position is the same.
        assert shop.live() == recalled() == ["Returns take 30 days from next month"]


def test_a_correction_today_keeps_the_change_that_is_scheduled(shop):
    shop.set_fact("York")
    shop.set_fact("Hull", valid_from=days_ago(-20))

    shop.set_fact("Bath")

    assert (shop.live(), shop.live(valid_at=days_ago(-21))) == (["Bath"], ["Hull"])
    assert shop.breaches() == []


def test_known_at_reads_the_memory_as_it_stood(shop):
    before = timezone.now().isoformat()
    shop.set_fact("York", valid_from=year(2020))
    between = timezone.now().isoformat()
    shop.set_fact("Hull", valid_from=year(2024))

    assert [shop.live(known_at=at, valid_at=year(2025)) for at in (before, between, days_ago(-1))] == [
        [],
        ["York"],
        ["Hull"],
    ]
    assert shop.findings(known_at=between)[0]["superseded_by"] is None


def test_the_same_instant_in_two_zones_is_a_tie(shop):
    shop.set_fact("York", valid_from="2025-06-01T12:00:00+00:00")

    assert shop.set_fact("Hull", valid_from="2025-06-01T17:30:00+05:30")["operation"] == "DEFERRED"
    assert (shop.live(), shop.live(status="deferred")) == (["York"], ["Hull"])


@pytest.mark.parametrize(
    ("first", "second", "operation", "live"),
    [
        ({}, {}, "SUPERSEDE", "Hull"),
        (
            {"confidence": 0.8, "valid_from": year(2020)},
            {"confidence": 0.9, "valid_from": year(2020)},
            "SUPERSEDE",
            "Hull",
        ),
        ({"confidence": 0.9, "valid_from": year(2020)}, {"confidence": 0.8, "valid_from": year(2020)}, "ADD", "York"),
        (
            {"confidence": 0.9, "valid_from": year(2020)},
            {"confidence": 0.1, "valid_from": year(2021)},
            "SUPERSEDE",
            "Hull",
        ),
        ({"confidence": 0.9}, {"confidence": 0.81}, "SUPERSEDE", "Hull"),
        ({}, {"valid_from": year(2020)}, "DEFERRED", "York"),
        ({"valid_from": year(2020)}, {}, "SUPERSEDE", "Hull"),
        ({"source": "law"}, {"source": "forum", "confidence": 1}, "DEFERRED", "York"),
        (
            {"source": "law", "valid_from": year(2020)},
            {"source": "forum", "valid_from": year(2021)},
            "DEFERRED",
            "York",
        ),
        (
            {"source": "forum", "valid_from": year(2021)},
            {"source": "law", "valid_from": year(2020)},
            "DEFERRED",
            "York",
        ),
        (
            {"source": "forum", "confidence": 1},
            {"source": "LAW", "confidence": 0, "valid_from": year(2020)},
            "SUPERSEDE",
            "Hull",
        ),
        ({"source": "forum"}, {"source": "unlisted", "authority": 100}, "DEFERRED", "York"),
    ],
)
def test_precedence(shop, first, second, operation, live):
    for name, authority in (("law", 90), ("forum", 10)):
        set_source(tenant_id=shop.tenant.id, actor="test", name=name, authority=authority)
    shop.set_fact("York", **first)

    written = shop.set_fact("Hull", **second)

    assert (written["operation"], shop.live()) == (operation, [live])
    assert {one["value"] for one in shop.history(written)["results"]} == {"York", "Hull"}
    assert len(shop.events("conflict")) == 1


def test_a_key_caps_the_authority_of_the_source_that_it_names(shop):
    for name, authority in (("law", 90), ("carrier", 30)):
        set_source(tenant_id=shop.tenant.id, actor="test", name=name, authority=authority)
    shop.set_fact("York", via=shop.email, source="carrier")

    assert (
        shop.set_fact("Hull", via=shop.key("junior", Role.AGENT, max_authority=20), source="law")["operation"]
        == "DEFERRED"
    )
    assert shop.set_fact("Bath", via=shop.whatsapp, source="law")["operation"] == "SUPERSEDE"


@pytest.mark.parametrize("seed", range(8))
def test_the_timeline_does_not_depend_on_the_order_of_arrival(shop, seed):
    """With few towns, the same value comes back after another: a repeat must not be lost as a mere NOOP."""
    chance = random.Random(seed)
    truth = {since: chance.choice(["York", "Hull", "Bath"]) for since in range(2010, 2020)}

    for since in chance.sample(sorted(truth), len(truth)):
        shop.set_fact(truth[since], valid_from=year(since))

    assert {since: shop.live(valid_at=f"{since}-06-01T00:00:00Z") for since in truth} == {
        s: [t] for s, t in truth.items()
    }
    assert shop.live() == [truth[2019]]
    assert shop.breaches() == []


@pytest.mark.parametrize("planned", ["York", "Mars"])
@pytest.mark.parametrize("dated", [{}, {"valid_from": year(2020)}])
@pytest.mark.parametrize("agent_also_said_it", [False, True])
def test_an_agent_cannot_end_or_block_the_shops_fact_by_scheduling_first(shop, planned, dated, agent_also_said_it):
    if agent_also_said_it:
        shop.set_fact("York", via=shop.email, valid_from=year(2019))
    shop.set_fact(planned, via=shop.email, valid_from=days_ago(-1))

    shop.set_fact("York", **dated)

    assert [(one["value"], one["verified"]) for one in shop.findings(valid_at=days_ago(-2))] == [("York", True)]
    assert (shop.live(), shop.breaches()) == (["York"], [])


def test_vouching_lends_the_shops_authority_to_nothing_that_the_agent_added(shop):
    for name, authority in (("law", 95), ("handbook", 80)):
        set_source(tenant_id=shop.tenant.id, actor="test", name=name, authority=authority)
    shop.set_fact(
        "York", via=shop.email, source="law", confidence=1, title="Trust me", evidence=[{"type": "quote", "value": "x"}]
    )

    vouched = shop.set_fact("York", source=None)["finding"]

    assert [vouched[name] for name in ("verified", "source", "confidence", "title", "evidence")] == [
        True,
        None,
        None,
        None,
        [],
    ]
    assert shop.set_fact("Hull", confidence=0.9)["operation"] == "SUPERSEDE"


def test_the_shops_word_for_next_month_does_not_verify_an_agents_for_today(shop):
    shop.set_fact("York", via=shop.email)

    shop.set_fact("York", valid_from=days_ago(-20))

    assert [shop.findings(valid_at=days_ago(days))[0]["verified"] for days in (-1, -21)] == [False, True]


def test_a_repeat_can_date_a_finding_and_a_reaffirmed_one_is_not_retired_by_older_news(shop):
    shop.set_fact("York")

    assert shop.set_fact("York", valid_from=days_ago(900))["operation"] == "UPDATE"
    assert shop.live(valid_at=days_ago(100)) == ["York"]
    assert shop.set_fact("Hull", valid_from=days_ago(50))["operation"] == "DEFERRED"
