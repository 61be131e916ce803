"""The queue of conversations that wait for staff."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join

from recall_site.console.queues import QueueAdmin, StateFilter
from recall_site.models import Customer
from recall_site.values.ids import as_uuid
from recall_site.values.text import one_line
from support.admin.conversations import ListMedia, sender_of
from support.admin.desk import DESK, desk_context, write_from_desk
from support.admin.search import ConversationSearch
from support.models import Handover, Message
from support.templatetags.conversations import channel_of


@admin.register(Handover)
class HandoverAdmin(ConversationSearch, QueueAdmin):
    list_display = ("sender", "where", "about", "why", "handed_over")
    search_fields = ("conversation__customer",)
    to_conversation = "conversation__"
    change_form_template = DESK
    empty_message = "No conversation is waiting for a person."
    Media = ListMedia

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        urgent = Message.objects.filter(conversation=OuterRef("conversation"), number=OuterRef("urgent_message"))
        handovers: QuerySet = super().get_queryset(request).annotate(urgent_words=Subquery(urgent.values("text")))
        return handovers.select_related("conversation")

    @admin.display
    def sender(self, handover: Handover) -> str:
        return sender_of(handover.conversation)

    @admin.display(description="Channel")
    def where(self, handover: Handover) -> str:
        return channel_of(handover.conversation)

    @admin.display
    def about(self, handover: Handover) -> str:
        return one_line(getattr(handover, "urgent_words", "") or handover.conversation.problem, 80)

    @admin.display
    def why(self, handover: Handover) -> str:
        conversation = handover.conversation
        marks = {
            ("bad", "Urgent"): handover.is_urgent,
            ("warning", f"With {conversation.taken_over_by}"): conversation.taken_over_by and not handover.closed_at,
            ("", "Staff wrote last"): conversation.last_staff_reply == conversation.message_count,
        }
        badges = format_html_join("", '<span class="badge {}">{}</span> ', (mark for mark in marks if marks[mark]))
        return format_html("{}{}", badges, handover.get_cause_display())

    @admin.display
    def handed_over(self, handover: Handover) -> datetime:
        return handover.opened_at

    def get_ordering(self, request: HttpRequest) -> Any:
        is_history = request.GET.get(StateFilter.parameter_name) == "answered"
        return self.ordering if is_history else (Handover.urgent_first().asc(), *self.ordering)

    def following(self, request: HttpRequest, row: Handover) -> UUID | None:
        """In the list's order, wrapping round. But once one is closed, any that is urgent comes next."""
        others = self._waiting_within_filters(request).exclude(pk=row.pk)
        ordered = others.order_by(Handover.urgent_first(), "opened_at", "-pk")
        ids: QuerySet[Handover, UUID] = ordered.values_list("pk", flat=True)
        is_urgent = Q(cause__in=Handover.URGENT)
        later = Q(opened_at__gt=row.opened_at) | Q(opened_at=row.opened_at, pk__lt=row.pk)
        below = (later | ~is_urgent) if row.is_urgent else (later & ~is_urgent)
        urgent = ids.filter(is_urgent).first() if row.closed_at else None
        return urgent or ids.filter(below).first() or ids.first()

    def page_context(self, request: HttpRequest, handover: Handover) -> dict[str, Any]:
        return desk_context(request, handover.conversation)

    def answer_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        handover = self.find(request, id)

        def after_closing() -> HttpResponse:
            timeline_of = as_uuid(request.POST.get("customer", ""))  # If they replied from a customer's page.
            if timeline_of and (customer := Customer.objects.filter(tenant=handover.tenant_id, pk=timeline_of).first()):
                return redirect("admin:recall_site_customer_change", customer.pk)
            return self.go_on(request, self.find(request, id))

        return write_from_desk(self, request, handover.conversation, handover, after_closing)
