"""Ten times the rows or lines take no more queries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ledger.api import reads
from memory.visibility.viewpoint import Viewpoint
from operations.health.verify import verify
from recall_site.accounts.keys import find_caller
from tests.harness.actions import HOME
from tests.harness.shop import line, ok

FEW, MANY = 2, 20


def queries(work, *arguments):
    with CaptureQueriesContext(connection) as captured:
        work(*arguments)
    return len(captured)


def returns(shop, count):
    for number in range(count):
        shop.put_order(f"R{number}", fulfilment="delivered")
        shop.complete(shop.act("return", "mug", order=f"R{number}"))


@pytest.mark.parametrize("path", ["orders", "decisions", "actions"])
def test_a_longer_page_takes_no_more_queries(acting, path):
    returns(acting, MANY)

    def read(limit):
        assert len(ok(acting.owner.get(f"{path}?limit={limit}"))["results"]) == limit

    read(1)
    assert queries(read, MANY) == queries(read, FEW)


def test_a_longer_page_of_orders_as_they_were_takes_no_more_queries(acting):
    returns(acting, MANY)
    then = Viewpoint(find_caller(acting.reader.key), timezone.now())
    expected = ok(acting.owner.get(f"orders?limit={MANY}"))["results"]
    acting.claim("teapot", order=f"R{MANY - 1}")
    acting.put_order(f"R{MANY - 2}", fulfilment="delivered", status="archived")

    def read(limit):
        found = reads.list_orders(then, {"limit": limit, "customer": ""})["results"]
        assert [(one["refunded"], one["status"]) for one in found] == [
            (one["refunded"], one["status"]) for one in expected[:limit]
        ]

    assert queries(read, MANY) == queries(read, FEW)


@pytest.mark.only("postgresql", "cockroachdb")  # SQLite has no round trips to save, and takes one statement at a time.
@pytest.mark.parametrize("action", ["return", "replace"])
@pytest.mark.parametrize("ending", ["complete", "fail"])
def test_ending_an_action_on_more_lines_takes_no_more_queries(acting, action, ending):
    def approved(count):
        refs = [f"cup{number}" for number in range(count)]
        for ref in refs:
            acting.put_product(ref.upper(), name="Cup", price="1.00", stock=5)
        lines = [line(ref, "1.00") for ref in refs]
        acting.put_order(f"L{count}", total=str(count), lines=lines, fulfilment="delivered", shipping_address=HOME)
        return acting.act(action, *refs, order=f"L{count}", cause="damaged")

    end = getattr(acting, ending)
    end(approved(1))
    assert queries(end, approved(MANY)) == queries(end, approved(FEW))


def test_verifying_more_traces_takes_no_more_queries(shop):
    shop.put_case()

    def after_recalls(count):
        for number in range(count):
            assert shop.recall(f"My mirror is broken in {number} places")["results"]
        return queries(verify, shop.tenant.id)

    assert after_recalls(FEW) >= after_recalls(MANY)
    assert not any(verify(shop.tenant.id).values())
