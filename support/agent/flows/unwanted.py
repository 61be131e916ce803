"""Goods with no fault. Money goes back only for goods that come back, or that never leave."""

from dataclasses import replace

from django.utils.translation import gettext as _

from ledger.models import Product
from ledger.models.catalogue import sku_key
from ledger.rules.facts import Claim, ClaimedLine, Line
from recall_site.values.languages import local_amount
from recall_site.values.text import one_line
from support.agent.flows import cancel
from support.agent.flows.items import MAX_OFFERED, claimed_lines
from support.agent.flows.offers import offer
from support.agent.flows.topics import options_for
from support.agent.replies import NAME_WIDTH, name_of_line
from support.agent.steps import Situation, Step, to_staff
from support.models import Handover
from support.understanding.form import Form, Item, Remedy, Topic
from support.understanding.interface import CustomerOrder
from support.understanding.questions import Awaiting, Fills, Option, Question


def flow(situation: Situation, form: Form, order: CustomerOrder) -> Step:
    if form.remedy == Remedy.CREDIT:
        return to_staff(situation, form, Handover.Cause.NEEDS_A_PERSON)
    if form.remedy in (None, Remedy.EXCHANGE, Remedy.REPLACE):  # With none, they have not yet asked for money back.
        return _exchange(situation, form, order)
    if order.is_unsent:
        return cancel.flow(situation, form)
    return offer(situation, form, order, Claim(claimed_lines(form), action="return", cause=form.cause))


def _variants(situation: Situation, order: CustomerOrder, item: Item) -> list[Product]:
    sku = order.goods[item.line].sku
    family = situation.context.catalogue.family_of(sku)
    return [one for one in family if one.key != sku_key(sku) and one.currency == order.currency]


def _exchange(situation: Situation, form: Form, order: CustomerOrder) -> Step:
    lines = []
    for item in form.items:
        line, variants = order.goods[item.line], _variants(situation, order, item)
        wanted = item.for_sku or (_only_one_named(situation, form, order, line) if form.remedy else "")
        in_stock = [one for one in variants if one.available is None or one.available >= (item.quantity or 1)]
        if not any(one.sku == wanted for one in in_stock):
            asked_for = next((one for one in variants if one.sku == wanted), None)
            return _ask_which(situation, form, order, line, in_stock, asked_for)
        lines.append(ClaimedLine(item.line, item.quantity or 1, for_sku=wanted))
    return offer(situation, form, order, Claim(tuple(lines), action="exchange", cause=form.cause))


def _only_one_named(situation: Situation, form: Form, order: CustomerOrder, line: Line) -> str:
    """A variant that the order also holds may be named as the one that they are keeping."""
    meant = situation.context.catalogue.variants_meant(form.first_words, instead_of=line)
    held = {sku_key(one.sku) for one in order.goods.values()}
    return meant[0] if len(meant) == len(form.items) == 1 and sku_key(meant[0]) not in held else ""


def _ask_which(
    situation: Situation, form: Form, order: CustomerOrder, line: Line, variants: list[Product], gone: Product | None
) -> Step:
    preface = _("I am sorry: {name} is out of stock.").format(name=_name(gone)) if gone else ""
    if not variants and form.remedy:
        none = _("I cannot offer another size or colour of {name}.").format(name=name_of_line(line))
        return to_staff(situation, form, Handover.Cause.NEEDS_A_PERSON, preface or none)
    options = [
        Option.of(f"{_name(one)} ({local_amount(one.price_minor, one.currency)})", Fills.VARIANT, one.sku)
        for one in variants[:MAX_OFFERED]
    ]
    money_back = _("Cancel it, for a refund") if order.is_unsent else _("Return it, for a refund")
    options += [Option.of(money_back, Fills.REMEDY, Remedy.REFUND), *options_for([Topic.STAFF])]
    text = _("What would you like instead of {name}?").format(name=name_of_line(line))
    text = text if variants else _("What would you like to do?")
    return Step(form, question=replace(Question(Awaiting.CHOICE, text, tuple(options), line.ref), preface=preface))


def _name(product: Product) -> str:
    return one_line(str(product), NAME_WIDTH)
