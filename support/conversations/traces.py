from collections.abc import Collection
from uuid import UUID

from memory.models import Trace
from support.models import Message


def trace_ids_of(conversation_ids: Collection[UUID]) -> set[UUID]:
    """Every recall that their turns made. A turn may make several, and its reply shows only the last."""
    made = Trace.objects.filter(conversation_id__in=conversation_ids).values_list("id", flat=True)
    # A trace from an earlier release names no conversation.
    shown = Message.objects.filter(conversation__in=conversation_ids).exclude(trace=None)
    return {*made, *shown.values_list("trace", flat=True)}
