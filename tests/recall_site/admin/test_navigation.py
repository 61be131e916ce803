import pytest
from django.test import Client
from django.utils import timezone

from ledger.models import Difference
from tests.harness.forms import text_of
from tests.harness.staff import log_in

QUEUE = "/admin/ledger/difference/"


def differences(shop, count):
    now = timezone.now()
    for number in range(count):
        Difference.objects.create(tenant=shop.tenant, key=str(number), summary="It differs. " * 9, opened_at=now)


def test_skipping_visits_every_row_of_one_moment_in_the_order_of_the_list(shop):
    differences(shop, 4)
    client = shop.admin("viewer")
    listed = [row.pk for row in client.get(QUEUE).context["cl"].result_list]

    following = [client.get(f"{QUEUE}{id}/change/").context["following"] for id in listed]

    assert following == [*listed[1:], listed[0]]


@pytest.mark.sqlite
@pytest.mark.parametrize("kind", ["case", "finding"])
def test_the_memory_reports_results_only_for_a_search(shop, kind):
    client = shop.admin("viewer")

    assert "Clear the search" not in text_of(client.get(f"/admin/memory/{kind}/"))
    assert "Clear the search" in text_of(client.get(f"/admin/memory/{kind}/", {"q": "mug"}))


@pytest.mark.sqlite
def test_dead_ends_say_what_to_do(shop):
    missing = shop.admin("viewer").get("/admin/nowhere/")
    stale = Client(enforce_csrf_checks=True).post("/admin/login/")

    assert (missing.status_code, "Back to the home page" in text_of(missing)) == (404, True)
    assert (stale.status_code, "reload the page" in text_of(stale)) == (403, True)


@pytest.mark.sqlite
def test_a_phone_shows_every_column_of_a_list_with_its_heading(page, shop):
    log_in(page, shop)
    page.set_viewport_size({"width": 390, "height": 800})
    shop.command("create_key", "a-long-name-for-an-agent", "--role", "agent")
    page.goto("/admin/recall_site/apikey/")

    assert page.locator(".results").evaluate("list => list.scrollWidth <= list.clientWidth")
    assert page.locator("td[data-label=State]").first.get_by_role("link", name="Revoke").is_visible()
