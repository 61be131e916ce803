"""Reading a message against the customer's orders, and settling a request on one of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from ledger.rules.facts import OrderFacts
from memory.embedding.embedders import Embedder
from support.understanding.meaning import MAX_CHOICES, Awaiting, Intent, Understanding
from support.understanding.rules.baskets import Basket
from support.understanding.rules.catalogue import Catalogue
from support.understanding.rules.counts import Kind
from support.understanding.rules.mentions import Mention, Message, find_mentions
from support.understanding.rules.synonyms import with_synonyms
from support.understanding.rules.tokens import tokens_of
from support.understanding.rules.which_order import Numbered, described_in, numbered_in
from support.understanding.rules.wishes import Want, Wishes, wishes_in


@dataclass(frozen=True)
class Context:
    orders: Sequence[OrderFacts]
    catalogue: Catalogue
    embedder: Embedder | None
    now: datetime

    def read(self, body: str) -> "Reading":
        numbered = numbered_in(body, self.orders)
        tokens = tokens_of(numbered.text, shop_words=self.catalogue)
        return Reading(self, numbered, find_mentions(tokens, self.catalogue))

    def basket(self, order: OrderFacts) -> Basket:
        return Basket(order, self.catalogue.by_order[order.ref])

    def order(self, ref: str) -> OrderFacts | None:
        return next((order for order in self.orders if order.ref == ref), None)


@dataclass(frozen=True)
class Reading:
    context: Context
    numbered: Numbered
    message: Message

    @cached_property
    def text(self) -> str:
        return self.message.text

    @cached_property
    def wishes(self) -> Wishes:
        return with_synonyms(wishes_in(self.message), self.context.catalogue, self.context.embedder)


def holding(mentions: list[Mention], orders: Sequence[OrderFacts]) -> list[OrderFacts]:
    """The orders that hold all these goods or, failing that, some of them."""
    holders = [{product.order for product in mention.products} for mention in mentions if mention.products]
    return [order for order in orders if all(order.ref in refs for refs in holders)] or [
        order for order in orders if any(order.ref in refs for refs in holders)
    ]


def with_enough(wants: list[Want], orders: list[OrderFacts]) -> list[OrderFacts]:
    """Three broken mugs did not come in an order of two. All of them, if none is large enough."""
    too_small: set[str] = set()
    for want in wants:
        bought: Counter[str] = Counter()
        for product in want.mention.products:
            bought[product.order] += product.bought
        if want.count and want.count.kind == Kind.EXACTLY:
            too_small.update(ref for ref, units in bought.items() if units < want.count.number)
    return [order for order in orders if order.ref not in too_small] or orders


def ask_which_order(orders: Sequence[OrderFacts], *, names_unknown_order: bool = False) -> Understanding:
    choices = tuple(order.ref for order in orders[:MAX_CHOICES])
    return Understanding(Intent.REFUND_REQUEST, "", names_unknown_order, unclear=Awaiting.ORDER, choices=choices)


def new_request(reading: Reading, *, under_discussion: str) -> Understanding:
    context, wishes = reading.context, reading.wishes
    mentions = [*(want.mention for want in wishes.wants), *wishes.on_the_order]
    if wishes.is_whole_order:
        mentions += [want.mention for want in wishes.spared]
    holders = holding(mentions, context.orders)
    if reading.numbered.has_unknown and not reading.numbered.orders:
        return ask_which_order(holders, names_unknown_order=True)
    if reading.numbered.orders:
        among = holding(mentions, reading.numbered.orders) or reading.numbered.orders
    elif described := described_in(reading.text, context.orders, context.now):
        among = holding(mentions, described)
        if not among:
            return ask_which_order(holders)
    else:
        holders = with_enough(wishes.wants, holders)
        among = [order for order in holders if order.ref == under_discussion] or holders
    return request_on(among[0], reading) if len(among) == 1 else ask_which_order(among)


def request_on(order: OrderFacts, reading: Reading, *, was_chosen: bool = False) -> Understanding:
    """If the customer was asked to choose the order, goods on their other orders are left for another request."""
    basket, wishes = reading.context.basket(order), reading.wishes
    here = [want for want in wishes.wants if basket.fitting(want.mention) or not want.mention.products]
    basket.fill(replace(wishes, wants=here) if was_chosen and here else wishes)
    return replace(basket.understanding(), leaves_goods_out=was_chosen and 0 < len(here) < len(wishes.wants))
