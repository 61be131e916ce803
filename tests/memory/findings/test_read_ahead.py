"""A keyed write reads its rivals while its text is embedded, and again under the lock if they may have changed."""

from datetime import timedelta

import pytest
from django.db import connection

from memory.findings import resolver
from memory.models import Version
from tests.harness.shop import ANN, days_ago

KEY = {"subject": "returns", "attribute": "window"}


@pytest.fixture
def before_the_lock(monkeypatch):
    """Runs some work once, between the next write's reads and its lock."""
    waiting, write_log = [], resolver.write_log

    def late(tenant_id, work):
        if waiting:
            waiting.pop()()
        return write_log(tenant_id, work)

    monkeypatch.setattr(resolver, "write_log", late)
    return waiting.append


def test_a_write_that_has_no_rival_writer_reads_no_finding_under_the_lock(shop):
    shop.remember("Returns take 10 days", **KEY)
    locked = []

    def note(execute, sql, *rest):
        if sql.startswith("SELECT") and 'FROM "memory_version"' in sql:
            locked.append(connection.in_atomic_block)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        assert shop.remember("Returns take 20 days", **KEY)["operation"] == "SUPERSEDE"

    assert set(locked) == {False}


def test_a_value_that_is_written_meanwhile_is_superseded(shop, before_the_lock):
    shop.remember("Returns take 10 days", **KEY)
    before_the_lock(lambda: shop.remember("Returns take 20 days", **KEY))

    written = shop.remember("Returns take 30 days", **KEY)

    assert [one["text"][13:15] for one in shop.history(written)["results"]] == ["10", "20", "30"]
    assert (shop.live(), shop.breaches()) == (["Returns take 30 days"], [])


def test_an_address_that_is_erased_meanwhile_does_not_come_back(shop, before_the_lock):
    shop.remember("Returns take 10 days", tags=[ANN], **KEY)
    before_the_lock(lambda: shop.command("erase", ANN, "--yes"))

    assert shop.remember("Returns take 30 days", **KEY)["operation"] == "SUPERSEDE"
    assert list(Version.objects.filter(tenant=shop.tenant).values_list("tags", flat=True)) == [[]] * 3


def test_a_value_that_ends_meanwhile_is_no_longer_a_rival(shop, before_the_lock, clock):
    shop.remember("Returns take 10 days", **KEY)
    shop.remember("Returns take 20 days", valid_from=days_ago(-1), **KEY)
    before_the_lock(lambda: clock.shift(timedelta(days=2)))

    assert shop.remember("Returns take 10 days", **KEY)["operation"] == "SUPERSEDE"
    assert (shop.live(), shop.breaches()) == (["Returns take 10 days"], [])
