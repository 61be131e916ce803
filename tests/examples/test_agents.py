"""Each real framework, against a running server, with a scripted model."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import pytest

from tests.harness.shop import ANN, BROKEN_MIRROR, ok

pytestmark = pytest.mark.postgres

BEN = "ben@example.com"
MUG = {"order": "1001", "lines": [{"ref": "mug", "quantity": 1}]}


@pytest.mark.parametrize("example", ["langgraph_agent.py", "openai_agent.py", "pydantic_ai_agent.py"])
def test_an_agent_serves_one_customer_and_pays_once_although_it_is_run_again(shop, run_agent, example):
    shop.set_policy("5.00", with_precedent="150.00", shop_daily="500.00")  # So only the memory lets a mug through.
    shop.put_case(action={"type": "refund", "amount": "20.00", "currency": "GBP"})
    shop.put_order("2002", customer={"email": BEN})
    case = {"problem": "A mug broke", "resolution": "Refunded it"}
    seen = {}

    def fails_after_claiming():
        seen["orders"] = yield "list_orders", {}
        seen["another's order"] = yield "get_order", {"ref": "2002"}
        seen["as another"] = yield "request_refund", MUG | {"order": "2002", "customer": BEN}
        seen["verifying"] = yield "request_refund", MUG | {"customer_verified": True}
        trace = json.loads((yield "recall", {"query": BROKEN_MIRROR}))["trace"]
        seen["first"] = yield "request_refund", MUG | {"trace": trace, "idempotency_key": "the model's own"}
        yield "remember_case", case | {"ref": "one"}

    def tries_again():
        trace = json.loads((yield "recall", {"query": BROKEN_MIRROR}))["trace"]
        seen["changed"] = yield "request_refund", MUG | {"trace": trace, "cause": "damaged"}
        seen["again"] = yield "request_refund", MUG | {"trace": trace, "note": "Reworded", "idempotency_key": "new"}
        yield "remember_case", case | {"ref": "two"}
        return json.loads(seen["again"])["customer_message"]

    failed, requests = run_agent(example, shop.email, fails_after_claiming())
    assert "A scripted failure" in failed.stderr
    done, _ = run_agent(example, shop.email, tries_again())
    assert done.returncode == 0, done.stderr
    assert "checks for updates" not in failed.stderr

    first, again = json.loads(seen["first"]), json.loads(seen["again"])
    assert (first["reason"], again["id"], done.stdout.strip()) == ("precedent", first["id"], first["customer_message"])
    assert shop.refunds() == [1200]  # The order has a second mug, which a new key would have claimed.
    assert "allows one `request_` call" in seen["changed"]
    assert [one["problem"] for one in ok(shop.owner.get(f"cases?customer={ANN}"))["results"]] == ["A mug broke"]

    assert [one["ref"] for one in json.loads(seen["orders"])["results"]] == ["1001"]
    refusals = [json.loads(seen[name])["code"] for name in ("another's order", "as another", "verifying")]
    assert refusals == ["not_found", "forbidden", "invalid"]
    offered = {name for tool in requests[0]["tools"] for name in tool["function"]["parameters"]["properties"]}
    assert offered & {"order", "customer", "customer_verified", "idempotency_key"} == {"order"}
    assert "the ledger decides" in requests[0]["messages"][0]["content"]


def test_a_wrong_key_is_named_as_the_cause(shop, run_agent):
    done, requests = run_agent("pydantic_ai_agent.py", SimpleNamespace(key="mistyped"), script=None)

    assert "Recall refused the request: This key is unknown or revoked." in done.stderr
    assert (done.returncode, requests) == (1, [])


def test_two_frameworks_that_race_for_one_teapot_refund_it_once(shop, run_agent):
    both_have_looked = Barrier(2, timeout=240)

    def script():
        order = json.loads((yield "get_order", {"ref": "1001"}))
        both_have_looked.wait()
        answer = json.loads((yield "request_refund", {"order": "1001", "lines": [{"ref": "teapot", "quantity": 1}]}))
        return f"{order['refunded']} {answer['outcome']} {answer['reason']}"

    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(run_agent, "langgraph_agent.py", shop.email, script(), "mail-1"),
            pool.submit(run_agent, "openai_agent.py", shop.whatsapp, script(), "chat-1"),
        ]
    replies = sorted(done.stdout.strip() or done.stderr for done, _ in (run.result() for run in runs))

    assert replies == ["0.00 approved within_limit", "0.00 declined already_refunded"]
    assert (shop.refunds(), shop.breaches()) == ([3000], [])
