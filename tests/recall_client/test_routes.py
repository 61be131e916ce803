"""The client against the OpenAPI schema, and the routes that the other files do not call."""

import asyncio
import inspect
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

import pytest
from django.test import Client as DjangoClient

from recall_client import (
    Action,
    AsyncClient,
    BatchedCase,
    BatchedFinding,
    ClaimedLine,
    Client,
    Invalid,
    NotFound,
    Unanswered,
    results,
)
from recall_client.routes import Claiming, Routes
from research.runs.service import conduct_alone
from support.artefacts.store import keep_transcript
from tests.harness.library import RETURNS, Library, returns_in
from tests.harness.loopback import Loopback
from tests.harness.shop import ANN, ok

pytestmark = pytest.mark.sqlite

SAMPLE = str(UUID(int=1))  # It passes for an id, a ref, an amount or any text.


@pytest.fixture(scope="module")
def schema(database):
    return ok(DjangoClient().get("/api/schema", headers={"Accept": "application/json"}))


class Recorder(Loopback):
    """The names of the fields that each route has been sent."""

    def __init__(self):
        super().__init__()
        self.fields = {}

    def answer(self, method, path, headers, body):
        address = urlsplit(path)
        route = (method, address.path.replace(SAMPLE, "{}"))
        self.fields.setdefault(route, set()).update(parse_qs(address.query), json.loads(body or "{}"))
        return 404, {"code": "not_found", "detail": "There is none."}


def fields_of(schema, operation):
    # The client follows `after` by itself.
    names = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"} - {"after"}
    for content in operation.get("requestBody", {}).get("content", {}).values():
        names |= schema["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]["properties"].keys()
    return names


def test_the_methods_reach_every_route_with_every_field_and_no_other(schema):
    with Recorder() as recorder, Client(recorder.url, "key") as client:
        for name in (name for name in vars(Routes) if not name.startswith("_")):
            names = set(inspect.signature(method := getattr(client, name)).parameters)
            names = (names - {"claim"}) | Claiming.__annotations__.keys() if "claim" in names else names
            with suppress(NotFound):
                answer = method(**{name: {} if name == "options" else SAMPLE for name in names})
                assert isinstance(answer, Iterator)
                next(answer)

    assert recorder.fields == {
        (method.upper(), re.sub(r"{\w+}", "{}", path)): fields_of(schema, operation)
        for path, operations in schema["paths"].items()
        for method, operation in operations.items()
    }


@pytest.mark.parametrize("write", [BatchedCase, BatchedFinding])
def test_a_batched_write_has_the_schema_s_fields(schema, write):
    assert set(write.__struct_fields__) == set(schema["components"]["schemas"][write.__name__]["properties"])


def test_a_batch_is_answered_write_by_write_or_not_stored_at_all(owner):
    case = BatchedCase(ref="c1", problem="The lid is cracked", action=Action(Decimal(4), "GBP"))
    finding = BatchedFinding(text="The depot is in Leeds", links=["c1"])
    with pytest.raises(Invalid, match="text"):
        owner.batch([case, BatchedFinding(text="")])
    assert list(owner.cases()) == []

    first, second = owner.batch([case, finding]).results
    assert (type(first), type(second)) == (results.CaseWritten, results.FindingWritten)
    assert (first.action.amount, second.finding.links) == (4, [first.id])


def test_only_a_batch_of_cases_is_sent_again_after_a_lost_answer(owner, proxy):
    case = BatchedCase(ref="c1", problem="The lid is cracked")
    proxy.lose_answers(1)
    assert owner.batch([case]).results[0].operation == "NOOP"
    proxy.lose_answers(1)
    with pytest.raises(Unanswered, match="may have been stored"):
        owner.batch([case, BatchedFinding(text="The depot is in Leeds")])


def test_restatements_are_gathered_from_every_page_of_a_history(owner):
    for town in ("Leeds", "York"):
        for source in ("handbook", f"{town} office"):
            last = owner.remember(f"It is in {town}", subject="depot", attribute="town", value=town, source=source)

    assert [one.source for one in owner.restatements(last.finding.id, page_size=1)] == ["Leeds office", "York office"]


def test_conflicts_events_and_controls(shop, owner):
    shop.set_policy(shop_daily="500.00")
    shop.claim("mug")
    held, rival = shop.set_fact("York"), shop.set_fact("Hull", via=shop.email)

    (conflict,) = owner.conflicts(status="open")
    assert (str(conflict.incoming), conflict.rivals) == (rival["finding"]["id"], [UUID(held["finding"]["id"])])
    assert [one.kind for one in owner.events(kind="conflict")] == ["conflict"]
    controls = owner.controls()
    assert (controls.paused, [(one.used, one.allowed) for one in controls.budgets]) == (False, [(12, 500)])


def test_conversations_and_a_transcript(agent):
    turn = agent.turn("Where is my refund?", customer=ANN, customer_verified=True)
    keep_transcript(conversation_id=turn.conversation_id)

    listed = agent.conversations(customer=ANN, handed_over=turn.handed_over)
    assert [one.id for one in listed] == [turn.conversation_id]
    assert list(agent.conversations(customer=ANN, handed_over=not turn.handed_over)) == []
    assert b"Where is my refund?" in agent.artefact(turn.conversation_id)


def test_a_research_run(shop, owner, tmp_path):
    library = Library(shop, tmp_path / "sources")
    library.write("returns.md", returns_in(45))
    shop.command("register_sources", "help", library.path)
    started = owner.start_run(RETURNS, researchers=1)
    conduct_alone(started.id)

    run = owner.run(started.id)
    assert (started.answer, run.status, run.citations[0].text) == (None, "completed", returns_in(45))
    assert [(one.id, one.sources) for one in owner.runs()] == [(started.id, "help")]


def test_a_failing_check_is_a_result_but_a_proxy_s_503_is_retried(agent, proxy, waits):
    proxy.turn_away(503)
    assert (agent.health(check="database").status, len(waits)) == ("ok", 1)

    proxy.turn_away(503, {"status": "failing", "checks": {"worker": {"ok": False, "detail": "Late."}}})
    assert (agent.health().checks["worker"].ok, len(waits)) == (False, 1)


def test_one_async_client_carries_claims_at_the_same_time(shop, server):
    async def race():
        async with AsyncClient(server.url, shop.email.key) as client:
            claim = {"customer": ANN, "customer_verified": True, "lines": [ClaimedLine("teapot", 1)]}
            return await asyncio.gather(*(client.refund("1001", **claim) for _ in range(4)))

    outcomes = sorted(decision.outcome for decision in asyncio.run(race()))
    assert (outcomes, shop.refunds()) == (["approved", "declined", "declined", "declined"], [3000])
