import asyncio
import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from recall_client import (
    Action,
    AsyncClient,
    ClaimedLine,
    Client,
    Customer,
    Evidence,
    ExternalRefund,
    Forbidden,
    Invalid,
    NotAuthenticated,
    NotFound,
    OrderLine,
    Payment,
    UnexpectedAnswer,
)
from tests.harness.processes import ROOT
from tests.harness.shop import ANN, BROKEN_MIRROR, Api

pytestmark = pytest.mark.sqlite


def put_order(client, ref, total="5.00", **more):
    return client.put_order(ref, customer=Customer(email=ANN), currency="GBP", total=total, **more)


def test_from_a_sync_through_a_precedent_to_a_replay(shop, owner, agent):
    shop.set_policy("10.00", with_precedent="150.00", shop_daily="500.00")
    placed = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
    lines = [OrderLine("m", 1, Decimal("8E+1"), name="Mirror", sku="M1")]
    order = put_order(owner, "2002", "85", shipping="5", lines=lines, placed_at=placed, payment=Payment("cash"))
    assert (order.placed_at, order.lines[0].paid) == (placed, Decimal("80.00"))
    good = {"resolution": "Refunded it", "outcome": "success", "verified": True, "source": "helpdesk"}
    owner.put_case("c1", problem=BROKEN_MIRROR, action=Action("90.00", "GBP"), **good)

    found = agent.recall(BROKEN_MIRROR, customer=ANN, kinds=("case",))
    assert (found.results[0].admission, found.recommendation.action.amount) == ("RELY", Decimal("90.00"))
    assert agent.trace(found.trace).query == BROKEN_MIRROR

    decision = agent.refund(
        "2002", customer=ANN, customer_verified=True, lines=[ClaimedLine("m", 1)], trace=found.trace
    )
    assert (decision.reason, repr(decision.amount)) == ("precedent", "Decimal('80.00')")
    assert agent.decision(str(decision.id)) == decision
    assert agent.order("2002").refunds == [decision.refund]

    replay = agent.replay(decision.id)
    assert (replay.exact, replay.then.memory[0].ref, replay.now.reason) == (True, "c1", "already_refunded")
    assert replay.now.order.earlier_claims[0].decision == decision.id


def test_a_refusal_is_a_result(owner, agent):
    put_order(owner, "7", external_refunds=[ExternalRefund("r1", "5.00")])
    for order, reason in (("7", "already_refunded"), ("nothing", "order_not_found")):
        decision = agent.refund(order, customer=ANN, customer_verified=True, amount=Decimal(1), currency="GBP")
        assert (decision.outcome, decision.reason, decision.refund) == ("declined", reason, None)
        assert agent.replay(decision.id).exact
    assert [one.reason for one in agent.decisions(order="7", outcome="declined")] == ["already_refunded"]


def test_a_conversation_ends_in_a_refund(shop, agent):
    ann = {"customer": ANN, "customer_verified": True, "conversation": "chat/7"}
    asked = agent.turn("The teapot from order 1001 arrived broken", message_id="m1", **ann)
    agreed = agent.turn(asked.options[0].value, message_id="m2", **ann)

    assert (asked.awaiting, asked.silent, agreed.awaiting) == ("confirmation", False, None)
    assert (asked.decision, agreed.decision.amount, shop.refunds()) == (None, Decimal("30.00"), [3000])
    conversation = agent.conversation(agreed.conversation_id)
    assert (conversation.ref, conversation.messages[-1].decision) == ("chat/7", agreed.decision.id)


def test_findings_and_their_history(owner):
    for town in ("Leeds", "York", "Hull"):
        labels = {"tags": ["depots"], "evidence": [Evidence("link", "https://shop.example/")], "confidence": 0.9}
        last = owner.remember(f"The depot is in {town}", subject="depot", attribute="town", value=town, **labels)

    assert (last.operation, last.finding.evidence) == ("SUPERSEDE", labels["evidence"])
    assert [one.value for one in owner.findings(subject="depot")] == ["Hull"]
    assert [one.value for one in owner.history(last.finding.id, page_size=1)] == ["Leeds", "York", "Hull"]
    assert list(owner.findings(known_at=datetime.now(UTC) - timedelta(days=1))) == []
    assert (owner.retire_finding(last.finding.id).finding.status, list(owner.findings())) == ("superseded", [])


@pytest.mark.parametrize("ref", ["#77", "2026/01#3", "a/../b", "50%25 off?x=1&y", "注文 1+1"])
def test_a_ref_is_only_ever_a_ref(owner, ref):
    put_order(owner, ref)
    owner.put_case(ref, problem=BROKEN_MIRROR)
    assert (owner.order(ref).ref, owner.case(ref).ref, [one.ref for one in owner.cases()]) == (ref, ref, [ref])


def test_pages_are_fetched_as_needed_and_only_from_the_given_server(owner, proxy):
    for ref in "abcd":
        put_order(owner, ref)
    proxy.seen.clear()
    # The server's links name its own port, so a client that followed them would go round the proxy.
    orders = owner.orders(customer=ANN, page_size=2)
    assert (next(orders).ref, len(proxy.seen)) == ("d", 1)
    assert ([one.ref for one in orders], len(proxy.seen)) == (["c", "b", "a", "1001"], 3)


def test_a_link_that_goes_nowhere_ends_the_list(owner, proxy):
    proxy.turn_away(200, {"results": [], "next": f"{proxy.url}/?after=1"}, count=2)
    with pytest.raises(UnexpectedAnswer, match="next page"):
        list(owner.orders())


def test_new_fields_reasons_and_statuses_are_tolerated(shop, agent, proxy):
    stored = shop.claim("mug")
    proxy.turn_away(200, stored | {"reason": "new", "more": [1], "refund": stored["refund"] | {"status": "posted"}})
    decision = agent.decision(stored["id"])
    assert (decision.reason, decision.refund.status) == ("new", "posted")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda client: put_order(client, "7", total=0.1 + 0.2), "total must be a Decimal"),
        (lambda client: put_order(client, "7", total=1200), "not int"),
        (lambda client: put_order(client, "7", lines=[OrderLine("a", 1, 5.0)]), "unit_price must be a Decimal"),
        (lambda client: client.refund("7", customer=ANN, lines=[ClaimedLine("a", 1, 5.0)]), "not float"),
        (lambda client: put_order(client, "7", placed_at=datetime.fromisoformat("2026-01-01")), "time zone"),
        (lambda client: client.order(".."), "A ref cannot"),
        (lambda client: client.order(""), "A ref cannot"),
        (lambda client: client.decision("x/replay"), "UUID"),
        (lambda client: client.orders(customer=""), "customer is blank"),
        (lambda client: Client("localhost:8000", "key"), "url must"),
        (lambda client: client.order(1001), "must be a string, not int"),
        (lambda client: Client("http://127.0.0.1:port", "key"), "url must"),
        (lambda client: Client("http://127.0.0.1", None), "key must"),
        (lambda client: Client("http://127.0.0.1", "key", timeout_seconds=None), "timeout_seconds must"),
        (lambda client: Client("http://127.0.0.1", "key", retries=3), "retries must"),
        (lambda client: Client("http://127.0.0.1", "two\nlines"), "key must"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(owner, proxy, call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call(owner)
    assert proxy.seen == []


def test_errors_are_typed_and_not_retried(connect, owner, agent, waits):
    for call, kind, code in (
        (lambda: connect(Api("wrong")).order("1001"), NotAuthenticated, "authentication_failed"),
        (lambda: put_order(agent, "7"), Forbidden, "forbidden"),
        (lambda: agent.order("7"), NotFound, "not_found"),
        (lambda: put_order(owner, "7", total="5.001"), Invalid, "invalid"),
    ):
        with pytest.raises(kind) as raised:
            call()
        assert (raised.value.code, raised.value.detail) == (code, str(raised.value))
    assert (list(raised.value.errors), waits) == (["total"], [])


def test_space_around_the_address_is_ignored(connect, shop, proxy):
    assert connect(shop.email, f" {proxy.url}/\n").order("1001").ref == "1001"


def test_a_wrong_address_does_not_pass_for_a_missing_order(connect, shop, proxy):
    with pytest.raises(UnexpectedAnswer, match="check url"):
        connect(shop.email, f"{proxy.url}/recall").order("1001")


def test_an_async_client_refuses_a_second_event_loop_before_it_sends_anything(shop, proxy):
    client = AsyncClient(proxy.url, shop.email.key)
    with asyncio.Runner() as first:
        first.run(client.order("1001"))
        with pytest.raises(RuntimeError, match="one event loop"):
            asyncio.run(client.order("1001"))
        first.run(client.close())
    assert len(proxy.seen) == 1


def test_a_netrc_entry_does_not_replace_the_key(agent, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password dummy")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert agent.order("1001").total == 71


def test_a_copy_of_the_folder_works_without_the_server_s_code(shop, server, tmp_path):
    shutil.copytree(ROOT / "recall_client", tmp_path / "copied")
    program = "import copied, json, sys; copied.Client(*sys.argv[1:]).order('1001'); print(json.dumps([*sys.modules]))"
    command = [sys.executable, "-c", program, f"{server.url}/api/v1/", shop.email.key]
    loaded = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert not {
        "django",
        "httpx2",
        "recall_client",
        "recall_site",
        "ledger",
        "memory",
        "support",
        "research",
        "operations",
    } & set(loaded)
