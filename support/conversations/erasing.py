"""What erasing a customer clears from their conversations."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from support.models import Conversation, Handover, Message


def redact_conversations(conversation_ids: Collection[UUID], *, now: datetime) -> None:
    """For erasure, inside its transaction. Updating the conversations stops any turn that is under way."""
    cleared = dict.fromkeys(("ref", "customer", "problem", "resolution"), "")
    Conversation.objects.filter(pk__in=conversation_ids).update(
        **cleared, thread={}, next_filing_at=None, redacted=True
    )
    messages = Message.objects.filter(conversation__in=conversation_ids)
    messages.update(text="", envelope={}, next_attempt_at=None, redacted=True)
    waiting = Handover.objects.filter(conversation__in=conversation_ids, closed_at=None)
    waiting.update(closed_at=now, closed_by="erasure")
