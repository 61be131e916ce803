"""Checks a form against the customer's own words and orders, whoever filled it. What fails is emptied."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from text_to_num import alpha2digit

from ledger.models.catalogue import sku_key
from ledger.models.delivery import Address
from recall_site.values.countries import country_code
from recall_site.values.languages import LANGUAGES
from recall_site.values.text import normalised
from support.understanding.form import (
    ABOUT_GOODS,
    MAX_FACTS,
    MAX_REQUESTS,
    SMALL_TALK,
    Form,
    Item,
    StatedSum,
    Understanding,
)
from support.understanding.interface import Context, CustomerOrder
from support.understanding.language import ENGLISH, language_of
from support.understanding.order_refs import possible_refs
from support.understanding.sums import sums_in
from support.understanding.words import words_of

MAX_SAID = 6  # Besides the first.
MAX_GROWTH = 2  # Of a text, in translation.
_BETWEEN_SENTENCES = re.compile(r"(?:[.!?]\s|\n)\s*")
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_LINK = re.compile(r"[\w.+-]+@[\w.-]*\w|(?:https?://)?\w[\w-]*(?:\.[a-z][\w-]+)+(?:/\S*\w)?", re.IGNORECASE)


def validated(understood: Understanding, text: str, context: Context) -> Understanding:
    requests = understood.requests[:MAX_REQUESTS]
    update = understood.update
    if update is None and context.request and _sums(text, context) and context.request.order:
        update = context.request  # Whatever the message was taken for, a sum in it is never passed over.
    if update and context.request:
        said = context.request.said
        update = replace(update, said=(*said[:1], *said[1:][-MAX_SAID:], text))
    orders = {order.ref for form in requests if (order := context.order(form.order))}
    checked = (_checked(replace(form, said=form.said or (text,)), context, orders) for form in requests)
    return Understanding(
        requests=tuple(_keeping_sums(form, context) for form in checked),
        update=_checked(update, context, ()) if update and context.request else None,
        facts=tuple(fact for fact in understood.facts if fact.text.strip() and fact.text in text)[:MAX_FACTS],
    )


def _keeping_sums(form: Form, context: Context) -> Form:
    """A sum is not lost because its message was taken for small talk, or the next one for a new request."""
    before = context.request
    if before is None:
        may_be_thanks = any(order.has_claims for order in context.orders or ())
        return replace(form, topic=None) if form.sums and form.topic in SMALL_TALK and not may_be_thanks else form
    may_be_the_same = form.topic in ABOUT_GOODS and before.topic in (None, *ABOUT_GOODS)
    return replace(form, sums=before.sums) if may_be_the_same and not form.sums else form


def _checked(form: Form, context: Context, taken: Collection[str]) -> Form:
    form = _with_order(form, context, taken)
    order = context.order(form.order)
    is_new_sum = not form.is_sum_chosen or (context.request and form.sums == context.request.sums)
    if is_new_sum and (sums := _sums(form.said[-1], context)):
        form = replace(form, sums=sums, is_sum_chosen=False)
    return replace(
        form,
        items=_items(form.items, order, context) if order else (),
        address=form.address if form.address and order and _was_said(form.address, form.words, order) else None,
    )


def _sums(text: str, context: Context) -> tuple[StatedSum, ...]:
    return sums_in(text, {order.currency for order in context.orders}) if context.orders else ()


def _with_order(form: Form, context: Context, taken: Collection[str]) -> Form:
    """An order number in the customer's latest words counts for more than the one in the form.

    `taken`: the orders of all the message's requests. A number that another request has taken is not this one's.
    """
    if context.orders is None:
        return replace(form, order="")
    refs, filled = list(possible_refs(form.said[-1])), context.order(form.order)
    named = {order.ref for one in refs if (order := context.order(one.ref))}
    is_kept = filled and (filled.ref in named or named.issubset(taken))
    is_unknown = not named and any(one.is_labelled and sum(map(str.isdigit, one.ref)) > 2 for one in refs)
    if filled and is_kept and not is_unknown:
        return replace(form, order=filled.ref, names_unknown_order=False)
    ref = named.pop() if len(named) == 1 else ""
    is_unknown = is_unknown or (form.names_unknown_order and not ref)
    whole_order = form.whole_order and not form.order  # If it had an order, it was all of that one.
    return replace(form, order=ref, names_unknown_order=is_unknown, items=(), whole_order=whole_order)


def _items(items: tuple[Item, ...], order: CustomerOrder, context: Context) -> tuple[Item, ...]:
    if len({item.line for item in items}) < len(items) or any(item.line not in order.goods for item in items):
        return ()
    checked = []
    for item in items:
        line = order.goods[item.line]
        family = context.catalogue.family_of(line.sku) if item.for_sku else []
        for_sku = next((one.sku for one in family if one.key == sku_key(item.for_sku) != sku_key(line.sku)), "")
        is_possible = item.quantity is not None and 0 < item.quantity <= line.quantity
        checked.append(Item(item.line, item.quantity if is_possible else None, for_sku))
    return tuple(checked)


def _was_said(address: Address, words: str, order: CustomerOrder) -> bool:
    said = words_of(words)
    parts = [address.name, address.line1, address.line2, address.city, address.region, address.postcode]
    if country_code(address.country) != country_code(order.country):
        names = (country_code(part) for part in re.split(r"[,.\n]", words))
        parts += [] if country_code(address.country) in names else [address.country]
    is_whole = all(map(words_of, (address.line1, address.city, address.postcode, address.country)))
    return is_whole and all(_is_among(part, said) for part in parts)


def _is_among(part: str, said: list[str]) -> bool:
    """In whole words, so that "27 Mill Lane" is not taken for "2 Mill Lane". A postcode may be spaced either way."""
    words = words_of(part)
    runs = ("".join(said[start : start + count]) for start in range(len(said)) for count in (1, 2, 3))
    return set(words) <= set(said) or "".join(words) in runs


def rests_on(translation: str, source: str) -> bool:
    """Whether a model's translation adds no figure, sum, link or sentence to the passages that it cites."""
    language = language_of(source) or ENGLISH
    return (
        0 < len(translation.strip()) <= MAX_GROWTH * len(source)
        and _sentences(translation) <= _sentences(source)
        and set(_LINK.findall(translation)) <= set(_LINK.findall(source))
        and _figures(translation, LANGUAGES) <= _figures(source, [language])
        and all(any(_is_same_sum(one, old) for old in sums_in(source, ())) for one in sums_in(translation, ()))
    )


def _sentences(text: str) -> int:
    return len(_BETWEEN_SENTENCES.findall(text.strip())) + 1


def _figures(text: str, languages: Sequence[str]) -> set[str]:
    """A translation may write 3.95 as 3,95. "One" is left out, since most languages use it for "a"."""
    text = normalised("NFKC", text)
    spelt = {one for language in languages for one in _FIGURE.findall(alpha2digit(text, language, threshold=2))}
    return {re.sub("[,:]", ".", figure) for figure in spelt} | set(re.findall("[£$€¥%]", text))


def _is_same_sum(one: StatedSum, other: StatedSum) -> bool:
    is_same_currency = not one.currencies or not set(one.currencies).isdisjoint(other.currencies)
    return (one.figure, one.is_share) == (other.figure, other.is_share) and is_same_currency
