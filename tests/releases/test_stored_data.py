"""What each release stored opens whole today. The expected values are what that release itself answered."""

import gzip
import json
import zipfile

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from ledger.connections.store import settings_of
from ledger.models import Decision
from recall_site.models import Tenant
from tests.harness.shop import Api, claim_body, ok, problem, verdict
from tests.operations.backup.databases import run

# Logins under way, the worker's pulse and its queue.
TRANSIENT = ("django_session", "recall_site_loginattempt", "recall_site_heartbeat", "django_q_")
# Totals that the worker counts afresh from the decisions.
RECOUNTED = ("support_tally", "support_daytotal")
# Not stored: sentences that are composed at each read, and what a replay says of today.
COMPOSED = ("customer_message", "explanation", "now", "changes", "under_new_policy")


def differences(then, now, where):
    """Fields may have been added since, and a list may have gained results."""
    if isinstance(then, dict) and isinstance(now, dict):
        if "next" in then:
            then, now = ({one["id"]: one for one in page["results"]} for page in (then, now))
        for name in then.keys() - COMPOSED:
            yield from differences(then[name], now.get(name, "(missing)"), f"{where} {name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{where} {place}")
    elif then != now:
        yield f"{where}: was {then!r}, is {now!r}"


@pytest.mark.sqlite
@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_the_release_left_a_row_in_every_table(release, vendor):
    rows = json.loads(gzip.decompress((release / vendor / "recorded.json.gz").read_bytes()))["rows"]
    assert len(rows) > 50
    assert [table for table, count in rows.items() if not count and not table.startswith(TRANSIENT)] == []


@pytest.mark.sqlite
def test_the_fixtures_name_no_folder_of_the_machine_that_made_them(release):
    contents = [gzip.decompress(path.read_bytes()) for path in (*release.rglob("*.gz"), *release.rglob("*.backup"))]
    for path in release.rglob("*.zip"):
        with zipfile.ZipFile(path) as home:
            contents += map(home.read, home.namelist())
    assert contents
    assert [root for root in (b"/tmp/", b"/home/", b"/Users/", b"/var/") if any(root in one for one in contents)] == []


def test_no_table_has_lost_rows(install):
    def count(table):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT count(*) FROM {connection.ops.quote_name(table)}")
            return cursor.fetchone()[0]

    kept = {table: rows for table, rows in install.rows.items() if not table.startswith(TRANSIENT + RECOUNTED)}
    assert [table for table, rows in kept.items() if count(table) < rows] == []


def test_it_verifies_and_every_decision_replays_exactly(install):
    for name, shop in install.shops.items():
        run("verify", "--tenant", name)
        count = len(shop["answers"]["decisions?limit=200"]["results"])
        report = json.loads(run("replay", "--all", "--json", "--tenant", name))
        assert (report["exact"], report["decisions"] >= count > 0) == (True, True)
    assert set(Decision.objects.values_list("rules_version", flat=True)) >= {1, 2}


def test_every_secret_is_unsealed(install):
    secrets = install.shops["default"]["secrets"]
    assert secrets["shopify"] == {"secret": "a-synthetic-secret"}
    assert {kind: settings_of(Tenant.objects.get(name="default").id, kind) for kind in secrets} == secrets


def test_the_api_answers_as_the_release_did(install):
    for shop in install.shops.values():
        api = Api(shop["key"])
        found = [one for path, then in shop["answers"].items() for one in differences(then, ok(api.get(path)), path)]
        assert found == []
        assert {path: api.get(path).content.hex() for path in shop["files"]} == shop["files"]


def test_a_case_is_found_by_its_stored_vector(install):
    found = ok(Api(install.shops["default"]["key"]).post("recall", {"query": install.recall["query"]}))
    assert found["results"][0]["ref"] == install.recall["ref"]


def test_a_request_that_the_release_answered_gets_the_same_answer(install):
    agent = Api(install.shops["default"]["agent_key"])
    assert ok(agent.post("decisions", install.claim["body"]))["id"] == install.claim["id"]
    assert ok(agent.post("turns", install.turn["body"]))["reply"] == install.turn["reply"]


def test_an_erased_customer_stays_erased(install):
    api, erased = Api(install.shops["default"]["key"]), install.erased
    assert problem(api.put(f"cases/{erased['case']}", {"problem": "A towel was torn"}), 409)["code"] == "erased"
    shown = "".join(api.get(f"{name}?limit=200").content.decode() for name in ("cases", "decisions", "conversations"))
    assert [word for word in erased["words"] if word in shown] == []


def test_staff_log_in_and_open_every_list_and_record(install):
    client, tenant = Client(), Tenant.objects.get(name="default")
    assert client.post("/admin/login/", install.login).status_code == 302
    paths = ["/admin/"]
    for model in admin.site._registry.keys() - {User}:  # Logins are the operator's, not a shop's.
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        paths.append(reverse(f"{name}_changelist"))
        listed = (client.get(paths[-1], follow=True).context or {}).get("cl")
        paths += [listed.url_for_result(row) for row in list(listed.result_list)[-3:]] if listed else []
    pages = {path: client.get(path, follow=True) for path in paths}

    assert {path: page.status_code for path, page in pages.items() if page.status_code != 200} == {}
    review = Decision.objects.get(tenant=tenant, pk=install.waiting).review
    assert "£30.00" in client.get(f"/admin/ledger/review/{review.pk}/change/").text
    shown = "".join(page.text for page in pages.values())
    assert [text for text in ("The depot is in York", "wall mirror", "1004") if text not in shown] == []


def test_the_operator_is_told_that_the_findings_wait_to_be_published(install):
    assert "To list and publish them: recall publish --tenant default" in install.printed


def test_what_the_release_refunded_is_not_paid_again(install):
    """Last, because it writes to the ledger."""
    agent, body = Api(install.shops["default"]["agent_key"]), install.claim["body"]
    again = ok(agent.post("decisions", claim_body("mug", order=body["order"], customer=body["customer"])))
    assert verdict(again) == ("needs_review", "possible_duplicate")
    assert ok(Api(install.shops["default"]["key"]).get("controls"))["paused"] is install.is_restored
