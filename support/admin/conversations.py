"""Conversations, and the queue of those that wait for staff."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from recall_site.api.problems import problem_for
from recall_site.console.bases import ReadOnlyAdmin
from recall_site.console.queues import QueueAdmin
from recall_site.console.staff import staff_of
from recall_site.errors import RecallError
from recall_site.ids import as_uuid
from recall_site.limits import MAX_REF_LENGTH, MAX_TEXT_LENGTH
from recall_site.models import Customer, Identifier, StaffRole
from recall_site.text import one_line
from support.admin.customers import containing, customers_matching
from support.artefacts.serving import download
from support.conversations.handovers import answer_handover
from support.models import Artefact, Conversation, Handover
from support.templatetags.conversations import channel_of

MAX_MESSAGES_SHOWN = 200
MAX_CUSTOMERS_SHOWN = 5
SEARCH_HELP = "A customer’s name, e-mail address or phone number, or words of their problem."


def conversation_context(conversation: Conversation) -> dict[str, Any]:
    latest = conversation.messages.prefetch_related("artefacts").order_by("-number")[:MAX_MESSAGES_SHOWN]
    holders = Customer.objects.filter(identifiers__digest=conversation.customer_digest).prefetch_related("identifiers")
    return {
        "subtitle": None,
        "conversation": conversation,
        "said": list(latest)[::-1],
        "customers": holders.order_by("id")[:MAX_CUSTOMERS_SHOWN],
    }


def _searched(request: HttpRequest, rows: QuerySet, search_term: str, prefix: str = "") -> QuerySet:
    if not (term := search_term.strip()[:MAX_REF_LENGTH]):
        return rows
    known = Identifier.objects.filter(customer__in=customers_matching(staff_of(request).tenant, term))
    theirs = Q(**{f"{prefix}customer_digest__in": known.values("digest")})
    return rows.filter(theirs | containing(f"{prefix}customer", term) | containing(f"{prefix}problem", term))


def _sender(conversation: Conversation) -> str:
    name = one_line(conversation.customer, 60) or "Erased customer"
    return name if conversation.customer_verified else f"{name} (not verified)"


class ListMedia:
    css = {"all": ["recall/timeline.css"]}


class SenderFilter(admin.SimpleListFilter):
    title = parameter_name = "sender"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("unverified", "Not verified")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(customer_verified=False) if self.value() else queryset


class TransportFilter(admin.ChoicesFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "connection"


@admin.register(Conversation)
class ConversationAdmin(ReadOnlyAdmin):
    list_display = ("sender", "where", "about", "length", "last_heard")
    list_filter = (("transport", TransportFilter), SenderFilter)
    search_fields = ("customer",)
    search_help_text = SEARCH_HELP
    fields = ("opened_at",)
    change_form_template = "admin/support/conversation.html"
    empty_message = "No conversations yet. They appear when a customer writes to one of Recall’s agents."
    Media = ListMedia

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        return _searched(request, queryset, search_term), False

    @admin.display
    def sender(self, conversation: Conversation) -> str:
        return _sender(conversation)

    @admin.display(description="Channel")
    def where(self, conversation: Conversation) -> str:
        return channel_of(conversation)

    @admin.display
    def about(self, conversation: Conversation) -> str:
        return one_line(conversation.problem, 80)

    @admin.display(description="Messages")
    def length(self, conversation: Conversation) -> int:
        return conversation.message_count

    @admin.display
    def last_heard(self, conversation: Conversation) -> datetime:
        return conversation.heard_at

    def page_context(self, request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
        waiting = conversation.handovers.filter(closed_at=None).first()
        return {"title": "Conversation", "handover": waiting, **conversation_context(conversation)}

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<uuid:id>/file/", self.artefact_view, "artefact", get=StaffRole.VIEWER),
            *super().get_urls(),
        ]

    def artefact_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        """The attachment that `file` names, or else the transcript."""
        conversation, artefact_id = self.find(request, id), as_uuid(request.GET.get("file", str(id)))
        try:
            return download(get_object_or_404(Artefact, pk=artefact_id, conversation=conversation))
        except RecallError as error:
            return problem_for(error)


class ReplyForm(forms.Form):
    choice = forms.ChoiceField(choices=[("reply", "reply"), ("close", "close")])
    text = forms.CharField(required=False, max_length=MAX_TEXT_LENGTH, label="Your reply")
    seen = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    customer = forms.UUIDField(required=False)  # Whose timeline to go back to.


@admin.register(Handover)
class HandoverAdmin(QueueAdmin):
    list_display = ("sender", "where", "about", "why", "handed_over")
    search_fields = ("conversation__customer",)
    search_help_text = SEARCH_HELP
    change_form_template = "admin/support/handover.html"
    answer_form = ReplyForm
    empty_message = "No conversation is waiting for a person."
    Media = ListMedia

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("conversation")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        return _searched(request, queryset, search_term, "conversation__"), False

    @admin.display
    def sender(self, handover: Handover) -> str:
        return _sender(handover.conversation)

    @admin.display(description="Channel")
    def where(self, handover: Handover) -> str:
        return channel_of(handover.conversation)

    @admin.display
    def about(self, handover: Handover) -> str:
        return one_line(handover.conversation.problem, 80)

    @admin.display
    def why(self, handover: Handover) -> str:
        return handover.get_cause_display()

    @admin.display
    def handed_over(self, handover: Handover) -> datetime:
        return handover.opened_at

    def page_context(self, request: HttpRequest, handover: Handover) -> dict[str, Any]:
        page = {"title": "Handed-over conversation", "handover": handover}
        return page | conversation_context(handover.conversation)

    def answer(self, request: HttpRequest, handover: Handover, data: dict[str, Any]) -> None:
        text = data["text"] if data["choice"] == "reply" else ""
        if data["choice"] == "reply" and not text:
            raise RecallError("Write a reply, or close the conversation without one.")
        answer_handover(handover_id=handover.id, staff=staff_of(request).name, text=text, seen=data["seen"])
        self.message_user(request, "Replied, and closed." if text else "Closed without a reply.", "success")

    def answer_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        """A reply that is refused comes back in the page itself, so that it is neither lost nor stored."""
        handover, typed = self.find(request, id), request.POST.get("text", "").replace("\r\n", "\n")
        form = ReplyForm(request.POST.dict() | {"text": typed})
        try:
            if not form.is_valid():
                raise RecallError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
            self.answer(request, handover, form.cleaned_data)
        except RecallError as error:
            page = self.page_context(request, self.find(request, id)) | {"error": str(error), "typed": typed}
            return self.render(request, self.change_form_template, page)
        if customer := Customer.objects.filter(tenant=handover.tenant_id, pk=form.cleaned_data["customer"]).first():
            return redirect("admin:recall_site_customer_change", customer.pk)
        if following := self.following(request, handover):
            return redirect("admin:support_handover_change", following)
        return redirect("admin:support_handover_changelist")
