from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern

from recall_site.api.problems import problem_for
from recall_site.console.bases import ReadOnlyAdmin
from recall_site.errors import RecallError
from recall_site.models import StaffRole
from recall_site.values.ids import as_uuid
from recall_site.values.text import one_line
from support.admin.desk import DESK, desk_context, write_from_desk
from support.admin.desk_actions import act_page
from support.admin.desk_answers import publish_page
from support.admin.search import ConversationSearch
from support.artefacts.download import download
from support.models import Artefact, Conversation
from support.templatetags.conversations import channel_of


def sender_of(conversation: Conversation) -> str:
    name = one_line(conversation.customer, 60) or "Erased customer"
    if conversation.proven_customer:
        return f"{one_line(conversation.proven_customer, 60)} (a guest who gave a code)"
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
class ConversationAdmin(ConversationSearch, ReadOnlyAdmin):
    list_display = ("sender", "where", "about", "length", "last_heard")
    list_filter = (("transport", TransportFilter), SenderFilter)
    search_fields = ("customer",)
    fields = ("opened_at",)
    change_form_template = DESK
    empty_message = "No conversations yet. They appear when a customer writes to one of Recall’s agents."
    Media = ListMedia

    @admin.display
    def sender(self, conversation: Conversation) -> str:
        return sender_of(conversation)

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
        return desk_context(request, conversation)

    def get_urls(self) -> list[URLPattern]:
        viewer, reviewer, owner = StaffRole
        return [
            self.route("<uuid:id>/file/", self.artefact_view, "artefact", get=viewer),
            self.route("<uuid:id>/write/", self.write_view, "write", post=reviewer),
            self.route("<uuid:id>/act/", self.act_view, "act", get=reviewer, post=reviewer),
            self.route("<uuid:id>/publish/", self.publish_view, "publish", get=owner, post=owner, is_slow=True),
            *super().get_urls(),
        ]

    def write_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        return write_from_desk(self, request, self.find(request, id))

    def act_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        return act_page(self, request, self.find(request, id))

    def publish_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        return publish_page(self, request, self.find(request, id))

    def artefact_view(self, request: HttpRequest, id: UUID) -> HttpResponse:
        """The attachment that `file` names, or else the transcript."""
        conversation, artefact_id = self.find(request, id), as_uuid(request.GET.get("file", str(id)))
        try:
            return download(get_object_or_404(Artefact, pk=artefact_id, conversation=conversation))
        except RecallError as error:
            return problem_for(error)
