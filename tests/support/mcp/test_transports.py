"""What HTTP and stdio add: hosts, sizes, workers, stale connections and stopping."""

import json
import os
import subprocess

import httpx
import pytest
from django.core.management import CommandError
from django.db import connection
from mcp import Client, MCPError, StdioServerParameters

from recall_site.accounts.keys import revoke_keys
from recall_site.limits import MAX_BODY_BYTES
from tests.harness.processes import RECALL, ROOT, Server, recall
from tests.harness.shop import ANN, BROKEN_MIRROR

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


def post(server, key, body=PING, method="POST", **headers):
    usual = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Accept": "application/json"}
    return httpx.request(method, f"{server.url}/mcp", content=body, headers=usual | headers, timeout=60)


@pytest.mark.sqlite
def test_a_bad_request_is_refused_with_its_cause(shop, server):
    key = shop.email.key

    assert post(server, key, PING.ljust(MAX_BODY_BYTES)).json()["result"] == {}
    assert post(server, key, "{").status_code == 400
    assert post(server, "rk_wrong").headers["WWW-Authenticate"] == "Bearer"
    for response, refusal in [
        (post(server, "rk_wrong"), (401, "authentication_failed")),
        (post(server, key, Authorization=""), (401, "not_authenticated")),
        (post(server, key, Host="elsewhere.example"), (400, "host_not_allowed")),
        (post(server, key, Origin="https://elsewhere.example"), (403, "origin_not_allowed")),
        (post(server, key, PING.ljust(MAX_BODY_BYTES + 1)), (413, "body_too_large")),
        (post(server, key, "", "GET"), (405, "method_not_allowed")),
        (post(server, key, **{"Recall-Verified-Customer": ""}), (400, "invalid")),
        (post(server, key, **{"Recall-Verified-Customer": "undefined"}), (400, "invalid")),
        (post(server, key, **{"Recall-Verified-Customer": b"\xff"}), (400, "invalid")),
    ]:
        assert (response.status_code, response.json()["code"]) == refusal


@pytest.mark.sqlite
def test_several_workers_serve_a_listed_host_and_stop_cleanly(shop, over_http, capfd):
    with Server("--workers", "2", RECALL_ALLOWED_HOSTS=".shop.example") as server:
        assert post(server, shop.email.key, Host="recall.shop.example").status_code == 200
        answers = [over_http(server, shop.email, ANN).refund() for _ in range(4)]

    assert answers == [answers[0]] * 4
    assert (server.process.returncode, capfd.readouterr().err, shop.refunds()) == (0, "", [1200])


@pytest.mark.sqlite
def test_the_sdk_is_not_loaded_until_it_is_used(database):
    program = "import sys, recall_site.asgi as a; a.create_application(); print('mcp' in sys.modules)"

    assert recall("-c", program, program=RECALL[:1], cwd=ROOT).stdout == "False\n"


@pytest.mark.sqlite
def test_once_it_is_loaded_the_garbage_collector_passes_it_over(shop):
    program = f"""
import asyncio, gc, httpx, recall_site.asgi
client = httpx.AsyncClient(transport=httpx.ASGITransport(recall_site.asgi.create_application()))
headers = {{"Authorization": "Bearer {shop.email.key}", "Content-Type": "application/json", "Accept": "*/*"}}
answer = asyncio.run(client.post("http://localhost/mcp", content={PING!r}, headers=headers))
from mcp.types import Tool
print(answer.status_code, any(one is Tool for one in gc.get_objects()))
"""

    ran = recall("-c", program, program=RECALL[:1], cwd=ROOT, DJANGO_SETTINGS_MODULE="recall_site.settings")

    assert ran.stdout == "200 False\n"


@pytest.mark.only("postgresql")
def test_a_connection_that_the_database_dropped_is_replaced(shop, in_process):
    def backends():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'"
            )
            return {pid for (pid,) in cursor.fetchall()}

    before, reader = backends(), in_process(shop.reader)
    order = reader("get_order", ref="1001")
    (ours,) = backends() - before
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 10000)", [ours])

    assert reader("get_order", ref="1001") == order


@pytest.mark.sqlite
def test_stdio_serves_one_customer_until_its_key_is_revoked(shop, opened):
    shop.put_case()
    environment = os.environ | {"RECALL_KEY": shop.email.key, "RECALL_VERIFIED_CUSTOMER": ANN}
    agent = opened(Client(StdioServerParameters(command=RECALL[0], args=[RECALL[1], "mcp"], env=environment)))

    assert "list_conflicts" not in agent.listed()
    assert agent("recall", query=BROKEN_MIRROR)["status"] == "RELY"
    assert agent.refund()["outcome"] == "approved"
    revoke_keys(tenant=shop.tenant, name_or_key="email-agent")
    assert agent.error("get_order", ref="1001")["code"] == "authentication_failed"
    with pytest.raises(MCPError, match="revoked"):
        agent.listed()


@pytest.mark.sqlite
@pytest.mark.parametrize("stop", [subprocess.Popen.terminate, lambda process: process.stdin.close()])
def test_stdio_writes_only_the_protocol_and_stops_cleanly(shop, stop):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*RECALL, "mcp"], env=os.environ | {"RECALL_KEY": shop.reader.key}, text=True, **pipes
    ) as process:
        print(PING, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()) == {"jsonrpc": "2.0", "id": 1, "result": {}}

        stop(process)

        assert (process.wait(60), process.stdout.read(), process.stderr.read()) == (0, "", "")


@pytest.mark.sqlite
@pytest.mark.parametrize(("key", "cause"), [("", "Set RECALL_KEY"), ("rk_wrong", "unknown or revoked")])
def test_stdio_does_not_start_without_a_good_key(shop, monkeypatch, key, cause):
    monkeypatch.setenv("RECALL_KEY", key)

    with pytest.raises(CommandError, match=cause):
        shop.command("mcp")
