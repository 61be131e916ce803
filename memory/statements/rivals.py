"""Clauses that are alike but for one slot: whether that slot can hold only one value."""

from memory.statements import lexicon
from memory.statements.clauses import LIMIT, OBJECT, Clause, Slot, Tense
from memory.statements.dates import dates_differ
from memory.statements.grammar import words
from memory.statements.lexicon import ATTRIBUTES, CLASS_OF, MANY_VALUED_VERBS
from memory.statements.quantities import is_money
from memory.statements.tokens import Amount, Bound, Kind, Phrase, keys
from memory.statements.values import (
    Evidence,
    amounts_clash,
    classes_clash,
    clear_if,
    differences,
    identities_clash,
    places_clash,
    shape,
)

_MEASURING_ROLES = words("at by from until after before in for every") | {OBJECT, LIMIT}
_MANNER_ROLES = words("in as by with from through")


def rival_amounts(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    pairs = differences(ours.phrase, theirs.phrase)
    if not pairs or (len(pairs) > 1 and "x" not in keys(ours.phrase)):
        return Evidence.NONE
    one, other = pairs[0]
    before = ours.phrase[: ours.phrase.index(one)]
    if not one.amount or not other.amount or ours.role not in _MEASURING_ROLES:
        return Evidence.NONE
    if before and not one.amount.dimension and before[-1].kind is Kind.WORD and before[-1].key not in ("of", "every"):
        return Evidence.NONE  # A label, as in "aisle 4".
    return min(amounts_clash(one.amount, other.amount), _is_one_measure(first, second, ours, one.amount))


def _is_one_measure(first: Clause, second: Clause, slot: Slot, amount: Amount) -> Evidence:
    state = keys(first.slot(OBJECT))
    is_threshold = slot.role == LIMIT and (amount.bound is not Bound.AT_MOST or amount.dimension != "duration")
    if slot.narrows_subject:
        return Evidence.SOME if slot.role in (LIMIT, "before", "after") else Evidence.NONE
    is_state = first.verb == "be" or (first.verb in lexicon.MEASURING_VERBS and (first.since or second.since))
    if Tense.PAST in (first.tense, second.tense) and not is_state:
        return Evidence.NONE  # Events add up: refunded £12, and later £30.
    if is_threshold:
        return Evidence.SOME
    if slot.role == LIMIT:
        return Evidence.CLEAR
    if slot.role != OBJECT and any(token.amount for token in first.slot(OBJECT)):
        return Evidence.NONE  # The object is the measure, and this only says when it applies.
    if first.verb in MANY_VALUED_VERBS or lexicon.MANY_VALUED_STATES.intersection(state[:1]):
        is_term = slot.phrase[-1].key in ATTRIBUTES | lexicon.LOOSE_ATTRIBUTES or amount.dimension == "duration"
        return Evidence.SOME if is_term else Evidence.NONE
    if slot.role in ("in", "for"):
        return Evidence.CLEAR if amount.dimension == "duration" else Evidence.NONE
    if first.one_of_many and first.verb != "be" and slot.role == OBJECT and len(slot.phrase) > 1:
        # A kettle has one warranty, but a customer may have two vouchers.
        if ATTRIBUTES.intersection(keys(slot.phrase)):
            return Evidence.CLEAR
        return Evidence.NONE if is_money(amount) and first.verb == "have" else Evidence.SOME
    if first.head in lexicon.LOOSE_ATTRIBUTES | lexicon.NUMBERED_THINGS and not amount.dimension:
        return Evidence.NONE  # An identifier, which is for `rival_names`.
    if first.is_plural and first.head in ("gift_card", "voucher") and is_money(amount):
        return Evidence.NONE  # They come in several values.
    if first.verb in lexicon.MEASURING_VERBS | lexicon.SCHEDULING_WORDS:
        # A shop opens once a day, but tours start, and a class is held, at several times.
        recurs = slot.role == "at" and (first.verb == "be" or (first.is_plural and first.verb in ("start", "arrive")))
        return clear_if(amount.dimension != "clock" or not recurs or first.head in ATTRIBUTES | {"cutoff"})
    is_personal = keys(first.subject) in ((), ("customer",), (lexicon.CUSTOMER,))
    is_property = slot.role == "at" or (slot.role == OBJECT and amount.dimension)
    return clear_if(is_property and amount.dimension != "clock" and not is_personal and "can" not in first.manner)


def rival_dates(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if ours.narrows_subject or len(ours.phrase) != 1 or len(theirs.phrase) != 1:
        return Evidence.NONE
    one, other = ours.phrase[0], theirs.phrase[0]
    if not (one.kind is other.kind is Kind.DATE and dates_differ(one, other)):
        return Evidence.NONE
    is_scheduled = lexicon.SCHEDULING_WORDS.intersection((first.verb, *keys(first.slot(OBJECT))))
    if ours.role == "until" or (first.verb == "be" and first.head in ("deadline", "date", "birthday", "cutoff")):
        return Evidence.CLEAR
    if is_scheduled:
        # "Deliveries arrive on Monday" is a habit, and they may arrive on Thursday too.
        is_habit = not first.subject or first.is_plural
        return Evidence.NONE if is_habit and first.verb == "arrive" else clear_if(not is_habit)
    is_only_fact = first.verb == "be" and ours.role in (OBJECT, "on") and len(first.slots) == 1
    happens_once = first.identifiers and (first.tense is Tense.FUTURE or keys(first.slot(OBJECT)) == ("delivered",))
    is_planned = ours.role == "on" and "-" in one.key and first.tense is not Tense.PAST and first.verb != "be"
    is_planned = is_planned and not first.is_plural and first.head != lexicon.SHOP
    return Evidence.SOME if is_only_fact or happens_once or is_planned else Evidence.NONE


def rival_names(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if ours.narrows_subject or theirs.narrows_subject or shape(ours.phrase) == Kind.DATE.name:
        return Evidence.NONE
    if first.verb == "live" and ours.role in ("in", "at"):
        return places_clash(ours.phrase, theirs.phrase, moved=first.changed or second.changed)
    evidence = identities_clash(ours.phrase, theirs.phrase)
    if first.verb in lexicon.AFFILIATING_VERBS and ours.role == "for":
        return evidence
    if first.verb == "be" and ours.role == OBJECT:
        return _rival_attributes(first, second, ours, theirs)
    if not _is_usually_one(first, ours):
        return Evidence.NONE
    if not evidence and ours.role in ("to", "from", "at") and _differ_in_name(ours.phrase, theirs.phrase):
        evidence = Evidence.SOME
    if not evidence and ours.role == "by" and first.passive and len(ours.phrase) == len(theirs.phrase) == 1:
        evidence = Evidence.SOME
    return min(evidence, Evidence.SOME)


def _is_usually_one(clause: Clause, slot: Slot) -> bool:
    """A standing arrangement usually has one agent, place or means, though nothing rules out a second."""
    state = keys(clause.slot(OBJECT))
    if clause.tense is Tense.PAST:
        is_handling = clause.identifiers and slot.role in ("by", "with", "to") and clause.passive
        return bool(is_handling) or state == ("born",) or (clause.verb, slot.role) == ("make", "in")
    if lexicon.MANY_VALUED_STATES.intersection(state):
        return False
    if (clause.verb, slot.role) in lexicon.USUALLY_SINGLE_SLOTS:
        return shape(slot.phrase) != "numbered"
    if slot.role == OBJECT:
        is_sized = keys(slot.phrase[:1]) == ("size",) and clause.verb in ("wear", "take")
        return is_sized or (clause.verb in ("have", "use") and slot.phrase[-1].key in ATTRIBUTES)
    if slot.role not in _MANNER_ROLES | {"at", "to", "on"} or (
        slot.role == "to" and clause.verb in ("ship", "deliver")
    ):
        return False
    if slot.role != "by" and ((clause.verb == "be" and state) or any(token.amount for token in clause.slot(OBJECT))):
        return False  # It says where the rest applies: "free in Wales", "£4 with DHL".
    is_many = clause.verb in MANY_VALUED_VERBS | {"have", "use"} and not (clause.passive and slot.role == "by")
    return not is_many and ("can" not in clause.manner or shape(slot.phrase) in (Kind.EMAIL.name, Kind.PHONE.name))


def _differ_in_name(first: Phrase, second: Phrase) -> bool:
    return bool(pairs := differences(first, second)) and all(one.capital and other.capital for one, other in pairs)


def _rival_attributes(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if any(token.amount and token.amount.dimension for token in (*ours.phrase, *theirs.phrase)):
        return Evidence.NONE
    evidence = identities_clash(ours.phrase, theirs.phrase)
    is_plural = first.is_plural and first.head != "headquarter"
    is_singled = lexicon.SINGLING_ADJECTIVES.intersection(keys(first.subject))
    if first.head in ATTRIBUTES or is_singled:
        if first.head in ("location", "headquarter", "address"):
            evidence = places_clash(ours.phrase, theirs.phrase, moved=first.changed or second.changed)
        if not evidence and is_singled and shape(ours.phrase) == shape(theirs.phrase) == "plain":
            return Evidence.SOME if "favourite" in is_singled or "preferred" in is_singled else Evidence.NONE
        return min(evidence, clear_if(not is_plural))
    if classes_clash(ours.phrase, theirs.phrase):
        # Things are often of two materials, and a range ("the mugs") of several colours.
        is_mix = any(CLASS_OF.get(key) in ("material", "language") for key in keys(ours.phrase))
        return clear_if(not is_plural and not is_mix)
    if first.head in lexicon.LOOSE_ATTRIBUTES:
        return min(evidence, clear_if(first.changed or second.changed or shape(ours.phrase) == Kind.PHONE.name))
    is_full_name = shape(ours.phrase) == "name" and min(len(ours.phrase), len(theirs.phrase)) > 1
    is_titled = is_full_name and len(first.subject) > 1 and not (first.one_of_many or second.one_of_many)
    return min(evidence, Evidence.SOME) if is_titled else Evidence.NONE


def rival_choices(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if ours.narrows_subject or theirs.narrows_subject or first.verb not in ("prefer", "want"):
        return Evidence.NONE
    if classes_clash(ours.phrase, theirs.phrase) and ours.role in (OBJECT, "by", "to", "in"):
        return clear_if(first.verb == "prefer" or first.changed or second.changed)
    is_unknown = len(ours.phrase) == len(theirs.phrase) == 1 and not CLASS_OF.keys() & keys(ours.phrase + theirs.phrase)
    is_one_choice = first.verb == "prefer" and ours.role in (OBJECT, "to") and is_unknown
    is_variant = first.verb == "prefer" and len(differences(ours.phrase, theirs.phrase)) == 1 < len(ours.phrase)
    is_variant = is_variant and not CLASS_OF.keys() & keys(ours.phrase + theirs.phrase)
    return Evidence.SOME if is_one_choice or is_variant else Evidence.NONE


def announced_change(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    """A "now" replaces the form in which a task is done. A new means, source or place may only add to the old one."""
    if not (first.changed or second.changed) or Tense.PAST in (first.tense, second.tense) or "can" in first.manner:
        return Evidence.NONE
    if ours.narrows_subject or ours.items & theirs.items or first.verb in MANY_VALUED_VERBS | {"be", "have", "take"}:
        return Evidence.NONE
    is_same_task = first.passive or first.slot(OBJECT)
    is_form = ours.role in ("in", "as") and shape(ours.phrase) == shape(theirs.phrase) == "plain"
    return Evidence.CLEAR if is_same_task and is_form else Evidence.NONE
