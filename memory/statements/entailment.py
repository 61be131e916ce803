"""Whether one clause says everything that another does."""

from memory.statements import lexicon
from memory.statements.clauses import ASIDE, OBJECT, Clause, Slot, Tense, unmatched
from memory.statements.grammar import words
from memory.statements.lexicon import CLASS_OF
from memory.statements.tokens import Bound, Kind, keys

_LISTING_ROLES = words("to in on by with") | {OBJECT}


def entails(fuller: Clause, lesser: Clause) -> bool:
    if not fuller.verb or not lesser.verb:
        return _wording(fuller) == _wording(lesser)
    if _frame(fuller) != _frame(lesser) or not _covers_history(fuller, lesser):
        return False
    extra, missing = unmatched(fuller, lesser)
    if fuller.negated or "only" in fuller.manner:
        # Detail narrows a denial: not to want a red mug is not to want no mug.
        return not missing and all(slot.role == "because" for slot in extra)
    for slot in missing:
        if not (wider := next((one for one in extra if _includes(fuller, one, slot)), None)):
            return False
        extra.remove(wider)
    return all(_adds_detail(fuller, slot) for slot in extra)


def _wording(clause: Clause) -> object:
    return [(slot.role, keys(slot.phrase)) for slot in clause.slots], clause.manner, clause.focus, keys(clause.since)


def _frame(clause: Clause) -> object:
    manner = clause.manner - {"also"}, clause.focus
    return keys(clause.subject), clause.verb, clause.tense, clause.passive, clause.negated, clause.indefinite, manner


def _covers_history(fuller: Clause, lesser: Clause) -> bool:
    if lesser.replaces and keys(lesser.replaces) != keys(fuller.replaces):
        return False
    # "Since March" holds today; "from March" and "as of 2012" may not.
    return keys(fuller.since) == keys(lesser.since) or (not lesser.since and fuller.since[0].key == "since")


def _includes(clause: Clause, wider: Slot, slot: Slot) -> bool:
    if wider.role != slot.role or wider.narrows_subject or slot.narrows_subject or not slot.phrase:
        return False
    if slot.items == wider.items:
        return True
    if slot.role in _LISTING_ROLES and slot.items < wider.items:
        # "Black and white" is not black, and "£5 for a mug and a plate" is not the price of a mug.
        is_blend = clause.verb == "be" and slot.role == OBJECT and slot.phrase[-1].key in CLASS_OF
        return not is_blend and not any(token.amount for token in clause.slot(OBJECT))
    ours, theirs = keys(wider.phrase), keys(slot.phrase)
    if clause.verb == "live" or clause.head == "address":
        return ours[: len(theirs) + 1] == (*theirs, ",") or ours[-len(theirs) - 1 :] == (",", *theirs)
    if slot.role == OBJECT and theirs[0] == "most" and wider.phrase and (share := wider.phrase[0].amount):
        is_majority = share.dimension == "share" and share.low > 50 and share.bound is Bound.EXACT
        return is_majority and tuple(key for key in ours[1:] if key not in ("of", "all")) == theirs[1:]
    if slot.role == OBJECT and ours[-len(theirs) :] == theirs and (clause.tense is Tense.PAST or clause.one_of_many):
        return all(CLASS_OF.get(key) in lexicon.DESCRIBING_CLASSES for key in ours[: -len(theirs)])
    return False


def _adds_detail(clause: Clause, slot: Slot) -> bool:
    """Whether the clause still holds without this slot. Most modifiers restrict: "free for members" is not "free"."""
    if slot.narrows_subject or not slot.phrase:
        return False
    first = slot.phrase[0]
    if slot.role == "because":
        return True
    if slot.role == ASIDE:
        return bool(first.amount) and not any(one.amount for one in slot.phrase[1:]) and "if" not in keys(slot.phrase)
    if clause.verb == "live":
        return slot.role in ("at", "in", "with") and (first.capital or bool(first.amount) or slot.role == "with")
    if slot.role == "by" and first.amount and keys(clause.slot(OBJECT)) == ("late",):
        return True
    if clause.tense is not Tense.PAST or any(token.amount for token in clause.slot(OBJECT) if clause.verb == "be"):
        return False
    if keys(clause.subject) in ((), ("customer",), (lexicon.CUSTOMER,), (lexicon.SHOP,)):
        return False  # People do a thing more than once, so this may be another occasion.
    is_when = slot.role in ("on", "at") and (first.kind is Kind.DATE or bool(first.amount))
    is_how = slot.role in ("by", "with", "to", "from") and (first.capital or first.key in CLASS_OF)
    return is_when or is_how or (slot.role == "about" and clause.verb != "be")
