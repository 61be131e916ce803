"""The plans that PostgreSQL keeps for a claim's look-ups."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DataError, OperationalError, close_old_connections, connection, transaction
from django.test.utils import CaptureQueriesContext

from recall_site.db.dialects import kept_plans
from recall_site.db.dialects.base import run
from recall_site.db.prepared import Param, PreparedLookup
from recall_site.models import Tenant

pytestmark = pytest.mark.only("postgresql")

ODD = "100% it's $1; %s"


def on_a_new_connection(work):
    def then_close():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(then_close).result()


def tenants_but(name):
    return PreparedLookup(lambda: Tenant.objects.exclude(name=name).filter(pk=Param("id")).values_list("name"))


def test_a_connection_prepares_each_look_up_of_a_claim_once(shop):
    shop.set_policy(customer_daily="90.00", shop_daily="90.00")

    def claim_often():
        for _ in range(10):
            shop.claim(amount="1.00")
        return run("SELECT generic_plans + custom_plans FROM pg_prepared_statements")

    uses = on_a_new_connection(claim_often)

    assert len(uses) >= 7
    assert min(uses) >= 9  # The first claim has no earlier ones to look up.


def test_no_plan_is_kept_behind_a_pooler(shop, settings):
    settings.RECALL_FAIRNESS_LOCK = False

    def claim():
        return shop.claim("mug")["outcome"], run("SELECT name FROM pg_prepared_statements")

    assert on_a_new_connection(claim) == ("approved", [])


def test_look_ups_that_differ_only_in_a_constant_are_kept_apart(shop):
    assert tenants_but(ODD).rows(id=shop.tenant.id) == [(shop.tenant.name,)]
    assert tenants_but(shop.tenant.name).rows(id=shop.tenant.id) == []


def test_a_value_stays_text_and_is_logged_with_its_sql(shop):
    named = PreparedLookup(lambda: Tenant.objects.filter(name=Param("name")))

    with CaptureQueriesContext(connection) as queries:
        assert (named.first(name=ODD), named.first(name=shop.tenant.name)) == (None, shop.tenant)

    assert queries[1]["sql"].endswith(f"\"name\" = ('{shop.tenant.name}')")


def test_a_look_up_whose_first_run_failed_works_afterwards(shop):
    lookup = tenants_but("nobody")

    def fail_then_ask():
        with pytest.raises(DataError), transaction.atomic():
            lookup.rows(id="not an id")
        return lookup.rows(id=shop.tenant.id)

    assert on_a_new_connection(fail_then_ask) == [(shop.tenant.name,)]


@pytest.mark.parametrize("change", ["ALTER TABLE notes ALTER words TYPE varchar(9)", "DEALLOCATE ALL"])
def test_a_look_up_that_the_database_no_longer_accepts_fails_only_once_and_as_an_outage(shop, change):
    def ask():
        with transaction.atomic():
            return run(kept_plans.Lookup("SELECT words FROM notes WHERE id = %s", [True]), [1])

    def make_table():
        run("CREATE TEMPORARY TABLE IF NOT EXISTS notes AS SELECT 1 AS id, 'kept'::varchar(5) AS words")

    def ask_across_the_change():
        make_table()
        ask()
        run(change)
        with pytest.raises(OperationalError):
            ask()
        close_old_connections()  # As after each request and job.
        make_table()
        return ask()

    assert on_a_new_connection(ask_across_the_change) == ["kept"]


def test_a_plan_is_made_again_in_time(shop, monkeypatch):
    monkeypatch.setattr(kept_plans, "RUNS_BETWEEN_PLANS", 10)
    lookup = tenants_but("nobody")

    def plan_after(runs):
        for _ in range(runs):
            lookup.rows(id=shop.tenant.id)
        (name,) = run("SELECT name FROM pg_prepared_statements")
        return run(f"EXPLAIN EXECUTE {name}(%s)", [shop.tenant.id])[0]

    def plans():
        # A setting stands in for a table's growth. Neither makes PostgreSQL plan again.
        run("SET plan_cache_mode = force_generic_plan; SET enable_indexscan = off; SET enable_bitmapscan = off")
        first = plan_after(1)
        run("RESET enable_indexscan; SET enable_seqscan = off")
        return first, plan_after(9)

    assert [plan.split()[0] for plan in on_a_new_connection(plans)] == ["Seq", "Index"]
