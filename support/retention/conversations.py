"""Pruning closed conversations. Their cases stay in the memory, whose log is never cut."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from recall_site.db.bases import first_id_at
from recall_site.db.transactions import row_locked
from support.conversations.traces import trace_ids_of
from support.erasure.artefacts import delete_leftover, redact_artefacts
from support.erasure.conversations import redact_conversations
from support.erasure.pruned import note_mentions
from support.models import Artefact, Conversation, Handover, HeldLine, Message, OneTimeCode
from support.retention.traces import prune_traces
from support.retention.waiting import is_waiting


def prunable_conversations(tenant_id: UUID, before: datetime) -> QuerySet[Conversation]:
    """Those in which nothing waits, and nothing has happened since."""
    its = {"conversation": OuterRef("pk")}
    return Conversation.objects.filter(
        ~is_waiting("pk"),
        ~Exists(Message.objects.filter(**its, created_at__gte=before)),
        ~Exists(Handover.objects.filter(**its, closed_at__gte=before)),
        tenant_id=tenant_id,
        id__lt=first_id_at(before),
        next_filing_at=None,
    )


def prune_conversations(conversations: QuerySet[Conversation], ids: Collection[UUID]) -> None:
    """Those of `ids` that are still among `conversations`.

    They are redacted first, so that no message can join one while its files are deleted. A row goes only after its
    file, so the next pruning finishes one that was interrupted.
    """
    ids = _redact(conversations, ids)
    for artefact_id in Artefact.objects.filter(conversation__in=ids).exclude(path="").values_list("id", flat=True):
        delete_leftover(artefact_id)
    _delete(ids)


def _lock(ids: Collection[UUID]) -> None:
    list(Conversation.objects.select_for_update().filter(pk__in=ids).order_by("id").values_list("id"))


@row_locked
def _redact(conversations: QuerySet[Conversation], ids: Collection[UUID]) -> list[UUID]:
    _lock(ids)
    closed = list(conversations.filter(pk__in=ids))
    ids = [conversation.id for conversation in closed]
    for conversation in closed:
        note_mentions(conversation)
    prune_traces(trace_ids_of(ids))  # They hold the customer's words too.
    redact_conversations(ids, now=timezone.now())
    redact_artefacts(ids, ())
    return ids


@row_locked
def _delete(ids: Collection[UUID]) -> None:
    _lock(ids)
    with_files = Artefact.objects.filter(conversation__in=ids).exclude(path="").values_list("conversation", flat=True)
    ids = set(ids) - set(with_files)
    HeldLine.objects.filter(handover__conversation__in=ids).delete()
    Message.objects.filter(conversation__in=ids).exclude(answers=None).update(answers=None)
    for model in (Handover, OneTimeCode, Artefact, Message):
        model.objects.filter(conversation__in=ids).delete()
    Conversation.objects.filter(pk__in=ids).delete()
