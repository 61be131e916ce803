"""The slow part of a turn, with no lock held: find the orders, understand, recall, and plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.utils import translation
from django.utils.translation import gettext as _

from recall_site.accounts.keys import Caller
from recall_site.values.languages import writing_in
from support.agent.memory import Knowledge
from support.agent.planner.answers import plan_again
from support.agent.planner.guests import GuestTurn
from support.agent.planner.messages import CONFIRM, BeyondProof, Heard, Response, respond
from support.agent.planner.plans import Plan
from support.agent.planner.urgent import urgent_step
from support.agent.planner.waiting import carry_on
from support.agent.replies import joined
from support.agent.speakers import Guest, Speaker, speaker_of
from support.agent.steps import Situation
from support.agent.thread import Thread
from support.guests.proofs import is_shared
from support.models import Conversation, Handover, Message
from support.understanding.catalogue import Catalogue
from support.understanding.form import Fact
from support.understanding.interface import Context
from support.understanding.language import language_for
from support.understanding.letters import body_of
from support.understanding.order_refs import order_refs_in
from support.understanding.questions import Awaiting

EARLIER_MESSAGES = 8
UNKNOWN = Speaker(None, Thread(), Guest())


@dataclass(frozen=True)
class Thought:
    plan: Plan
    language: str
    intent: str  # Empty if the message was not understood.
    facts: tuple[Fact, ...]
    trace_id: UUID | None
    speaker: Speaker


def think(caller: Caller, conversation: Conversation, messages: Sequence[Message], *, has_changed: bool) -> Thought:
    """`has_changed`: these messages say yes, and the ledger has just shown that the offer no longer holds."""
    speaker = speaker_of(caller, conversation, messages)
    try:
        return _think(caller, conversation, messages, speaker, has_changed)
    except BeyondProof:
        thought = _think(caller, conversation, messages, UNKNOWN, has_changed)
        with translation.override(thought.language):
            closed = _("For safety, I have closed the request that was open. Please ask again if you still want it.")
        return replace(thought, plan=replace(thought.plan, told=joined(closed, thought.plan.told)))


def urgent_cause_in(caller: Caller, conversation: Conversation, messages: Sequence[Message]) -> Handover.Cause | None:
    """For messages that the agent leaves to staff. It needs no orders."""
    text = _typed_in(messages)
    step = urgent_step(_situation(caller, conversation, messages[0], UNKNOWN, text), text)
    return step.handover if step else None


def _think(
    caller: Caller, conversation: Conversation, messages: Sequence[Message], speaker: Speaker, has_changed: bool
) -> Thought:
    first, text = messages[0], _typed_in(messages)
    thread = speaker.thread
    heard = Heard(text, _follows_the_question(conversation, thread, first), _staff_said(conversation))
    situation = _situation(caller, conversation, first, speaker, text)
    knowledge, language = situation.knowledge, situation.context.language
    with writing_in(language, conversation.tenant.time_zone):
        if has_changed:
            response = Response(plan_again(situation), CONFIRM)
        elif speaker.books is None:
            response, speaker = GuestTurn(conversation, situation, speaker, heard).respond()
        elif speaker.guest.waiting:
            response, speaker = carry_on(situation, speaker, text)
        else:
            response = respond(situation, heard)
    plan = response.plan
    if plan.claiming:
        knowledge.recall_precedents(plan.problem, is_over_limit=plan.claiming.is_over_limit)
    elif knowledge.trace_id is None and text.strip():
        knowledge.recall_context(text)
    return Thought(plan, language, response.intent, response.facts, knowledge.trace_id, speaker)


def _follows_the_question(conversation: Conversation, thread: Thread, first: Message) -> bool:
    """A message in between that the agent never read, such as one left to staff, may have taken the request back."""
    if not thread.asked_in == conversation.last_reply < first.number:
        return False
    between = conversation.messages.filter(number__gt=thread.asked_in, number__lt=first.number, remark="")
    return first.number == thread.asked_in + 1 or not between.exists()


def _staff_said(conversation: Conversation) -> str:
    if not 0 < conversation.last_staff_reply == conversation.last_reply:
        return ""
    return conversation.messages.values_list("text", flat=True).get(number=conversation.last_reply)


def _typed_in(messages: Sequence[Message]) -> str:
    """A place shared from a map is written out for staff. To the agent it is an attachment."""
    return "\n".join(one.text for one in messages if one.text and not one.envelope.get("is_only_a_place"))


def _situation(caller: Caller, conversation: Conversation, first: Message, speaker: Speaker, text: str) -> Situation:
    def earlier_messages() -> list[tuple[str, str]]:
        if is_shared(conversation) or (conversation.proven_digest and speaker.books is None):
            return []  # They may be someone else's, and describe that person's orders.
        earlier = conversation.messages.filter(number__lt=first.number, remark="").order_by("-number")
        return list(earlier.values_list("author", "text")[:EARLIER_MESSAGES])[::-1]

    books, thread, waiting = speaker.books, speaker.thread, speaker.guest.waiting
    knowledge = Knowledge(caller, books.customer if books and not books.is_for_one_request else "", conversation.id)
    forms = filter(None, (thread.request, *thread.queued, *waiting))
    words = "\n".join((*(form.words for form in waiting), thread.unread, text))
    refs = [*order_refs_in(words), thread.order, *(form.order for form in forms)]
    context = Context(
        orders=books.orders(refs) if books else None,
        catalogue=Catalogue(caller.tenant_id),
        find_answer=knowledge.answer,
        earlier_messages=earlier_messages,
        language=_language(conversation, thread, text),
        now=first.created_at,
        request=thread.request,
        question=thread.question,
    )
    return Situation(context, thread, knowledge, books)


def _language(conversation: Conversation, thread: Thread, text: str) -> str:
    """An address or a product's name says nothing of the customer's language, so an answer does not change it."""
    question = thread.question
    is_an_answer = question and (question.awaiting != Awaiting.TOPIC or question.option_in(body_of(text)))
    return (is_an_answer and conversation.language) or language_for(text, conversation.language)
