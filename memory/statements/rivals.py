"""Clauses that are alike but for one slot: whether that slot can hold only one value."""

from memory.statements import lexicon
from memory.statements.clauses import LIMIT, OBJECT, Clause, Slot, Tense
from memory.statements.dates import dates_differ
from memory.statements.grammar import words
from memory.statements.lexicon import ATTRIBUTES, CLASS_OF, MANY_VALUED_VERBS
from memory.statements.tokens import Amount, Bound, Kind, keys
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
    if Tense.PAST in (first.tense, second.tense) and first.verb != "be":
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
        return clear_if(ATTRIBUTES.intersection(keys(slot.phrase)))
    if first.head in lexicon.LOOSE_ATTRIBUTES and not amount.dimension:
        return Evidence.NONE  # An identifier, which is for `rival_names`.
    if first.verb in lexicon.MEASURING_VERBS | lexicon.SCHEDULING_WORDS:
        return clear_if(amount.dimension != "clock" or state not in (("closed",), ("open",)) or slot.role != "at")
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
        is_habit = not first.subject or first.subject[-1].text != first.head
        return Evidence.NONE if is_habit and first.verb == "arrive" else clear_if(not is_habit)
    is_only_fact = first.verb == "be" and ours.role in (OBJECT, "on") and len(first.slots) == 1
    happens_once = first.identifiers and (first.tense is Tense.FUTURE or keys(first.slot(OBJECT)) == ("delivered",))
    return Evidence.SOME if is_only_fact or happens_once else Evidence.NONE


def rival_names(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if ours.narrows_subject or theirs.narrows_subject or shape(ours.phrase) == Kind.DATE.name:
        return Evidence.NONE
    if first.verb == "live" and ours.role in ("in", "at"):
        return places_clash(ours.phrase, theirs.phrase)
    evidence = identities_clash(ours.phrase, theirs.phrase)
    if first.verb in lexicon.AFFILIATING_VERBS and ours.role == "for":
        return evidence
    if first.verb == "be" and ours.role == OBJECT:
        return _rival_attributes(first, second, ours, theirs)
    is_usually_one = (
        (first.verb == "work" and ours.role in ("for", "at") and shape(ours.phrase) == "name")
        or (first.verb == "make" and first.passive and ours.role == "in")
        or (first.verb == "assigned" and ours.role == "to")
        or (first.verb in ("wear", "take") and keys(ours.phrase[:1]) == ("size",))
        or (first.verb == "be" and ours.role == "on" and CLASS_OF.get("".join(keys(ours.phrase[:1]))) == "tier")
        or (first.identifiers and ours.role in ("by", "with", "to") and classes_clash(ours.phrase, theirs.phrase))
    )
    return min(evidence, clear_if(first.changed or second.changed)) if is_usually_one else Evidence.NONE


def _rival_attributes(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if any(token.amount and token.amount.dimension for token in (*ours.phrase, *theirs.phrase)):
        return Evidence.NONE
    evidence = identities_clash(ours.phrase, theirs.phrase)
    is_plural = bool(first.subject) and first.subject[-1].text != first.head and first.head != "headquarter"
    is_singled = lexicon.SINGLING_ADJECTIVES.intersection(keys(first.subject))
    if first.head in ATTRIBUTES or is_singled:
        if first.head in ("location", "headquarter", "address"):
            evidence = places_clash(ours.phrase, theirs.phrase)
        if not evidence and is_singled and shape(ours.phrase) == shape(theirs.phrase) == "plain":
            return Evidence.SOME if "favourite" in is_singled or "preferred" in is_singled else Evidence.NONE
        return min(evidence, clear_if(not is_plural))
    if classes_clash(ours.phrase, theirs.phrase):
        # Things are often of two materials, and a range ("the mugs") of several colours.
        is_mix = any(CLASS_OF.get(key) in ("material", "language") for key in keys(ours.phrase))
        return clear_if(not is_plural and not is_mix)
    if first.head in lexicon.LOOSE_ATTRIBUTES:
        return min(evidence, clear_if(first.changed or second.changed))
    is_full_name = shape(ours.phrase) == "name" and min(len(ours.phrase), len(theirs.phrase)) > 1
    is_titled = is_full_name and len(first.subject) > 1 and not (first.one_of_many or second.one_of_many)
    return min(evidence, Evidence.SOME) if is_titled else Evidence.NONE


def rival_choices(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    if ours.narrows_subject or theirs.narrows_subject or first.verb not in ("prefer", "want"):
        return Evidence.NONE
    if classes_clash(ours.phrase, theirs.phrase) and ours.role in (OBJECT, "by", "to", "in"):
        return clear_if(first.verb == "prefer" or first.changed or second.changed)
    is_unknown = len(ours.phrase) == len(theirs.phrase) == 1 and not CLASS_OF.keys() & keys(ours.phrase + theirs.phrase)
    return Evidence.SOME if first.verb == "prefer" and ours.role == OBJECT and is_unknown else Evidence.NONE


def announced_change(first: Clause, second: Clause, ours: Slot, theirs: Slot) -> Evidence:
    """ "Now" replaces the way something is done; where many values can hold ("now ships to Spain") it adds one."""
    if ours.narrows_subject or theirs.narrows_subject or ours.items & theirs.items:
        return Evidence.NONE
    if "only" in first.manner | second.manner and shape(ours.phrase) == shape(theirs.phrase):
        is_kindred = classes_clash(ours.phrase, theirs.phrase) or shape(ours.phrase) == "name"
        return Evidence.SOME if is_kindred else Evidence.NONE
    if not (first.changed or second.changed) or Tense.PAST in (first.tense, second.tense):
        return Evidence.NONE
    if first.verb in MANY_VALUED_VERBS | {"be", "have", "live"} or "can" in first.manner:
        return Evidence.NONE
    if ours.role in _MANNER_ROLES:
        return clear_if(shape(ours.phrase) == shape(theirs.phrase))
    if ours.role == OBJECT and first.verb in ("use", "switch", "prefer"):
        return clear_if(classes_clash(ours.phrase, theirs.phrase))
    return Evidence.NONE
