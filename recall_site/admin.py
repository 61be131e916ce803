from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recall_site.admin_base import ReadOnlyAdmin
from recall_site.models import ApiKey, Customer, Event


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    list_display = fields = ("name", "role", "channel", "may_verify", "prefix", "tenant", "created_at", "revoked_at")
    list_select_related = ("tenant",)


@admin.register(Customer)
class CustomerAdmin(ReadOnlyAdmin):
    list_display = fields = ("__str__", "known_as", "on_hold", "tenant", "created_at")
    search_fields = ("name", "identifiers__value")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("tenant").prefetch_related("identifiers")

    @admin.display
    def known_as(self, customer: Customer) -> str:
        return ", ".join(identifier.value for identifier in customer.identifiers.all() if identifier.value)


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "kind", "summary", "actor", "tenant")
    fields = (*list_display, "details", "position")
    list_filter = ("kind", "tenant")
    list_select_related = ("tenant",)
