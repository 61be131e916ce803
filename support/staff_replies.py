"""Where the shop's own workflow carries a conversation, staff's replies reach it through its callback."""

from uuid import UUID

from django.db.models import F
from django.utils import timezone

from ledger.connections import settings_of
from ledger.delivery import GIVE_UP_AFTER, LEASE, LONGEST_WAIT
from ledger.models import Connection
from recall_site.db.transactions import row_locked
from recall_site.errors import Unavailable
from recall_site.jobs import backoff
from recall_site.signed_post import NoAnswer, signed_post
from support.conversations.handovers import hand_over
from support.models import Handover, Message

EVENT = "conversation.replied"


def pass_on(message_id: UUID) -> None:
    row, now = Message.objects.filter(pk=message_id), timezone.now()
    if not row_locked(row.filter(next_attempt_at__lte=now).update)(
        next_attempt_at=now + LEASE, attempts=F("attempts") + 1
    ):
        return
    message = row.select_related("conversation").get()
    conversation, kind = message.conversation, Connection.Kind.CALLBACK
    data = {name: getattr(conversation, name) or None for name in ("agent", "channel", "customer")}
    data |= {"conversation": conversation.ref, "conversation_id": conversation.id, "reply": message.text}
    try:
        callback = settings_of(message.tenant_id, kind, conversation.agent) or settings_of(message.tenant_id, kind)
        if callback is None or message.redacted:
            row_locked(row.update)(next_attempt_at=None, remark="Not sent: the agent has no callback to take it.")
            return
        body = {"type": EVENT, "timestamp": message.created_at, "data": data}
        signed_post(callback["url"], callback["secret"], message_id=str(message.id), body=body)
        row_locked(row.update)(next_attempt_at=None, sent_at=timezone.now())
    except (NoAnswer, Unavailable) as error:
        if now - message.created_at < GIVE_UP_AFTER:
            row_locked(row.update)(next_attempt_at=timezone.now() + backoff(message.attempts, longest=LONGEST_WAIT))
            return
        hand_over(conversation_id=conversation.id, cause=Handover.Cause.UNDELIVERED)
        row_locked(row.update)(next_attempt_at=None, remark=f"Not sent to the callback: {error}.")
