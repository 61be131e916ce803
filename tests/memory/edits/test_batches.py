import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.log.writer import read_head
from memory.models import spelling
from recall_site.models import Customer
from tests.harness.shop import ok, problem

CASE = {"kind": "case", "ref": "c1", "problem": "Broken", "customer": "new@example.com"}


def finding(text, **more):
    return {"kind": "finding", "text": text, **more}


def test_each_write_is_resolved_against_those_before_it(shop):
    writes = [
        CASE,
        CASE | {"resolution": "Mended"},
        *(finding(f"Returns take {n} days", links=["c1"]) for n in (7, 7, 9)),
    ]

    batch = ok(shop.owner.post("batches", {"writes": writes}))

    assert [one["operation"] for one in batch["results"]] == ["ADD", "UPDATE", "ADD", "NOOP", "SUPERSEDE"]
    assert (shop.live(), batch["position"], shop.breaches()) == (["Returns take 9 days"], 5, [])


@pytest.mark.parametrize(
    ("last", "status", "cause"),
    [
        (finding(""), 400, "writes[2].text"),
        ({"text": "No kind"}, 400, "writes[2].kind"),
        (finding("Fine", links=["nothing"]), 400, "writes[2].links[0]"),
        (finding("Returns take 9 days"), 409, "writes[2]: This contradicts"),
    ],
)
def test_one_bad_write_stores_none(shop, last, status, cause):
    shop.command("configure_memory", "--on-conflict", "reject")

    response = shop.owner.post("batches", {"writes": [CASE, finding("Returns take 7 days"), last]})

    assert cause in problem(response, status)["detail"]
    assert (read_head(shop.tenant.id).position, Customer.objects.filter(tenant=shop.tenant).count()) == (0, 1)
    assert shop.recall()["status"] == "EMPTY"


@pytest.mark.parametrize(("count", "status"), [(0, 400), (50, 200), (51, 400)])
def test_a_batch_holds_one_to_fifty_writes(shop, count, status):
    writes = [CASE | {"ref": f"c{number}"} for number in range(count)]

    assert shop.email.post("batches", {"writes": writes}).status_code == status


def test_a_batch_of_alike_findings_takes_the_lock_once(shop):
    """On SQLite refunds wait for that lock, and each new start would write all the earlier findings again."""
    writes = [finding(f"Returns take {days} days") for days in (7, 9, 11, 13)]

    with CaptureQueriesContext(connection) as queries:
        ok(shop.owner.post("batches", {"writes": writes}))

    assert shop.live() == ["Returns take 13 days"]
    assert not [query for query in queries if query["sql"] == "ROLLBACK"]


def test_so_does_one_whose_nearest_findings_are_about_other_orders(shop):
    texts = ["Order 1004 was paid for by card", *(f"Order {number} is late" for number in range(1001, 1005))]

    with CaptureQueriesContext(connection) as queries:
        ok(shop.owner.post("batches", {"writes": list(map(finding, texts))}))

    assert sorted(shop.live()) == sorted(texts)
    assert not [query for query in queries if query["sql"] == "ROLLBACK"]


def test_long_texts_are_folded_before_the_lock_is_taken(shop, monkeypatch):
    under_the_lock = []

    def normalised(form, text):
        if len(text) > 1_000:
            under_the_lock.append(connection.in_atomic_block)
        return text

    monkeypatch.setattr(spelling, "normalised", normalised)
    writes = [finding(f"Order 100{number} holds a mug." + " It is blue." * 100) for number in range(4)]

    ok(shop.owner.post("batches", {"writes": writes}))

    assert under_the_lock == [False] * 4
