"""A turn: keep the message, think with no lock held, then commit the claim and its reply together."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta

import msgspec
from django.db import DatabaseError
from django.db.models import F, TextField, Value
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from ledger.decisions.messages import UNVERIFIED_MESSAGE
from ledger.decisions.service import ClaimRequest, KeyReused, request_action
from ledger.models import Decision
from ledger.policy.counters import claims_queue
from ledger.rules.facts import Outcome
from memory.erasure import forget_traces
from memory.models import Trace
from recall_site.accounts.keys import Caller
from recall_site.db.transactions import Busy, row_locked, serializable
from recall_site.values.languages import LANGUAGES, writing_in
from support.agent.case_files import file_case, file_facts
from support.agent.customer_orders import Books
from support.agent.flows.offers import terms_of
from support.agent.replies import joined
from support.agent.speakers import note_speaker
from support.agent.standing import decision_in_words
from support.agent.think import Thought, think, urgent_cause_in
from support.agent.thread import Offer
from support.conversations.handovers import hand_over
from support.conversations.store import PUSHED, Incoming, append, locked, receive
from support.guests.proofs import may_read_again
from support.knowledge.unanswered import note_unanswered
from support.models import Conversation, Handover, Message, Transport
from support.models.conversations import numbered
from support.understanding.form import SMALL_TALK, Topic
from support.understanding.language import language_for

MAX_TURN_ATTEMPTS = 8
MAX_READ_TOGETHER = 20
# An earlier turn that takes longer than this has probably been cut short, and is not waited for.
MAX_QUEUE_WAIT = timedelta(seconds=30)
QUEUE_POLL_SECONDS = 0.02


class Overtaken(Exception):
    """The conversation has moved on while this reply was being thought about."""


class OfferChanged(Exception):
    """The claim no longer means the goods and the amount that the customer said yes to."""


def take_turn(*, caller: Caller, incoming: Incoming, transport: Transport = Transport.API) -> Message:
    """The agent's reply, which is empty if staff have taken over. The same message id gets the same one again."""
    message, is_new = receive(caller=caller, incoming=incoming, transport=transport)
    if message.conversation.customer_verified and not (incoming.customer_verified and caller.may_verify):
        # Someone unverified has repeated the id of a verified message, whose reply may describe orders.
        return _refusal(message, incoming)
    try:
        has_waited = _wait_for_earlier_turns(message)
        reply = answer_message(caller, message, is_fresh=is_new and not has_waited)
    except Exception:
        _note_failure(message)
        raise
    is_theirs = is_new or may_read_again(reply.conversation, message, incoming.text)
    return reply if is_theirs else _refusal(message, incoming)


def _refusal(message: Message, incoming: Incoming) -> Message:
    with translation.override(language_for(incoming.text, "")):
        return _unstored(message, _(UNVERIFIED_MESSAGE))


def _note_failure(message: Message) -> None:
    """Later turns then do not wait for it. It stays due, so it is still answered or shown to staff."""
    with suppress(DatabaseError, Busy):  # The caller must see the turn's own error.
        row_locked(Message.objects.filter(pk=message.pk, attempts=0).update)(attempts=1)


def _wait_for_earlier_turns(message: Message) -> bool:
    """Holds no lock, so a slow model delays only this conversation."""
    ahead = Message.objects.filter(
        conversation=message.conversation_id,
        author=Message.Author.CUSTOMER,
        number__lt=message.number,
        next_attempt_at__isnull=False,
        attempts=0,
        created_at__gt=timezone.now() - MAX_QUEUE_WAIT,
    )
    deadline, has_waited = time.monotonic() + MAX_QUEUE_WAIT.total_seconds(), False
    while message.number > 1 and time.monotonic() < deadline and ahead.exists():
        has_waited = True
        time.sleep(QUEUE_POLL_SECONDS)
    return has_waited


def answer_message(
    caller: Caller, message: Message, *, is_fresh: bool, prepare: Callable[[list[Message]], None] | None = None
) -> Message:
    """Where Recall sends the reply itself, one reply answers all of the conversation's messages that are waiting.

    `prepare` is given them first, and again if more have come meanwhile.
    """
    started = timezone.now()
    for attempt in range(MAX_TURN_ATTEMPTS):
        if not is_fresh:
            # The conversation first: a reply that lands after this read then shows up at the fence.
            message.conversation = Conversation.objects.get(pk=message.conversation_id)
            message.refresh_from_db(fields=["redacted", "is_passed_over"])
            if message.conversation.redacted or message.redacted:
                # This turn may have recalled their words after the erasure had looked.
                forget_traces(Trace.objects.filter(conversation_id=message.conversation_id, created_at__gte=started))
                with translation.override(message.conversation.language or LANGUAGES[0]):
                    return _unstored(message, _("This conversation has been erased."))
            if reply := Message.objects.filter(answers=message).first():
                return reply
            if message.is_passed_over:
                return _unstored(message, "")
        is_pushed = message.conversation.transport in PUSHED
        messages = _with_those_waiting(message) if is_pushed else [message]
        if prepare:
            prepare(messages)
        try:
            return _try_to_answer(caller, message.conversation, messages, is_patient=is_pushed and attempt < 3)
        except (Overtaken, KeyReused):
            is_fresh = False
    raise Busy


def _unstored(message: Message, text: str) -> Message:
    return Message(conversation=message.conversation, author=Message.Author.AGENT, text=text)


def _with_those_waiting(message: Message) -> list[Message]:
    later = message.conversation.messages.filter(author=Message.Author.CUSTOMER, number__gt=message.number)
    return [message, *later.exclude(next_attempt_at=None).order_by("number")[: MAX_READ_TOGETHER - 1]]


def _try_to_answer(caller: Caller, conversation: Conversation, messages: list[Message], *, is_patient: bool) -> Message:
    """`is_patient`: start again if the customer writes more meanwhile."""
    if conversation.taken_over_by:
        return _leave_to_staff(conversation, messages, urgent_cause_in(caller, conversation, messages))
    thought = think(caller, conversation, messages, has_changed=False)
    if conversation.customer_verified:
        file_facts(caller, conversation, messages[-1], thought.facts)
    try:
        queue = claims_queue(caller.tenant_id)
        commit = serializable(_commit, queue=queue) if thought.plan.claiming else row_locked(_commit)
        reply = commit(caller, conversation, messages, thought, is_patient)
    except OfferChanged:
        thought = think(caller, conversation, messages, has_changed=True)
        reply = row_locked(_commit)(caller, conversation, messages, thought, is_patient)
    if reply.decision_id or reply.hands_over:  # Any other case can wait for the sweep, which keeps the turn quick.
        file_case(caller, reply.conversation)
    return reply


@row_locked
def _leave_to_staff(seen: Conversation, messages: Sequence[Message], urgent: Handover.Cause | None) -> Message:
    conversation = locked(seen.id)
    unanswered = Message.objects.filter(pk__in=[message.pk for message in messages], reply=None, redacted=False)
    if not conversation.taken_over_by or not unanswered.update(next_attempt_at=None, is_passed_over=True):
        raise Overtaken
    hand_over(conversation_id=conversation.id, cause=urgent or Handover.Cause.ANSWERS_STAFF, message=_fullest(messages))
    return _unstored(messages[-1], "")


def _commit(caller: Caller, seen: Conversation, messages: list[Message], thought: Thought, is_patient: bool) -> Message:
    plan, last, books = thought.plan, messages[-1], thought.speaker.books
    # The order is locked before the conversation, as it is when staff answer a review.
    decision = _claim(caller, books, seen, last, plan.claiming, thought) if plan.claiming and books else None
    conversation = locked(seen.id)
    has_more = is_patient and conversation.message_count != seen.message_count
    if conversation.last_reply != seen.last_reply or conversation.redacted or conversation.taken_over_by or has_more:
        raise Overtaken
    if conversation.customer_verified != seen.customer_verified:  # A guest has signed in.
        raise Overtaken
    is_proven = thought.speaker.proven_until is not None
    _mark_answered(messages, is_proven=is_proven)
    note_speaker(conversation, thought.speaker, plan.thread, last.created_at)
    _note_progress(conversation, thought, decision, last)
    question = plan.thread.question if plan.asks else None
    options = [asdict(option) for option in question.options] if question else []
    with writing_in(thought.language, seen.tenant.time_zone):
        decided = decision_in_words(books, decision) if decision and books else ""
    reply = Message(
        author=Message.Author.AGENT,
        answers_id=last.id,
        text=joined(decided, plan.told, question.text if question else "") + numbered(options),
        awaiting=question.awaiting if question else "",
        options=options,
        intent=thought.intent,
        trace_id=thought.trace_id,
        decision=decision,
        is_proven=is_proven,
        hands_over=plan.handover is not None,
    )
    append(conversation, reply)
    if plan.handover:
        about = _telling_of(plan.problem, conversation, messages) if plan.handover in Handover.URGENT else None
        hand_over(conversation_id=conversation.id, cause=plan.handover, line_ids=plan.held_lines, message=about)
    if plan.unanswered:
        asked = conversation.messages.filter(author=Message.Author.CUSTOMER, text=plan.unanswered)
        note_unanswered(asked.order_by("number").last() or last)
    return reply


def _telling_of(problem: str, conversation: Conversation, messages: Sequence[Message]) -> int:
    """The number of the message that tells of it, which is an earlier one if the latest only chose an option."""
    said = conversation.messages.filter(author=Message.Author.CUSTOMER).exclude(text="")
    within = said.alias(problem=Value(problem, TextField())).filter(problem__contains=F("text"))
    return _fullest(list(within) or messages)


def _fullest(messages: Sequence[Message]) -> int:
    return max(messages, key=lambda message: len(message.text)).number


def _mark_answered(messages: Sequence[Message], *, is_proven: bool) -> None:
    *earlier, last = (message.pk for message in messages)
    answered = {"next_attempt_at": None, "remark": "", "is_proven": is_proven}
    waiting = Message.objects.filter(redacted=False, is_passed_over=False)
    marked = waiting.filter(pk=last).update(**answered)
    marked += waiting.filter(pk__in=earlier).update(**answered, is_passed_over=True)
    if marked < len(messages):
        raise Overtaken  # By an erasure of one message alone.


def _note_progress(conversation: Conversation, thought: Thought, decision: Decision | None, last: Message) -> None:
    plan, thread = thought.plan, thought.plan.thread
    if thread.question and plan.asks:
        thread = replace(thread, asked_in=conversation.message_count + 1, asked_at=timezone.now())
    conversation.thread, conversation.language = msgspec.to_builtins(thread), thought.language
    if plan.topic not in (None, Topic.OTHER, *SMALL_TALK):
        conversation.topic = conversation.topic or str(plan.topic)
    if decision or (conversation.decision_id is None and (plan.problem or plan.resolution or not conversation.problem)):
        conversation.problem = plan.problem or conversation.problem or last.text
        conversation.resolution, conversation.decision = plan.resolution, decision


def _claim(
    caller: Caller, books: Books, conversation: Conversation, message: Message, offer: Offer, thought: Thought
) -> Decision:
    request = ClaimRequest(
        idempotency_key=f"turn:{message.key_digest}",
        order=offer.order,
        customer=books.customer,
        claim=offer.claim,
        customer_verified=True,
        trace=thought.trace_id,
        customer_reason=thought.plan.problem,
        conversation=conversation.ref,
        address=offer.address,
    )
    # Recall has checked a guest's code itself, so it needs no right of the key's to say who they are.
    decision = request_action(caller=replace(caller, may_verify=True), request=request)
    if decision.outcome == Outcome.DECLINED:
        return decision
    if terms_of(decision.facts, decision.amount_minor, decision.amount_due_minor) != offer.terms:
        raise OfferChanged
    return decision
