"""SQLite gathers no statistics, so an index added for one page can turn an agent's look-up into a scan."""

import re

import pytest
from django.db import connection

from tests.harness.shop import ANN, days_ago, ok

pytestmark = pytest.mark.only("sqlite")

# A subquery's table is named U0, V0 and so on.
GROWING = r"(memory_(version|embedding|term|trace)|ledger_(order|orderline|decision|refund)|[U-W]\d)"
WHOLE_SHOP = r"\(tenant_id=\?( AND kind=\?( AND subject_key=\?)?)?( AND position[<>]\?)*\)"
WALKS = re.compile(rf"SCAN {GROWING}\b|SEARCH {GROWING} .*{WHOLE_SHOP}")


def work_as_agents_do(shop):
    for town in ("York", "Bath", "Bath"):
        written = shop.set_fact(town)
    ok(shop.email.get(f"findings/{written['finding']['id']}/history"))
    shop.remember("The depot opens at nine", subject="depot")
    shop.remember("The depot opens at ten", subject="depot", valid_from=days_ago(9))
    shop.remember("Returns take 30 days")
    shop.remember("Lives in York", customer=ANN, subject="home", attribute="town", value="York")
    for resolution in ("Refunded", "Replaced"):
        shop.put_case("mirror", resolution=resolution)
    ok(shop.email.get("cases/mirror"))
    for query in ("depot", "returns days", "Order 1001 came with a cracked mirror"):
        trace = shop.recall(query, customer=ANN)["trace"]
    for line in ("mug", "teapot"):
        shop.claim(line, trace=trace)


def test_no_write_recall_or_claim_walks_a_shops_rows(shop):
    statements = {}

    def note(execute, sql, params, *rest):
        if sql.startswith(("SELECT", "UPDATE", "DELETE")):
            statements[sql] = params
        return execute(sql, params, *rest)

    with connection.execute_wrapper(note):
        work_as_agents_do(shop)

    with connection.cursor() as cursor:
        steps = [
            (step, sql)
            for sql, params in statements.items()
            for *_, step in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", params).fetchall()
        ]
    assert any("version_by_subject" in step for step, _ in steps)
    assert [(step, sql.partition(" WHERE ")[2]) for step, sql in steps if WALKS.search(step)] == []
