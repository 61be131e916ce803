"""The verdict on two whole texts, from the verdicts on their clauses."""

from dataclasses import dataclass
from functools import lru_cache

from memory.statements.clauses import Clause
from memory.statements.conflicts import RETRACTION, conflict
from memory.statements.entailment import entails
from memory.statements.gists import Gist
from memory.statements.parsing import parse
from memory.statements.relations import Comparison, Relation, clash
from memory.statements.tokens import normalise
from memory.statements.values import Evidence

CACHED_TEXTS = 1024
MAX_PARSED_CHARACTERS = 1500  # Anything longer is a document, and only an equal text is the same as it.

_COMPATIBLE = Comparison(Relation.UNRELATED, "no conflict found")


@dataclass(frozen=True)
class _Reading:
    literal: str
    clauses: tuple[Clause, ...]
    gists: tuple[Gist, ...]


def compare(existing: str, incoming: str, *, same_subject: bool = False) -> Comparison:
    """How `incoming` relates to `existing`. CONTRADICTS and UNSURE do not depend on which is which.

    Pass `same_subject` when both are about one customer, so that "she", "the customer" and no subject at all agree.
    """
    old, new = _read(existing, same_subject), _read(incoming, same_subject)
    if old.literal == new.literal:
        return Comparison(Relation.SAME, "identical wording")
    if not old.clauses or not new.clauses:
        return _COMPATIBLE
    if _covers(old.clauses, new.clauses):
        return Comparison(Relation.SAME, "nothing new")
    if _covers(new.clauses, old.clauses):
        return Comparison(Relation.REFINES, "added detail")
    return _clash(old, new) or _COMPATIBLE


def clear_caches() -> None:
    """Forgets every text seen by this process. Call it on erasure."""
    _read.cache_clear()


@lru_cache(maxsize=CACHED_TEXTS)
def _read(text: str, same_subject: bool) -> _Reading:
    clauses = parse(text, same_subject=same_subject) if len(text) <= MAX_PARSED_CHARACTERS else ()
    return _Reading(normalise(text).casefold().rstrip(".!。। "), clauses, tuple(map(Gist, clauses)))


def _covers(fuller: tuple[Clause, ...], lesser: tuple[Clause, ...]) -> bool:
    if any(map(_may_qualify, fuller)):
        return len(fuller) == len(lesser) and all(map(entails, fuller, lesser))
    # In order, because a later clause leans on the one before: "Order 1 came. The mug broke. Order 2 came. ..."
    remaining = iter(fuller)
    return all(any(entails(one, clause) for one in remaining) for clause in lesser)


def _may_qualify(clause: Clause) -> bool:
    """Whether it might restrict its neighbours: "Shipping is free. Members only." or "..., but sofas cost £20"."""
    points_back = any(token.text in ("this", "that", "these") for token in clause.subject)
    is_exception = clause.manner & {"only", "however"} or clause.topic & {"apply", "exception", "excluded"}
    return not clause.verb or points_back or bool(is_exception)


def _clash(existing: _Reading, incoming: _Reading) -> Comparison | None:
    old, new = existing.clauses, incoming.clauses
    ours, theirs = (frozenset().union(*(clause.identifiers for clause in text)) for text in (old, new))
    if ours and theirs and not ours & theirs:
        return None
    findings = {
        (i, j): conflict(one, other) for i, one in enumerate(existing.gists) for j, other in enumerate(incoming.gists)
    }
    evidence, reason = max(findings.values())
    if not evidence:
        return None
    if evidence is Evidence.SOME:
        return clash(reason, clear=False)
    # Retiring a text retires all its clauses, so each must be contradicted or repeated by the other text.
    settled = [
        (i, j)
        for (i, j), (found, _) in findings.items()
        if found is Evidence.CLEAR or (entails(old[i], new[j]) and entails(new[j], old[i]))
    ]
    whole = len({i for i, _ in settled}) == len(old), len({j for _, j in settled}) == len(new)
    if all(whole) or (reason == RETRACTION and any(whole) and _explains_itself(old if whole[1] else new)):
        return clash(reason, clear=True)
    return clash("partial conflict", clear=False)


def _explains_itself(text: tuple[Clause, ...]) -> bool:
    """Whether it is a notice followed by its grounds: "X was retracted; it was a misprint"."""
    return all(clause.subject == text[0].subject and clause.tense is text[0].tense for clause in text)
