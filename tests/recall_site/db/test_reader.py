"""The second layer: the database itself refuses a reader's write."""

import os
from urllib.parse import urlsplit

import psycopg2
import pytest
from django.core.management import CommandError
from django.db import DatabaseError, connection
from django.test import Client

from ledger.api.views import DecisionsView
from memory.api.views import CaseView
from memory.models import Trace
from recall_site.db.reader_role import ROLE
from recall_site.db.reading import close_reader, is_read_only, read_only
from recall_site.db.transactions import sqlstate
from recall_site.db.url import reader_settings
from recall_site.models import Role, Tenant
from support.mcp.access import Access
from support.mcp.calls import call
from tests.harness.databases import execute
from tests.harness.shop import ok, problem

on_a_server = pytest.mark.only("postgresql", "cockroachdb")


@pytest.fixture
def reader_url(shop):
    return shop.command("create_reader", "--new-password").splitlines()[-1]


@pytest.fixture
def reader(shop, settings, request):
    """The statements that reach the read-only connection."""
    if connection.vendor != "sqlite":
        url = request.getfixturevalue("reader_url")
        settings.RECALL_READER_DATABASE = reader_settings(url, connection.settings_dict)
    seen = []
    with read_only():
        connection.execute_wrappers.append(lambda execute, sql, *rest: seen.append(sql) or execute(sql, *rest))
    yield seen
    close_reader()


def refusal(sql):
    with read_only(), pytest.raises(DatabaseError) as refused, connection.cursor() as cursor:
        cursor.execute(sql)
    return sqlstate(refused.value) or str(refused.value)


def test_a_write_to_any_table_is_refused_by_the_database(reader):
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        columns = {table: connection.introspection.get_table_description(cursor, table)[0].name for table in tables}
    writes = ['INSERT INTO {0} ("{1}") SELECT NULL WHERE 1 = 0', 'UPDATE {0} SET "{1}" = NULL', "DELETE FROM {0}"]
    if connection.vendor != "sqlite":
        writes = ["INSERT INTO {0} DEFAULT VALUES", 'UPDATE {0} SET "{1}" = DEFAULT', "DELETE FROM {0}", "TRUNCATE {0}"]

    answers = {refusal(write.format(*pair)) for pair in columns.items() for write in writes}

    assert len(tables) > 40
    assert answers == {"attempt to write a readonly database" if connection.vendor == "sqlite" else "42501"}


def test_a_reader_key_reads_through_it_and_only_its_trace_does_not(shop, reader):
    shop.put_case()

    assert ok(shop.reader.get("orders/1001"))["total"] == "71.00"
    found = shop.recall(via=shop.reader)

    assert any("ledger_order" in sql for sql in reader)
    assert any("memory_version" in sql for sql in reader)
    assert not any(sql.startswith("INSERT") for sql in reader)
    assert Trace.objects.get(pk=found["trace"]).status == "RELY"
    assert not is_read_only()


def test_other_keys_do_not_use_it(shop, reader):
    shop.order(), shop.claim("mug"), shop.recall()

    assert reader == []


def test_mcp_and_the_public_page_use_it(shop, reader, settings):
    assert call(Access(shop.reader.key), "get_order", {"ref": "1001"})["total"] == "71.00"
    assert any("ledger_order" in sql for sql in reader)

    reader.clear()
    Tenant.objects.filter(pk=shop.tenant.pk).update(is_synthetic=True)
    settings.RECALL_PUBLIC_TENANT = shop.tenant.name
    assert Client().get("/demo/").status_code == 200
    assert any("recall_site_tenant" in sql for sql in reader)


def test_it_holds_when_the_roles_check_does_not(shop, reader, monkeypatch):
    key = shop.key("curious", Role.READER, may_verify=True)
    assert problem(shop.try_claim("mug", via=key), 403)

    for view in (DecisionsView, CaseView):
        monkeypatch.setattr(view, "writer_roles", tuple(Role))
    for write in (lambda: shop.try_claim("mug", via=key), lambda: shop.try_case(via=key)):
        with pytest.raises(DatabaseError, match=r"readonly database|permission denied|privilege"):
            write()

    assert (shop.refunds(), shop.recall()["status"]) == ([], "EMPTY")


@on_a_server
def test_it_cannot_read_what_would_log_it_in(reader):
    assert {refusal(f"SELECT * FROM {table}") for table in ("django_session", "auth_user")} == {"42501"}


@on_a_server
def test_a_table_that_a_later_migration_makes_is_readable_and_no_more(reader):
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE later (id bigint PRIMARY KEY)")
        try:
            with read_only(), connection.cursor() as reading:
                reading.execute("SELECT * FROM later")
            assert refusal("INSERT INTO later VALUES (1)") == "42501"
        finally:
            cursor.execute("DROP TABLE later")


@pytest.mark.only("postgresql")
def test_a_repeat_keeps_the_password_and_takes_back_a_stray_grant(shop, reader_url):
    execute(os.environ["DATABASE_URL"], f"GRANT UPDATE ON ledger_order TO {ROLE}")

    assert "keeps its password" in shop.command("create_reader")

    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        execute(reader_url, "UPDATE ledger_order SET status = ''")


@pytest.mark.only("postgresql")
def test_it_takes_the_password_that_is_configured(shop, reader_url, settings):
    chosen = reader_url.replace(urlsplit(reader_url).password, "it%27s%3Bchosen")
    settings.RECALL_READER_DATABASE = reader_settings(chosen, connection.settings_dict)

    assert "chosen" not in shop.command("create_reader")
    assert execute(chosen, "SELECT current_user") == [(ROLE,)]


@pytest.mark.only("postgresql")
def test_a_right_to_write_that_it_cannot_take_back_is_reported(shop, reader_url):
    execute(os.environ["DATABASE_URL"], "GRANT DELETE ON ledger_review TO PUBLIC")
    try:
        with pytest.raises(CommandError, match='can still write to "ledger_review"'):
            shop.command("create_reader")
    finally:
        execute(os.environ["DATABASE_URL"], "REVOKE DELETE ON ledger_review FROM PUBLIC")
