"""Clauses with the same content words in different constructions, and one detail between them.

Word order is ignored here, so nothing found is ever more than a doubt.
"""

from memory.statements.canonical import FREE
from memory.statements.clauses import OBJECT, Clause, Tense
from memory.statements.grammar import VERB_FORMS
from memory.statements.lexicon import CLASS_OF, LIGHT_WORDS, MANY_VALUED_VERBS, OPPOSITES
from memory.statements.tokens import Amount, Bound, keys
from memory.statements.values import Evidence, amounts_clash

_DENIALS = frozenset({"not", "no", "never"})
_OPPOSED_ROLES = (("to", "from"), ("with", "without"), ("before", "after"), ("in", "outside"), ("to", "outside"))
_OPPOSITES = frozenset(frozenset(VERB_FORMS.get(text, text) for text in pair) for pair in OPPOSITES)


def loose_clash(first: Clause, second: Clause) -> Evidence:
    if not _are_comparable(first, second):
        return Evidence.NONE
    ours, theirs = _content(first), _content(second)
    is_doubtful = (
        _one_denies(first, second, ours, theirs)
        or _one_amount_differs(first, second, ours, theirs)
        or _one_word_opposes(first, second, ours, theirs)
    )
    return Evidence.SOME if is_doubtful else Evidence.NONE


def _are_comparable(first: Clause, second: Clause) -> bool:
    if any(clause.tense is Tense.PAST and clause.verb not in ("say", "be") for clause in (first, second)):
        return False
    if not (first.verb or second.verb or len(first.slots) > 1 or first.topic & (LIGHT_WORDS | {"shipping", "free"})):
        return False  # Nothing shows that it is English.
    ours, theirs = _roles(first), _roles(second)
    return not any({one, other} <= ours ^ theirs and (one in ours) != (other in ours) for one, other in _OPPOSED_ROLES)


def _roles(clause: Clause) -> set[str]:
    return {slot.role for slot in clause.slots}


def _amounts(clause: Clause) -> dict[str, Amount]:
    tokens = {token.key: FREE if token.key == "free" else token for token in clause.tokens}
    return {key: token.amount for key, token in tokens.items() if token.amount}


def _content(clause: Clause) -> set[str]:
    return (
        {"ship" if one == "deliver" else one for one in clause.topic} - LIGHT_WORDS - _DENIALS - _amounts(clause).keys()
    )


def _is_reworded(first: Clause, second: Clause) -> bool:
    """Clauses of one construction have been judged by the strict rules already."""
    return not first.verb or (keys(first.subject), first.verb) != (keys(second.subject), second.verb)


def _is_denial(clause: Clause) -> bool:
    return clause.negated != bool(_DENIALS & clause.topic)


def _one_denies(first: Clause, second: Clause, ours: set[str], theirs: set[str]) -> bool:
    if not ours or ours != theirs or _is_denial(first) == _is_denial(second):
        return False
    # "There is no fee" denies a fee of any amount, but agrees with one of nothing.
    denial, claim = (first, second) if _is_denial(first) else (second, first)
    denies_any = denial.head == "there" and not _amounts(denial) and all(one.high for one in _amounts(claim).values())
    if _amounts(first).keys() != _amounts(second).keys() and not denies_any:
        return False
    is_swap = first.verb == second.verb and set(keys(first.subject)) & set(keys(second.slot(OBJECT)))
    return not is_swap and (
        _is_reworded(first, second) or first.negated == second.negated or _roles(first) != _roles(second)
    )


def _one_amount_differs(first: Clause, second: Clause, ours: set[str], theirs: set[str]) -> bool:
    if first.verb in LIGHT_WORDS and ours != theirs:
        theirs = theirs - {second.verb}  # "The lamp is £40" and "the lamp sells for £45".
    has_topic = ours or first.topic - _amounts(first).keys() == second.topic - _amounts(second).keys() != set()
    if not has_topic or ours != theirs or _is_denial(first) or _is_denial(second):
        return False
    if not _is_reworded(first, second) and _roles(first) == _roles(second):
        return False
    mine, others = _amounts(first), _amounts(second)
    match [mine[key] for key in mine.keys() - others.keys()], [others[key] for key in others.keys() - mine.keys()]:
        case [one], [other] if one.dimension or one.bound is not Bound.EXACT:
            is_label = any(token.amount in (one, other) for token in (*first.subject, *second.subject))
            return not is_label and bool(amounts_clash(one, other))
    return False


def _one_word_opposes(first: Clause, second: Clause, ours: set[str], theirs: set[str]) -> bool:
    odd = ours ^ theirs
    if len(ours - theirs) != 1 or len(odd) != 2 or _is_denial(first) or _is_denial(second):
        return False
    if keys(first.subject) != keys(second.subject) or _amounts(first) != _amounts(second):
        return False
    if any(slot.narrows_subject and odd.intersection(keys(slot.phrase)) for slot in first.slots):
        return False
    if {first.verb, second.verb} & (MANY_VALUED_VERBS | {"have", ""}):
        return False
    is_frequency = all(CLASS_OF.get(one) == "frequency" for one in odd) and not _amounts(first)
    return is_frequency or (frozenset(odd) in _OPPOSITES and not odd & {first.verb, second.verb})
