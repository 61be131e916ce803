"""Whether two clauses can both hold. Every rule is symmetric, or is tried both ways round."""

from collections.abc import Iterator
from dataclasses import replace

from memory.statements import lexicon, rivals
from memory.statements.clauses import OBJECT, Clause, Tense, unmatched
from memory.statements.doubts import in_doubt
from memory.statements.gists import Gist
from memory.statements.grammar import HEDGES, words
from memory.statements.lexicon import LIGHT_WORDS, OPPOSITES
from memory.statements.tokens import keys
from memory.statements.values import Evidence, clear_if, differences

Finding = tuple[Evidence, str]
RETRACTION = "retraction"

_HARMLESS_MANNER = words("only always also again however being permanently temporarily")
_GRANTING_VERBS = ("get", "give", "offer")
_RIVALS = [
    (rivals.rival_amounts, "differing quantities"),
    (rivals.rival_dates, "differing dates"),
    (rivals.rival_names, "rival values"),
    (rivals.rival_choices, "rival preferences"),
    (rivals.announced_change, "announced change"),
]


def conflict(one: Gist, other: Gist) -> Finding:
    """The strongest evidence that the two cannot both hold, and its reason."""
    first, second = one.clause, other.clause
    if (
        first.head != second.head
        and one.content.isdisjoint(other.content)
        and first.topic.isdisjoint(second.topic)
        and not (first.changed or second.changed)
    ):
        return Evidence.NONE, ""
    evidence, reason = max([*_findings(first, second), *_findings(second, first)])
    if not evidence and (in_doubt(one, other) or in_doubt(other, one)):
        evidence, reason = Evidence.SOME, "same matter, differing detail"
    return (evidence, reason) if reason == RETRACTION else (min(evidence, _ceiling(first, second)), reason)


def _ceiling(first: Clause, second: Clause) -> Evidence:
    """How far any clash between the two can be trusted."""
    manner = first.manner | second.manner
    if "also" in manner and first.negated == second.negated:
        return Evidence.NONE
    if first.indefinite or second.indefinite:
        is_generic = first.tense is second.tense is Tense.PRESENT and not {"some", "another"} & first.topic
        return Evidence.SOME if is_generic else Evidence.NONE
    if manner & HEDGES:
        # Two guesses can differ, but "may" also grants permission.
        return Evidence.NONE if first.manner & second.manner & HEDGES - {"may"} else Evidence.SOME
    if (first.manner ^ second.manner) - _HARMLESS_MANNER:
        return Evidence.SOME
    if first.tense is second.tense is Tense.PAST:
        # Two past events may be two occasions, unless an order number or a date ties them together.
        return clear_if(first.identifiers or first.since or second.since)
    return Evidence.CLEAR


def _findings(first: Clause, second: Clause) -> Iterator[Finding]:
    yield _retraction(first, second), RETRACTION
    if not first.verb or not second.verb:
        return
    yield _replaced(first, second), "announced change"
    if keys(first.subject) != keys(second.subject):
        return
    if second.verb in lexicon.IMPLIED_VERBS.get(first.verb, ()) and not (first.negated or second.negated):
        first = replace(first, verb=second.verb)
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
    previous = keys(old_slots[0].phrase)
    is_named = bool(change.replaces) and previous[-len(change.replaces) :] == keys(change.replaces)
    if keys(change.subject) == keys(old.subject) and is_named:
        return clear_if(change.verb in (old.verb, "switch", "be") and "and" not in previous)
    return Evidence.NONE


def _retraction(notice: Clause, claim: Clause) -> Evidence:
    verdict = {token.text for token in notice.slot(OBJECT)} if notice.verb == "be" else set()
    if notice.negated or claim.negated or notice.manner & HEDGES or not verdict & (lexicon.DISPROVED | lexicon.ENDED):
        return Evidence.NONE
    if claim.tense is Tense.PAST or claim.topic & (lexicon.DISPROVED | lexicon.ENDED):
        return Evidence.NONE  # What happened still happened.
    about = replace(notice, verb="", slots=tuple(slot for slot in notice.slots if slot.narrows_subject))
    named, said = about.topic - lexicon.CLAIM_NOUNS - LIGHT_WORDS, claim.topic - LIGHT_WORDS
    if not named or not named <= said:
        return Evidence.NONE
    if verdict & lexicon.DISPROVED:
        names_only_subject = named <= set(keys(claim.subject))
        return clear_if(not names_only_subject or (claim.verb == "be" and claim.one_of_many))
    # A discontinued mug is still blue: only a claim that the thing is on offer falls with it.
    rest = said - named - {"sell", "stock", "run", "active", "in_stock"}
    is_unqualified = all(slot.narrows_subject or slot.role in (OBJECT, "on") for slot in notice.slots)
    is_terms = all(token.amount for token in claim.tokens if token.key in rest) and claim.verb in _GRANTING_VERBS
    if is_terms or (not rest and claim.verb != "have"):
        return clear_if(is_unqualified and notice.tense is not Tense.FUTURE)
    return Evidence.NONE
