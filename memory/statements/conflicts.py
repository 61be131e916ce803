"""Whether two clauses can both hold. Every rule is symmetric, or is tried both ways round."""

from collections.abc import Iterator
from dataclasses import replace

from memory.statements import lexicon, rivals
from memory.statements.canonical import FREE
from memory.statements.clauses import OBJECT, Clause, Tense, unmatched
from memory.statements.grammar import FUNCTION_WORDS, HEDGES, VERB_FORMS
from memory.statements.lexicon import CLASS_OF, LIGHT_WORDS, OPPOSITES
from memory.statements.tokens import Amount, Kind, keys
from memory.statements.values import Evidence, amounts_clash, clear_if, differences

Finding = tuple[Evidence, str]
RETRACTION = "retraction"

_RIVALS = [
    (rivals.rival_amounts, "differing quantities"),
    (rivals.rival_dates, "differing dates"),
    (rivals.rival_names, "rival values"),
    (rivals.rival_choices, "rival preferences"),
    (rivals.announced_change, "announced change"),
]


def conflict(first: Clause, second: Clause) -> Finding:
    """The strongest evidence that the two cannot both hold, and its reason."""
    first, second = _without_causes(first), _without_causes(second)
    evidence, reason = max([*_findings(first, second), *_findings(second, first)])
    return (evidence, reason) if reason == RETRACTION else (min(evidence, _ceiling(first, second)), reason)


def _without_causes(clause: Clause) -> Clause:
    if not any(slot.role == "because" for slot in clause.slots):
        return clause
    return replace(clause, slots=tuple(slot for slot in clause.slots if slot.role != "because"))


def _ceiling(first: Clause, second: Clause) -> Evidence:
    """How far any clash between the two can be trusted."""
    manner = first.manner | second.manner
    if "also" in manner and first.negated == second.negated:
        return Evidence.NONE
    if first.indefinite or second.indefinite:
        is_generic = first.tense is second.tense is Tense.PRESENT and not {"some", "another"} & _topic(first)
        return Evidence.SOME if is_generic else Evidence.NONE
    if manner & HEDGES:
        return Evidence.NONE if first.manner & second.manner & HEDGES else Evidence.SOME
    if (first.manner ^ second.manner) - {"only", "always", "also", "can", "again"}:
        return Evidence.SOME
    if first.tense is second.tense is Tense.PAST:
        # Two past events may be two occasions, unless an order number or a date ties them together.
        return clear_if(first.identifiers or first.since or second.since)
    return Evidence.CLEAR


def _findings(first: Clause, second: Clause) -> Iterator[Finding]:
    yield _loose_clash(first, second), "similar wording, differing detail"
    if not first.verb or not second.verb:
        return
    yield _retraction(first, second), RETRACTION
    yield _replaced(first, second), "announced change"
    if keys(first.subject) != keys(second.subject):
        return
    if first.negated != second.negated:
        yield _denial(first, second) if first.negated else Evidence.NONE, "negation"
    elif not first.negated and (first.verb, first.passive) == (second.verb, second.passive):
        match unmatched(first, second):
            case [ours], [theirs] if ours.role == theirs.role and ours.phrase and theirs.phrase:
                pairs = differences(ours.phrase, theirs.phrase)
                if ours.role == OBJECT and len(pairs) == 1 and frozenset(one.text for one in pairs[0]) in OPPOSITES:
                    yield _opposite_states(first, second), "exclusive states"
                for rule, reason in _RIVALS:
                    yield min(rule(first, second, ours, theirs), rule(second, first, theirs, ours)), reason
            case [], [] if first.since and second.since and first.since[0].key == second.since[0].key != "as_of":
                yield Evidence.SOME, "differing dates"


def _opposite_states(first: Clause, second: Clause) -> Evidence:
    if len(first.slot(OBJECT)) > 1:
        return Evidence.NONE  # "Has an open ticket" and "has a closed ticket".
    return clear_if(first.verb == "be")


def _denial(denial: Clause, claim: Clause) -> Evidence:
    implied = lexicon.IMPLIED_VERBS.get(claim.verb, frozenset())
    if (denial.verb, denial.passive) != (claim.verb, claim.passive) and denial.verb not in implied:
        states = {*keys(denial.slot(OBJECT)), *keys(claim.slot(OBJECT))}
        return Evidence.NONE if states != {"in_stock", "available"} else Evidence.SOME
    if denial.tense is not claim.tense and denial.verb != "be":
        return Evidence.NONE if Tense.PAST in (denial.tense, claim.tense) else _denial(denial, _as(claim, denial))
    match unmatched(denial, claim):
        case [], []:
            return clear_if({denial.tense, claim.tense} != {Tense.PAST, Tense.FUTURE} and "only" not in denial.manner)
        case [], extra if not any(slot.narrows_subject or slot.role == OBJECT for slot in extra):
            return Evidence.SOME  # A rule and its exception, or a change of rule.
        case [ours], [theirs] if ours.role == theirs.role and ours.items & theirs.items:
            return Evidence.SOME  # Only part of a list is denied.
        case [ours], [theirs] if {*keys(ours.phrase), *keys(theirs.phrase)} == {"in_stock", "available"}:
            return Evidence.SOME
    return Evidence.NONE


def _as(clause: Clause, other: Clause) -> Clause:
    return replace(clause, tense=other.tense)


def _replaced(change: Clause, old: Clause) -> Evidence:
    """One says "B instead of A", or "switched to B", and the other still says A."""
    if old.negated or change.negated or not change.changed or old.tense is Tense.PAST:
        return Evidence.NONE
    new_slots, old_slots = unmatched(change, old)
    if len(new_slots) != 1 or len(old_slots) != 1 or old_slots[0].narrows_subject or not old_slots[0].phrase:
        return Evidence.NONE
    new, previous = keys(new_slots[0].phrase), keys(old_slots[0].phrase)
    is_named = bool(change.replaces) and previous[-len(change.replaces) :] == keys(change.replaces)
    if keys(change.subject) == keys(old.subject) and is_named:
        return clear_if(change.verb in (old.verb, "switch", "be") and "and" not in previous)
    kinds = {CLASS_OF.get(key) for key in (*new, *previous)}
    is_kindred = len(kinds) == 1 and None not in kinds and new != previous
    is_related = keys(change.subject) == keys(old.subject) or old.head in kinds
    return Evidence.SOME if change.verb == "switch" and is_related and (is_kindred or is_named) else Evidence.NONE


def _retraction(notice: Clause, claim: Clause) -> Evidence:
    verdict = {token.text for token in notice.slot(OBJECT)} if notice.verb == "be" else set()
    if notice.negated or claim.negated or notice.manner & HEDGES or not verdict & (lexicon.DISPROVED | lexicon.ENDED):
        return Evidence.NONE
    if claim.tense is Tense.PAST or _topic(claim) & (lexicon.DISPROVED | lexicon.ENDED):
        return Evidence.NONE  # What happened still happened.
    about = replace(notice, verb="", slots=tuple(slot for slot in notice.slots if slot.narrows_subject))
    named, said = _topic(about) - lexicon.CLAIM_NOUNS - LIGHT_WORDS, _topic(claim) - LIGHT_WORDS
    if not named or not named <= said:
        return Evidence.NONE
    if verdict & lexicon.DISPROVED:
        names_only_subject = named <= set(keys(claim.subject))
        return clear_if(not names_only_subject or (claim.verb == "be" and claim.one_of_many))
    # A discontinued mug is still blue: only a claim that the thing is on offer falls with it.
    rest = said - named - {"sell", "stock", "run", "active", "in_stock"}
    is_unqualified = all(slot.narrows_subject or slot.role in (OBJECT, "on") for slot in notice.slots)
    if not rest and claim.verb != "have":
        return clear_if(is_unqualified and notice.tense is not Tense.FUTURE)
    is_terms = all(token.amount for token in claim.tokens if token.key in rest) and len(named) > 1
    return Evidence.SOME if is_terms and claim.verb != "be" else Evidence.NONE


def _topic(clause: Clause) -> set[str]:
    said = {VERB_FORMS.get(token.text, token.key) for token in clause.tokens if token.kind is not Kind.SYMBOL}
    return (said | {clause.verb}) - FUNCTION_WORDS - {""}


def _loose_clash(first: Clause, second: Clause) -> Evidence:
    """The same words in another construction, with one amount or a "not" between them. Never more than a doubt."""
    if Tense.PAST in (first.tense, second.tense) and first.verb != "say":
        return Evidence.NONE
    ours, theirs = _amounts(first), _amounts(second)
    our_words = _topic(first) - LIGHT_WORDS - ours.keys()
    their_words = _topic(second) - LIGHT_WORDS - theirs.keys()
    if not our_words or our_words - {"not", "no"} != their_words - {"not", "no"}:
        return Evidence.NONE
    is_reworded = not first.verb or (keys(first.subject), first.verb) != (keys(second.subject), second.verb)
    roles = [{slot.role for slot in clause.slots} for clause in (first, second)]
    if any(role in roles[0] and other in roles[1] - roles[0] for role, other in (("to", "from"), ("with", "without"))):
        return Evidence.NONE
    if ("not" in our_words) != ("not" in their_words) or (is_reworded and first.negated != second.negated):
        is_swap = set(keys(first.subject)) & set(keys(second.slot(OBJECT))) and first.verb == second.verb
        return Evidence.SOME if ours.keys() == theirs.keys() and not is_swap else Evidence.NONE
    changed = [ours[key] for key in ours.keys() - theirs.keys()], [theirs[key] for key in theirs.keys() - ours.keys()]
    match changed:
        case [one], [other] if (is_reworded or roles[0] != roles[1]) and one.dimension and amounts_clash(one, other):
            is_label = any(token.amount for token in (*first.subject, *second.subject))
            return Evidence.NONE if is_label else Evidence.SOME
    return Evidence.NONE


def _amounts(clause: Clause) -> dict[str, Amount]:
    tokens = {token.key: FREE if token.key == "free" else token for token in clause.tokens}
    return {key: token.amount for key, token in tokens.items() if token.amount}
