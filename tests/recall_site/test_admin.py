from django.contrib import admin
from django.urls import reverse

from ledger.differences import list_difference
from ledger.models import Controls
from memory.models import MemorySettings, Source
from tests.harness.shop import ANN


def test_every_page_renders_and_history_is_read_only_even_for_a_superuser(shop):
    shop.put_case(customer=ANN)
    shop.claim("mug", trace=shop.recall()["trace"])
    shop.answer(shop.claim("mug"))
    shop.set_fact("York")
    shop.set_fact("Hull", via=shop.email)
    list_difference(shop.tenant.id, "Something differs.")
    client = shop.admin()

    for model, model_admin in admin.site._registry.items():
        if model._meta.app_label == "auth" or model in (Source, MemorySettings, Controls):
            continue
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert client.get(reverse(f"{name}_changelist"), {"q": "a"}).status_code == 200
        assert client.get(reverse(f"{name}_add")).status_code == 403
        rows = model_admin.get_queryset(None).filter(tenant=shop.tenant)
        assert rows, model
        for row in rows:
            assert client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200, model
            assert client.post(reverse(f"{name}_change", args=[row.pk])).status_code == 403
            assert client.post(reverse(f"{name}_delete", args=[row.pk]), {"post": "yes"}).status_code == 403
