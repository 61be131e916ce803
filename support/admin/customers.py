"""Customers. A customer's page is their timeline."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.exceptions import BadRequest
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone

from ledger.models import Order
from ledger.orders.ownership import detach_identifier, orders_led_by, stated_on
from recall_site.console.bases import ReadOnlyAdmin
from recall_site.console.search import Lookup
from recall_site.console.staff import staff_of
from recall_site.customers.directory import set_hold
from recall_site.errors import RecallError
from recall_site.models import Customer, StaffRole
from recall_site.values.text import checked_time, counted
from support.admin.search import customer_matches, customers_named
from support.admin.timeline import Place, conversations_of, sharing_with, timeline
from support.erasure.service import erase_customer
from support.models import Handover, Message
from support.privacy.export import export_customer

CONFIRMING_WORD = "erase"
MAX_HANDOVERS_SHOWN = 5
MAX_ORDERS_SHOWN = 200
MAX_SHARERS_SHOWN = 20


class HoldFilter(admin.SimpleListFilter):
    title = parameter_name = "hold"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "On hold")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(on_hold=True) if self.value() else queryset


@admin.register(Customer)
class CustomerAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "also_known_as", "standing", "first_seen")
    fields = ("created_at",)
    ordering = ("-created_at",)
    search_fields = ("name",)
    search_help_text = "A name, e-mail address or phone number, or a part of one."
    list_filter = (HoldFilter,)
    actions = ("hold", "release")
    change_form_template = "admin/support/customer.html"
    empty_message = "No customers yet. They come with orders and messages."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).prefetch_related("identifiers")

    def matching(self, request: HttpRequest, phrase: str, rows: QuerySet) -> QuerySet:
        return rows.filter(customer_matches(phrase))

    def look_up(self, request: HttpRequest, phrase: str) -> Lookup | None:
        ids = customers_named(staff_of(request).tenant, phrase)
        return Lookup(Q(pk__in=ids), is_enough=True) if ids else super().look_up(request, phrase)

    @admin.display
    def also_known_as(self, customer: Customer) -> str:
        return ", ".join(sorted({one.value for one in customer.identifiers.all()} - {"", str(customer)}))

    @admin.display
    def standing(self, customer: Customer) -> str:
        return "On hold" if customer.on_hold else ""

    @admin.display
    def first_seen(self, customer: Customer) -> datetime:
        return customer.created_at

    @admin.action(description="Put on hold: send their claims to staff", permissions=["review"])
    def hold(self, request: HttpRequest, customers: QuerySet) -> None:
        self._set_hold(request, list(customers), on_hold=True)

    @admin.action(description="Release from hold", permissions=["review"])
    def release(self, request: HttpRequest, customers: QuerySet) -> None:
        self._set_hold(request, list(customers), on_hold=False)

    def _set_hold(self, request: HttpRequest, customers: list[Customer], *, on_hold: bool) -> None:
        for customer in customers:
            set_hold(customer=customer, on_hold=on_hold, actor=staff_of(request).name)
        # Never by name: a message is kept in a cookie or a session, where erasure does not reach.
        self.message_user(request, f"{'On hold' if on_hold else 'Released'}: {counted(len(customers), 'customer')}.")

    def page_context(self, request: HttpRequest, customer: Customer) -> dict[str, Any]:
        before = _place_in(request)
        theirs = Message.objects.filter(conversation=OuterRef("conversation"), author=Message.Author.CUSTOMER)
        waiting = (
            Handover.objects.filter(conversation__in=conversations_of(customer), closed_at=None)
            .select_related("conversation")
            .annotate(last_words=Subquery(theirs.order_by("-number").values("text")[:1]))
        )
        return {
            "title": str(customer),
            "subtitle": None,
            "customer": customer,
            "timeline": timeline(customer, before=before),
            "is_latest": before is None,
            "handovers": waiting.order_by("opened_at")[:MAX_HANDOVERS_SHOWN],
            "now": timezone.now(),
            **_sharing(customer),
        }

    def get_urls(self) -> list[URLPattern]:
        owner = StaffRole.OWNER
        return [
            self.route("<uuid:id>/hold/", self.hold_view, "hold", post=StaffRole.REVIEWER),
            self.route("<uuid:id>/detach/", self.detach_view, "detach", get=owner, post=owner),
            self.route("<uuid:id>/data/", self.data_view, "data", get=owner, is_slow=True),
            self.route("<uuid:id>/erase/", self.erase_view, "erase", get=owner, post=owner, is_slow=True),
            *super().get_urls(),
        ]

    def hold_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        customer, choice = self.find(request, id), request.POST.get("choice")
        if choice in ("hold", "release"):
            self._set_hold(request, [customer], on_hold=choice == "hold")
        else:
            self.message_user(request, "Choose to hold or to release the customer.", "warning")
        return redirect("admin:recall_site_customer_change", id)

    def detach_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        customer, asked = self.find(request, id), request.GET.get("identifier")
        identifier = next((one for one in customer.identifiers.all() if str(one.id) == asked), None)
        if identifier is None:
            self.message_user(request, "Choose one of this customer's identifiers.", "warning")
            return redirect("admin:recall_site_customer_change", id)
        going = orders_led_by(identifier)
        shown = Order.objects.filter(customer=customer).order_by("-id")[:MAX_ORDERS_SHOWN]
        page = {"title": "Detach an identifier", "customer": customer, "identifier": identifier, "orders": shown}
        stated = stated_on(customer)
        page["rows"] = [(order, stated.get(order.id, [])) for order in shown]
        if request.method == "POST":
            ticked = request.POST.getlist("order")
            going -= {order.id for order in shown}
            going |= {order.id for order in shown if str(order.id) in ticked}
            try:
                other = detach_identifier(
                    customer=customer, identifier_id=identifier.id, order_ids=going, actor=staff_of(request).name
                )
            except RecallError as error:
                page["error"] = str(error)
            else:
                self.message_user(request, "Detached. This is the customer whose identifier it is now.")
                return redirect("admin:recall_site_customer_change", other.id)
        return self.render(request, "admin/support/customer_detach.html", page | {"going": going})

    def data_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        data, readable = export_customer(self.find(request, id)), {"indent": 2, "ensure_ascii": False}
        headers = {"Content-Disposition": f'attachment; filename="customer-{id}.json"'}
        return JsonResponse(data, json_dumps_params=readable, headers=headers)

    def erase_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        customer, staff, typed = self.find(request, id), staff_of(request), request.POST.get("word", "")
        page: dict[str, Any] = {"title": "Erase a customer", "word": CONFIRMING_WORD, "typed": typed}
        if request.method == "POST":
            try:
                if typed.strip().lower() != CONFIRMING_WORD:
                    raise RecallError(f"Nothing was erased. Type “{CONFIRMING_WORD}” to go ahead.")
                erasure = erase_customer(tenant_id=staff.tenant.id, customer=customer, actor=staff.name)
                # Shown in this answer and kept nowhere, since the name of a file that was left may be theirs.
                page |= {"title": "The customer is erased", "report": erasure.in_words}
            except RecallError as error:
                page["error"] = str(error)
        return self.render(request, "admin/support/erase.html", page | {"customer": customer} | _sharing(customer))


def _sharing(customer: Customer) -> dict[str, Any]:
    shared = sharing_with(customer)
    sharers = Customer.objects.filter(pk__in=shared.values("customer")).prefetch_related("identifiers")
    return {
        "shared_digests": set(shared.values_list("digest", flat=True).distinct()),
        "sharers": list(sharers.order_by("id")[:MAX_SHARERS_SHOWN]),
    }


def _place_in(request: HttpRequest) -> Place | None:
    if not (asked := request.GET.get("before")):
        return None
    at, _, id = asked.partition("_")
    try:
        return Place(checked_time(datetime.fromisoformat(at)), UUID(id))
    except (ValueError, OverflowError):
        raise BadRequest("`before` is not a place in the timeline.") from None
