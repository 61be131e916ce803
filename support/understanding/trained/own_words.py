"""Reads an answer that is in the customer's own words, and not an option's number or label."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ledger.rules.facts import Cause
from support.understanding.addresses import address_in
from support.understanding.form import ABOUT_AN_ORDER, ABOUT_GOODS, FAULTS, SMALL_TALK, Form, Item, Remedy, Topic
from support.understanding.interface import Context, CustomerOrder, goods_named
from support.understanding.names import named_in, only_names, stems_of
from support.understanding.order_refs import possible_refs
from support.understanding.questions import BETWEEN_REFS, Awaiting, Fills, Question, filled
from support.understanding.trained.classifier import Classifier, Head, normalised, sure_of
from support.understanding.trained.details import form_for
from support.understanding.trained.reading import (
    FLOWS,
    LIKELY,
    SURE,
    SURE_OF_A_DETAIL,
    Reading,
    read,
)
from support.understanding.words import clauses_of, counts_in, excludes_something

ALL, LATEST, EARLIEST = "all", "latest", "earliest"
# An answer to the very question counts for more than the same words would out of the blue.
SURE_OF_AN_ANSWER = 0.5
MAX_CORRECTION_WORDS = 12


@dataclass(frozen=True)
class Reply:
    reading: Reading
    form: Form
    question: Question
    context: Context
    classifier: Classifier

    @property
    def text(self) -> str:
        return self.reading.text

    @property
    def order(self) -> CustomerOrder | None:
        return self.context.order(self.form.order)

    def says(self, head: Head, at_least: float = LIKELY) -> str | None:
        return sure_of(self.reading.heads[head], at_least)

    def fill(self, fills: Fills, value: object = "") -> Form:
        return filled(self.form, self.question, fills, str(value))


def answered(reply: Reply) -> Form | None:
    """The form with what was asked for, if the words give it."""
    form, order = reply.form, reply.order
    if order and form.items and not form.whole_order and reply.question.awaiting != Awaiting.ORDER:
        # Other goods of the order put in doubt which ones are meant. A variant is named like its siblings.
        chosen = [order.goods[item.line].name for item in form.items if item.line in order.goods]
        others = [line.name for _, line in goods_named(reply.text, [order]) if line.name not in chosen]
        is_a_variant = reply.question.offered(Fills.VARIANT)
        if others and not is_a_variant and not named_in(reply.text, dict(enumerate(chosen))):
            return replace(form, items=(), focus="")
    return _READERS[reply.question.awaiting](reply)


def _topic(reply: Reply) -> Form | None:
    headings = reply.question.offered(Fills.PASSAGE)
    named = named_in(reply.text, headings)
    if len(named) == 1 and len(stems_of(reply.text)) > 1 and only_names(reply.text, [headings[named[0]]]):
        return reply.fill(Fills.PASSAGE, named[0])
    reading = reply.reading
    if (flow := sure_of(reading.flows, LIKELY)) is None:
        # It may be the rest of what they were saying.
        reading = read(f"{reply.form.words}\n{reply.text}", reply.classifier, reply.context)
        flow = sure_of(reading.flows, SURE)
    if flow is None or flow in (*SMALL_TALK, Topic.OTHER):
        return None
    new = form_for(Topic(flow), reading, [reading], reply.context)
    # Naming the topic as "damaged, wrong or missing goods" does not say which.
    is_cause_plain = new.cause and reading.topics.get(new.cause, 1) >= LIKELY
    is_one_clause = len(clauses_of(reply.form.words)) == 1  # Such as "the teapot", sent before "it is cracked".
    earlier = reply.form.words if is_one_clause else reply.form.focus
    focus = f"{earlier} {new.focus}".strip() if new.topic in ABOUT_AN_ORDER else ""
    cause = new.cause if is_cause_plain else None
    return replace(reply.form, topic=new.topic, likely=(), focus=focus, cause=cause, remedy=new.remedy)


def _order(reply: Reply) -> Form | None:
    context, refs = reply.context, list(possible_refs(reply.text))
    offered = [order for ref in reply.question.offered(Fills.ORDER) if (order := context.order(ref))]
    numbered = [order for one in refs if (order := context.order(one.ref))]
    holding = [order for order, _ in goods_named(reply.text, offered) or goods_named(reply.text, context.orders or ())]
    by_age = {LATEST: offered[:1], EARLIEST: offered[-1:]}.get(reply.says(Head.PICKS) or "", [])
    for orders in (numbered, holding, [] if refs else by_age):
        if len({order.ref for order in orders}) == 1:
            return replace(reply.fill(Fills.ORDER, orders[0].ref), focus=f"{reply.form.focus} {reply.text}")
    return replace(reply.form, names_unknown_order=True) if refs and not numbered else None


def _item(reply: Reply) -> Form | None:
    if (order := reply.order) is None:
        return None
    if excludes_something(reply.text):
        return None
    lines = [line for _, line in goods_named(reply.text, [order])]
    if not lines:
        several = [value for value in reply.question.offered(Fills.ITEMS) if BETWEEN_REFS in value]
        if reply.says(Head.PICKS) != ALL:
            return None
        return reply.fill(Fills.ITEMS, several[0]) if several else reply.fill(Fills.EVERYTHING)
    own_words = [stems_of(line.name) & stems_of(reply.text) for line in lines]
    are_rivals = len(set(own_words)) < len(lines)  # "The mug", where there are two kinds.
    if len(lines) > 1 and (are_rivals or not only_names(reply.text, [line.name for line in lines])):
        return None
    return reply.fill(Fills.ITEMS, BETWEEN_REFS.join(line.ref for line in lines))


def _quantity(reply: Reply) -> Form | None:
    if (order := reply.order) is None or (line := order.goods.get(reply.question.line)) is None:
        return None
    count = _count(reply, of=line.quantity, name=line.name, left=line.remaining_units)
    return reply.fill(Fills.QUANTITY, count) if count else None


def _count(reply: Reply, *, of: int, name: str, left: int) -> int | None:
    """Of "2 of the 6" it is the 2. With any other two figures, it is asked again."""
    in_name = counts_in(name, reply.context.language)
    counts = counts_in(reply.text, reply.context.language)
    if len(counts) > 1:
        counts = [count for count in counts if count != of and count not in in_name]
    if len(counts) == 1:
        return counts[0] if 0 < counts[0] <= of else None
    return left if not counts and reply.says(Head.PICKS) == ALL else None


def _cause(reply: Reply) -> Form | None:
    """What they said at first is evidence too, though weaker: it was not plain, or this would not have been asked."""
    chances = now = reply.reading.heads[Head.CAUSES]
    if reply.form.said:
        before = reply.classifier.read(reply.form.first_words)[Head.CAUSES]
        chances = normalised({cause: chance * before[cause] ** 0.5 for cause, chance in now.items()})
    # A fault is paid for without the goods coming back, so it must be plain. Which fault it is matters less.
    if all(sum(one[fault] for fault in FAULTS) >= SURE_OF_A_DETAIL for one in (now, chances)):
        return reply.fill(Fills.CAUSE, max(FAULTS, key=chances.__getitem__))
    cause = sure_of(chances, SURE_OF_AN_ANSWER)
    if cause == Topic.INJURY:
        return reply.fill(Fills.TOPIC, Topic.INJURY)
    return reply.fill(Fills.CAUSE, cause) if cause in (Cause.UNWANTED, Cause.LATE, Cause.PRICE) else None


def _choice(reply: Reply) -> Form | None:
    order = reply.order
    line = order.goods.get(reply.question.line) if order else None
    if line and len(meant := reply.context.catalogue.variants_meant(reply.text, instead_of=line)) == 1:
        return reply.fill(Fills.VARIANT, meant[0])
    chances = reply.reading.heads[Head.REMEDIES]
    is_content_with_money = chances[Remedy.REFUND] + chances[Remedy.EITHER] >= LIKELY
    wants_goods = chances[Remedy.REPLACE] + chances[Remedy.EXCHANGE] >= LIKELY
    remedy = reply.says(Head.REMEDIES) or (Remedy.EITHER if is_content_with_money else Remedy.REPLACE * wants_goods)
    return reply.fill(Fills.REMEDY, remedy) if remedy in tuple(Remedy) and remedy != reply.form.remedy else None


def _address(reply: Reply) -> Form | None:
    address = address_in(reply.text, country=reply.order.country) if reply.order else None
    return replace(reply.form, address=address) if address else None


def _correction(reply: Reply) -> Form | None:
    """What is said to an offer in place of a yes. Whatever it puts in doubt is asked again."""
    form, order = reply.form, reply.order
    if form.topic == Topic.CHANGE_ADDRESS:
        is_an_aside = sure_of(reply.reading.flows, SURE) not in (None, Topic.OTHER, Topic.CHANGE_ADDRESS)
        has_a_figure = any(map(str.isdigit, reply.text))
        return _address(reply) or (None if is_an_aside and not has_a_figure else replace(form, address=None))
    if form.topic not in ABOUT_GOODS or order is None:
        return None
    offered = {item.line for item in form.items}
    if {line.ref for _, line in goods_named(reply.text, [order])} - offered and not form.whole_order:
        return replace(form, items=(), focus="")
    remedy = reply.says(Head.REMEDIES, SURE_OF_A_DETAIL)
    if remedy in tuple(Remedy) and remedy not in (form.remedy, Remedy.EITHER):
        return reply.fill(Fills.REMEDY, remedy)
    has_several = any(order.goods[ref].quantity > 1 for ref in offered if ref in order.goods)
    is_a_count = counts_in(reply.text, reply.context.language) or reply.says(Head.PICKS, SURE_OF_A_DETAIL) == ALL
    if has_several and is_a_count and len(reply.text.split()) <= MAX_CORRECTION_WORDS:
        return replace(form, whole_order=False, items=tuple(Item(one.line, None, one.for_sku) for one in form.items))
    return None


def in_passing(reply: Reply) -> Form | None:
    """The words do not answer the question, but are about the same request, and may settle another part of it."""
    form, reading = reply.form, reply.reading
    if form.topic is None or sure_of(reading.flows, LIKELY) != FLOWS[form.topic]:
        return None
    new = form_for(FLOWS[form.topic], reading, [reading], reply.context)
    return replace(form, cause=form.cause or new.cause, remedy=new.remedy or form.remedy)


_READERS: dict[Awaiting, Callable[[Reply], Form | None]] = {
    Awaiting.TOPIC: _topic,
    Awaiting.ORDER: _order,
    Awaiting.ITEM: _item,
    Awaiting.QUANTITY: _quantity,
    Awaiting.CAUSE: _cause,
    Awaiting.CHOICE: _choice,
    Awaiting.ADDRESS: _address,
    Awaiting.CODE: lambda reply: None,
    Awaiting.CONFIRMATION: _correction,
}
