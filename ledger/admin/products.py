"""The catalogue, read-only."""

from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest

from ledger.admin.claims import MAX_CLAIMS_SHOWN
from ledger.admin.listing import LedgerList, column, money_column
from ledger.models import Product
from ledger.models.catalogue import sku_key
from recall_site.console.bases import ReadOnlyAdmin
from recall_site.console.search import Lookup
from recall_site.console.staff import staff_of


@admin.register(Product)
class ProductAdmin(LedgerList, ReadOnlyAdmin):
    list_display = (
        column("sku", "SKU"),
        column("name", "Product", lambda _, product: str(product)),
        money_column("price_minor", "Price"),
        column("stock", "Stock"),
        column("reserved", "Reserved"),
        "available",
        column("returnable", "Returnable", lambda is_so, _: "Yes" if is_so else "No"),
    )
    ordering = ("key",)
    search_fields = ("sku", "name", "product")
    search_help_text = "By SKU or name."
    empty_message = "There are no products yet. The shop can send them, or an operator can run recall import_products."
    fields = ("sku",)
    change_form_template = "admin/ledger/product.html"

    @admin.display
    def available(self, product: Product) -> int | str:
        return "Not tracked" if product.available is None else product.available

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        return super().look_up(request, phrase) or Lookup(Q(tenant=staff_of(request).tenant, key=sku_key(phrase)))

    def page_context(self, request: HttpRequest, product: Product) -> dict[str, Any]:
        reservations = product.reservations.select_related("effect__order").order_by("-id")
        return {
            "title": str(product),
            "options": product.options.items(),
            "reservations": reservations[:MAX_CLAIMS_SHOWN],
        }
