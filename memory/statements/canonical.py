"""Brings different ways of saying one thing to one clause: "moved to York" becomes "now lives in York"."""

from dataclasses import replace
from fractions import Fraction

from memory.statements import lexicon
from memory.statements.clauses import LIMIT, OBJECT, Clause, Slot, Tense
from memory.statements.grammar import VERB_FORMS, is_past_form, words
from memory.statements.lexicon import ATTRIBUTES, CLASS_OF, CUSTOMER, OFFICES, SHOP
from memory.statements.tokens import Amount, Kind, Phrase, keys, measured, word

FREE = measured(Amount(Fraction(0), Fraction(0), "money"), "free")
_CONTACT_WORDS = words("be contacted reached contact communication communicate channel method")


def canonical(clause: Clause, *, same_subject: bool) -> Clause:
    clause = _time_mark(clause)
    if not clause.verb:
        return clause
    for step in _STEPS:
        clause = step(clause)
    return _owner(clause, same_subject)


def _without(clause: Clause, *roles: str) -> tuple[Slot, ...]:
    return tuple(slot for slot in clause.slots if slot.narrows_subject or slot.role not in roles)


def _is_customer(subject: Phrase) -> bool:
    return bool(subject) and subject[0].text in ("customer", "client", CUSTOMER)


def _time_mark(clause: Clause) -> Clause:
    is_span = any(slot.role in ("to", "until") and slot.phrase[:1] and _is_date(slot.phrase) for slot in clause.slots)
    for slot in clause.slots:
        if slot.role in ("as_of", "since", "from") and _is_date(slot.phrase) and not is_span:
            others = tuple(other for other in clause.slots if other is not slot)
            return replace(clause, slots=others, since=(word(slot.role), *slot.phrase))
    return clause


def _is_date(phrase: Phrase) -> bool:
    return len(phrase) == 1 and phrase[0].kind is Kind.DATE


def _replacement(clause: Clause) -> Clause:
    for role in ("instead_of", "over", "to") if clause.verb == "prefer" and clause.slot(OBJECT) else ("instead_of",):
        old = clause.slot(role)
        is_infinitive = role == "to" and old and VERB_FORMS.get(old[0].text) == old[0].text and len(old) > 1
        if old and not is_infinitive:
            return replace(clause, slots=_without(clause, role), replaces=old, changed=role == "instead_of")
    return clause


def _office(clause: Clause) -> Clause:
    """Reads "the post of X at Y is held by Z" and "Z is Y's X" as "Y's X is Z"."""
    subject, value = clause.subject, clause.slot(OBJECT)
    if clause.verb == "hold" and clause.passive and clause.slot("by") and lexicon.POSTS.intersection(keys(subject)):
        slots = (*_without(clause, "by"), Slot(OBJECT, clause.slot("by")))
        clause = replace(clause, verb="be", passive=False, slots=slots, subject=_bare_office(subject))
    elif clause.verb in ("be", "become", "hold") and subject and all(token.capital for token in subject):
        office = _bare_office(tuple(token for token in value if token.text != "new"))
        is_owned = len(office) > 1 or clause.slot("at") or clause.slot("for")
        if office and is_owned and office[-1].key in OFFICES | {"carrier"} and clause.head not in ATTRIBUTES:
            slots = tuple(replace(slot, narrows_subject=True) for slot in _without(clause, OBJECT))
            tense = Tense.PRESENT if clause.verb == "become" else clause.tense
            if not clause.one_of_many:
                clause = replace(clause, subject=office, verb="be", tense=tense, slots=(*slots, Slot(OBJECT, subject)))
    owner = next((slot for slot in clause.slots if slot.narrows_subject and slot.role in ("at", "for")), None)
    if owner and clause.head in ATTRIBUTES:
        others = tuple(slot for slot in clause.slots if slot is not owner)
        return replace(clause, subject=owner.phrase + clause.subject, slots=others)
    return clause


def _role_holder(clause: Clause) -> Clause:
    """Reads "X is managed by Z" as "X's manager is Z", and "we use Z as our carrier" as "our carrier is Z"."""
    if clause.passive and clause.verb in lexicon.OFFICE_OF_VERB and clause.slot("by"):
        office = (*clause.subject, word(lexicon.OFFICE_OF_VERB[clause.verb]))
        slots = (*_without(clause, "by"), Slot(OBJECT, clause.slot("by")))
        return replace(clause, subject=office, verb="be", passive=False, slots=slots)
    role = clause.slot("as")
    if clause.verb == "use" and keys(clause.subject) == keys(role[:1]) == (SHOP,) and role[-1].key in ATTRIBUTES:
        return replace(clause, subject=role, verb="be", slots=_without(clause, "as"))
    return clause


def _bare_office(phrase: Phrase) -> Phrase:
    return phrase[:-1] if len(phrase) > 1 and phrase[-1].key in lexicon.POSTS else phrase


def _new_value(clause: Clause) -> Clause:
    """Reads "X changed from A to B", "we raised X to B" and "the new X is B" as "X is now B"."""
    if clause.verb == "be" and clause.head in ATTRIBUTES | {"price"} and "new" in keys(clause.subject[-3:]):
        owners = keys(clause.subject[: keys(clause.subject).index("new")])
        if set(owners) <= {SHOP, CUSTOMER, "customer"} and len(clause.subject) == len(owners) + 2:
            return replace(clause, subject=tuple(one for one in clause.subject if one.key != "new"), changed=True)
    new = clause.slot("to")
    if clause.verb not in lexicon.CHANGING_VERBS or not new or clause.negated or clause.tense is Tense.PRESENT:
        return clause
    subject = clause.subject + clause.slot(OBJECT)
    if clause.verb == "move" and new[0].kind is not Kind.DATE:
        verb, role = "live", "at" if new[0].amount else "in"
    else:
        verb, role = "be" if subject and subject[-1].key not in (SHOP, CUSTOMER, "customer") else "switch", OBJECT
    return replace(
        clause,
        subject=subject,
        verb=verb,
        slots=(*_without(clause, OBJECT, "to", "from"), Slot(role, new)),
        tense=Tense.PRESENT if clause.tense is Tense.PAST else clause.tense,
        passive=False,
        changed=True,
        replaces=clause.slot("from"),
    )


def _place(clause: Clause) -> Clause:
    is_sited = clause.verb == "be" and clause.head in lexicon.PREMISES and not clause.slot(OBJECT)
    if clause.verb in lexicon.LOCATING_VERBS or (is_sited and (clause.slot("in") or clause.slot("at"))):
        return replace(clause, verb="live", passive=False)
    return clause


def _preference(clause: Clause) -> Clause:
    """Reads "her preferred channel is X" and "prefers to be contacted by X" as "prefers X"."""
    about = keys(clause.subject)
    if clause.verb == "be" and "preferred" in about:
        at = about.index("preferred")
        if about[at + 1 :] and (_CONTACT_WORDS | {"language"}).issuperset(about[at + 1 :]):
            return replace(clause, subject=clause.subject[:at], verb="prefer")
    if clause.verb in ("prefer", "want", "like") and (channel := clause.slot("by")):
        filler = keys(clause.slot(OBJECT) + clause.slot("to"))
        if filler and _CONTACT_WORDS.issuperset(filler):
            return replace(clause, slots=(*_without(clause, OBJECT, "to", "by"), Slot(OBJECT, channel)))
    value = clause.slot(OBJECT)
    if clause.verb == "prefer" and len(value) == 2 and value[1].key == "contact" and value[0].key in CLASS_OF:
        return replace(clause, slots=(*_without(clause, OBJECT), Slot(OBJECT, value[:1])))
    return clause


def _cessation(clause: Clause) -> Clause:
    """Reads "has stopped selling X" as "no longer sells X"."""
    action = clause.slot(OBJECT)
    if clause.verb != "stop" or clause.tense is not Tense.PAST or clause.negated or len(action) < 2:
        return clause
    if not action[0].text.endswith("ing") or not (verb := VERB_FORMS.get(action[0].text)):
        return clause
    slots = (Slot(OBJECT, action[1:]), *_without(clause, OBJECT))
    return replace(clause, verb=verb, slots=slots, tense=Tense.PRESENT, negated=True, changed=True)


def _opening_hours(clause: Clause) -> Clause:
    """Reads "we open on Sundays" as "we are open on Sundays". With a time, it is the moment of opening instead."""
    is_habit = clause.verb == "open" and clause.tense is Tense.PRESENT and not clause.slot(OBJECT)
    if is_habit and clause.slot("on") and len(clause.slots) == 1 and "-" not in clause.slot("on")[0].key:
        return replace(clause, verb="be", slots=(Slot(OBJECT, (word("open"),)), *clause.slots))
    return clause


def _existence(clause: Clause) -> Clause:
    return replace(clause, verb="have") if keys(clause.subject) == ("there",) and clause.verb == "be" else clause


def _shop_voice(clause: Clause) -> Clause:
    """Reads "cards are accepted" as "we accept cards"."""
    state = " ".join(keys(clause.slot(OBJECT))) if clause.verb == "be" else ""
    verb = clause.verb if clause.passive else VERB_FORMS.get(state) if is_past_form(state) else None
    if verb not in lexicon.SHOP_VERBS or clause.tense is not Tense.PRESENT or not clause.subject or clause.identifiers:
        return clause
    if clause.passive and clause.slot(OBJECT):
        return clause
    slots = (Slot(OBJECT, clause.subject), *_without(clause, OBJECT))
    return replace(clause, subject=(word(SHOP),), verb=verb, passive=False, slots=slots)


def _measure(clause: Clause) -> Clause:
    """Reads "the mug costs £8" and "the price of the mug is £8" as "the mug is £8"."""
    if clause.verb not in ("be", "cost", "weigh", "take", "priced", "measure"):
        return clause
    role = next((role for role in (OBJECT, LIMIT, "at") if clause.slot(role)), OBJECT)
    value = (FREE,) if keys(clause.slot(role)) == ("free",) else clause.slot(role)
    if not value or not (amount := value[0].amount) or (role == "at" and clause.verb != "priced"):
        return clause
    dimension = amount.dimension.partition(" ")[0]
    if {"take": "duration", "weigh": "mass", "cost": "money"}.get(clause.verb, dimension) != dimension:
        return clause
    subject = clause.subject
    is_service_fee = clause.head in ("fee", "charge") and lexicon.SERVICES.intersection(keys(subject[-2:]))
    if len(subject) > 1 and (is_service_fee or clause.head in lexicon.MEASURE_NOUNS.get(dimension, ())):
        subject = subject[:-1]
    elif len(subject) > 1 and clause.head in lexicon.MEASURE_ADJECTIVES:
        subject, value = subject[:-1], (*value, word(lexicon.MEASURE_ADJECTIVES[clause.head]))
    slots = (*_without(clause, role), Slot(OBJECT, value))
    return replace(clause, subject=subject, verb="be", passive=False, slots=slots)


def _owner(clause: Clause, same_subject: bool) -> Clause:
    """Drops an owner that goes without saying: the customer when one is given, and otherwise the shop."""
    subject = clause.subject
    if keys(subject) in (("shop",), ("store",), (SHOP, "shop"), (SHOP, "store")):
        subject = (word(SHOP),)
    elif same_subject:
        names_customer = _is_customer(subject) and keys(subject[1:2]) not in (("service",), ("support",))
        subject = subject[1:] if names_customer or keys(subject[:1]) in (("they",), ("their",)) else subject
    elif len(subject) > 1 and subject[0].key == SHOP:
        subject = subject[1:]
    return replace(clause, subject=subject)


_STEPS = (
    _cessation,
    _replacement,
    _office,
    _role_holder,
    _new_value,
    _place,
    _preference,
    _opening_hours,
    _existence,
    _shop_voice,
    _measure,
)
