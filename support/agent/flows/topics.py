"""Small talk, and asking what a message is about."""

from collections.abc import Iterable
from dataclasses import replace

from django.utils.translation import gettext as _

from support.agent.replies import anything_else
from support.agent.steps import Situation, Step
from support.understanding.form import Form, Topic
from support.understanding.letters import body_of
from support.understanding.questions import Awaiting, Fills, Option, Question

MAX_HEADINGS_BESIDE_TOPICS = 2
MENU = (
    Topic.ORDER_STATUS,
    Topic.REFUND_REQUEST,
    Topic.RETURN,
    Topic.EXCHANGE,
    Topic.CANCEL,
    Topic.CHANGE_ADDRESS,
    Topic.REFUND_STATUS,
)


def options_for(topics: Iterable[Topic]) -> list[Option]:
    labels = {
        Topic.ORDER_STATUS: _("Where my order is"),
        Topic.NOT_RECEIVED: _("It says delivered, but has not come"),
        Topic.REFUND_REQUEST: _("Damaged, wrong or missing goods"),
        Topic.RETURN: _("Return something"),
        Topic.EXCHANGE: _("Exchange for another size or colour"),
        Topic.CANCEL: _("Cancel an order"),
        Topic.CHANGE_ADDRESS: _("Change the delivery address"),
        Topic.REFUND_STATUS: _("Where my refund is"),
        Topic.PRODUCT: _("Stock or price"),
        Topic.BILLING: _("A charge or a discount"),
        Topic.INJURY: _("An injury or a danger"),
        Topic.STAFF: _("Something else: talk to a person"),
    }
    return [Option.of(labels[topic], Fills.TOPIC, topic) for topic in dict.fromkeys(topics) if topic in labels]


def ask(situation: Situation, form: Form) -> Step:
    """Offers the likeliest topics and the closest headings. Knowing nothing, it offers the usual topics."""
    is_a_question = form.likely[:1] == (Topic.QUESTION,)
    could_be_a_question = not form.likely or Topic.QUESTION in form.likely
    found = situation.knowledge.answer(form.focus or body_of(form.words)) if could_be_a_question else None
    if found and found.quoted and (form.topic == Topic.OTHER or is_a_question):
        return Step(replace(form, topic=Topic.QUESTION), found.quoted.text)
    passages = ((found.quoted,) if found.quoted else found.options) if found else ()
    headings = [Option.of(one.heading, Fills.PASSAGE, one.id) for one in passages[:MAX_HEADINGS_BESIDE_TOPICS]]
    topics = options_for(form.likely) or options_for(MENU)
    options = [*headings, *topics] if is_a_question else [*topics, *headings]
    question = Question(Awaiting.TOPIC, _("Which of these is it about?"), (*options, *options_for([Topic.STAFF])))
    return Step(replace(form, topic=None), question=question)


def greet(situation: Situation, form: Form) -> Step:
    options = tuple(options_for([*MENU, Topic.STAFF]))
    text = _("Hello. Tell me how I can help, or choose one of these.")
    return Step(Form(Topic.GREETING), question=Question(Awaiting.TOPIC, text, options))


def thank(situation: Situation, form: Form) -> Step:
    return Step(form, f"{_('Thank you for your message.')} {anything_else()}")
