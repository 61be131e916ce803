"""Tokens into clauses: a subject, a verb, and slots for the object and each modifier."""

from dataclasses import replace
from itertools import pairwise

from memory.statements import grammar, lexicon
from memory.statements.canonical import canonical
from memory.statements.clauses import ASIDE, LIMIT, OBJECT, Clause, Slot
from memory.statements.dates import fold_dates
from memory.statements.grammar import ARTICLES, PREPOSITIONS, SUBORDINATORS
from memory.statements.lexicon import CUSTOMER, SHOP
from memory.statements.quantities import fold_amounts, fold_numbers
from memory.statements.tokens import Bound, Kind, Phrase, Token, scan, word
from memory.statements.verbs import find_verb, read_verb
from memory.statements.wording import reword, without_hyphens

MAX_CLAUSES = 8  # Clauses are compared pairwise.
MAX_TOKENS = 200

_ADVERBS = grammar.CHANGE_ADVERBS | grammar.IDLE_ADVERBS | grammar.MANNER_ADVERBS
_OWNERS = {"we": SHOP, "our": SHOP} | dict.fromkeys(["she", "he", "her", "his"], CUSTOMER)
_OPENING_STATES = (lexicon.MANY_VALUED_STATES - {"sold"}) | {"not", "based", "located"}
_LABELS = lexicon.ATTRIBUTES | lexicon.LOOSE_ATTRIBUTES | {"shipping", "return", "price", "fee", "cost", "window"}


def parse(text: str, *, same_subject: bool) -> tuple[Clause, ...]:
    """No clauses come back from a text that is too long, or not in English."""
    tokens = scan(text)
    if len(tokens) > MAX_TOKENS or _is_foreign(tokens):
        return ()
    tokens = fold_amounts(fold_dates(fold_numbers(reword(without_hyphens(tokens)))))
    clauses: list[Clause] = []
    for part in _split(tokens):
        clause = _clause(part)
        if clauses and clause.verb and [one.key for one in clause.subject] in ([], ["it"], ["they"]):
            narrowing = tuple(slot for slot in clauses[-1].slots if slot.narrows_subject)
            clause = replace(clause, subject=clauses[-1].subject, slots=narrowing + clause.slots)
        clauses.append(clause)
    return tuple(canonical(one, same_subject=same_subject) for one in clauses) if len(clauses) <= MAX_CLAUSES else ()


def _is_foreign(tokens: list[Token]) -> bool:
    common = [
        token.text
        for at, token in enumerate(tokens)
        if token.kind is Kind.WORD and not token.capital and not _is_in_name(tokens, at)
    ]
    return any(text in grammar.FOREIGN_WORDS or max(text) > "\u024f" for text in common)


def _is_in_name(tokens: list[Token], at: int) -> bool:
    return at > 2 and tokens[at - 1].capital and any(token.capital for token in tokens[at + 1 : at + 3])


def _split(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for at, token in enumerate(tokens):
        if token.key in (".", ";", "!") or (token.key in ("and", "but", ",") and _joins(parts[-1], tokens[at + 1 :])):
            parts.append([])
        if token.key == "but" and not parts[-1]:
            parts[-1].append(word("however"))
        elif token.key not in (".", ";", "!") and (parts[-1] or token.key not in ("and", ",")):
            parts[-1].append(token)
    return [part for part in parts if part]


def _joins(left: list[Token], rest: list[Token]) -> bool:
    """Whether a conjunction joins two clauses, rather than two items of a list."""
    if find_verb(left) is None or any(token.text in SUBORDINATORS for token in left):
        return False
    end = next((at for at, one in enumerate(rest) if one.key in (".", ";", ",", "and", "but")), len(rest))
    right = [token for token in rest[:end] if token.text not in _ADVERBS]
    return len(right) > 1 and right[0].text not in SUBORDINATORS and find_verb(right) is not None


def _clause(tokens: list[Token]) -> Clause:
    stop = next((at for at, one in enumerate(tokens) if at and one.text in SUBORDINATORS), len(tokens))
    adverbs = {one.text for one in tokens[:stop] if one.text in _ADVERBS}
    focus = next((following.key for one, following in pairwise(tokens) if one.text == "only"), "")
    tokens = [one for one in tokens[:stop] if one.text not in _ADVERBS] + tokens[stop:]
    fronted, tokens = _front(tokens)
    tokens = _with_copula(tokens)
    manner, changed = frozenset(adverbs & grammar.MANNER_ADVERBS), bool(adverbs & grammar.CHANGE_ADVERBS)
    if (start := find_verb(tokens)) is None:
        return Clause((), "", (*fronted, *_slots(tokens)), manner=manner, focus=focus, changed=changed)
    if start and tokens[start - 1].text in grammar.NEGATIONS:
        start -= 1
    group = read_verb(tokens, start)
    before, after = tokens[:start], tokens[group.end :]
    negated = group.negated
    if before and before[0].text == "no":
        before, negated = before[1:], not negated
    if after and after[0].text == "no":
        after, negated = after[1:], not negated
    about = _slots(before)
    subject = about.pop(0).phrase if about and about[0].role == OBJECT else ()
    return Clause(
        subject=subject,
        verb=group.verb,
        slots=(*fronted, *(replace(slot, narrows_subject=True) for slot in about), *_slots(after)),
        tense=group.tense,
        perfect=group.perfect,
        passive=group.passive,
        negated=negated,
        manner=manner | group.modals,
        focus=focus,
        indefinite=_is_indefinite(before, after),
        one_of_many=bool(after) and after[0].text in ("a", "an"),
        changed=changed,
    )


def _is_indefinite(before: list[Token], after: list[Token]) -> bool:
    is_one_of = bool(before) and before[0].text in ("a", "an", "one")
    return is_one_of or any(token.text in grammar.INDEFINITES for token in (*before, *after))


def _front(tokens: list[Token]) -> tuple[list[Slot], list[Token]]:
    """Splits off an opening modifier: "On Sundays we open at 10", "For sale items, returns take 14 days"."""
    if tokens and tokens[0].key in (",", ":"):
        return _front(tokens[1:])
    if len(tokens) > 2 and tokens[0].text in PREPOSITIONS | SUBORDINATORS:
        for at in range(2, len(tokens)):
            if tokens[at - 1].kind is Kind.DATE or tokens[at].text in grammar.PRONOUNS | {",", "the"}:
                more, rest = _front(tokens[at:])
                return _slots(tokens[:at]) + more, rest
    return [], tokens


def _with_copula(tokens: list[Token]) -> list[Token]:
    """Supplies the "is" that notes leave out: "Address: 1 Mill Lane", "Allergic to nuts", "Not a member"."""
    texts = [token.text for token in tokens]
    if ":" in texts[1:] and not grammar.AUXILIARIES.intersection(texts):
        at = texts.index(":", 1)
        if tokens[at - 1].key in _LABELS:
            return [*tokens[:at], word("is"), *tokens[at + 1 :]]
    is_rank = len(texts) == 2 and lexicon.CLASS_OF.get(texts[0]) == "tier"
    if texts and (is_rank or texts[0] in _OPENING_STATES):
        return tokens if grammar.AUXILIARIES.intersection(texts) else [word("is"), *tokens]
    return tokens


def _slots(tokens: list[Token]) -> list[Slot]:
    runs: list[tuple[str, list[Token]]] = [(OBJECT, [])]
    for at, token in enumerate(tokens):
        role, run = runs[-1]
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        if role in SUBORDINATORS:
            run.append(token)
        elif following and token.text in PREPOSITIONS | SUBORDINATORS:
            runs.append((token.text, []))
        elif token.amount and token.amount.bound not in (Bound.EXACT, Bound.ROUGHLY) and (run or role == OBJECT):
            runs.append((LIMIT, [token]))
        elif token.amount and [one.key for one in run] in (["open"], ["closed"], ["available"]):
            runs.append(("from", [token]))
        elif token.kind is Kind.DATE and run and run[-1].key not in (",", "and", "or", "of", "-"):
            runs.append(("on", [token]))
        elif token.key == "," and following and following.text == "not":
            runs.append(("instead_of", []))
        elif token.key == "(" or (token.key == "," and following and following.amount and following.amount.dimension):
            runs.append((ASIDE, []))
        elif token.key != ")" and (role, token.text) != ("instead_of", "not"):
            run.append(token)
    # Only an empty object is dropped: a preposition left hanging ("left out in") still tells two texts apart.
    return [Slot(_role(role, run), _phrase(run)) for role, run in runs if run or role != OBJECT]


def _role(role: str, run: list[Token]) -> str:
    return "on" if role in ("in", "at") and run and run[0].kind is Kind.DATE else role


def _phrase(tokens: list[Token]) -> Phrase:
    """Puts the head noun last, so that "the price of the mug" reads as "the mug's price" does."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == "of" and parts[-1] and not any(one.amount for one in parts[-1]):
            parts.append([])
        elif token.text in _OWNERS:
            parts[-1].append(word(_OWNERS[token.text]))
        elif token.text not in ARTICLES and token.text not in ("'s", "current", "its"):
            parts[-1].append(token)
    phrase = [token for part in reversed(parts) for token in part]
    return tuple(phrase[:-1] if phrase and phrase[-1].key == "," else phrase)
