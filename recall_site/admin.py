from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recall_site.admin_base import ReadOnlyAdmin
from recall_site.customers import set_hold
from recall_site.models import ApiKey, Customer, Event
from recall_site.text import counted


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    list_display = fields = ("name", "role", "channel", "may_verify", "prefix", "tenant", "created_at", "revoked_at")
    list_select_related = ("tenant",)


@admin.register(Customer)
class CustomerAdmin(ReadOnlyAdmin):
    list_display = fields = ("__str__", "known_as", "on_hold", "tenant", "created_at")
    search_fields = ("name", "identifiers__value")
    list_filter = ("on_hold", "tenant")
    actions = ("hold", "release")

    def has_hold_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("recall_site.change_customer")

    @admin.action(description="Put on hold: send their claims to staff", permissions=["hold"])
    def hold(self, request: HttpRequest, customers: QuerySet) -> None:
        self._set_hold(request, customers, on_hold=True)

    @admin.action(description="Release from hold", permissions=["hold"])
    def release(self, request: HttpRequest, customers: QuerySet) -> None:
        self._set_hold(request, customers, on_hold=False)

    def _set_hold(self, request: HttpRequest, customers: QuerySet, *, on_hold: bool) -> None:
        for customer in customers:
            set_hold(customer=customer, on_hold=on_hold, actor=request.user.get_username())
        self.message_user(request, f"{'On hold' if on_hold else 'Released'}: {counted(len(customers), 'customer')}.")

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
