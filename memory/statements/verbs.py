"""Finds a clause's verb without a tagger, and reads its tense, voice and negation."""

from dataclasses import dataclass, field

from memory.statements import grammar
from memory.statements.clauses import Tense
from memory.statements.grammar import ARTICLES, AUXILIARIES, COPULAS, MODALS, VERB_FORMS, is_past_form
from memory.statements.lexicon import DISPROVED, ENDED, STATES
from memory.statements.tokens import Kind, Token

_BEFORE_NOUN = ARTICLES | grammar.POSSESSIVES | grammar.PREPOSITIONS | {"of", "no"}
_STATE_WORDS = STATES | ENDED | DISPROVED | {"required", "verified", "born"}


@dataclass
class VerbGroup:
    end: int
    verb: str = "be"
    tense: Tense = Tense.PRESENT
    perfect: bool = False
    passive: bool = False
    negated: bool = False
    modals: set[str] = field(default_factory=set)


def find_verb(tokens: list[Token]) -> int | None:
    stop = next((at for at, one in enumerate(tokens) if at and one.text in grammar.SUBORDINATORS), len(tokens))
    scores = [_score(tokens, at) for at in range(stop)]
    return scores.index(max(scores)) if any(scores) else None


def _score(tokens: list[Token], at: int) -> int:
    """How surely this is the main verb. "Orders placed today ship free" has three words that could be."""
    text = tokens[at].text
    before = tokens[at - 1].text if at else ""
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    if text in AUXILIARIES:
        return 0 if before == "to" or before in ARTICLES else 6
    if tokens[at].kind is not Kind.WORD or before in _BEFORE_NOUN or (at and tokens[at].capital):
        return 0
    if text.endswith("ing") or (after and after.text in AUXILIARIES | {"of"}):
        return 0
    if before in grammar.PRONOUNS:
        return 6
    if is_past_form(text):
        return 3 if text in VERB_FORMS else 2
    if VERB_FORMS.get(text) in grammar.PLAIN_VERBS:
        # After a singular noun a verb takes an -s, so "the minimum spend" is still the subject.
        return 6 if text.endswith("s") or before.endswith("s") else 5
    opens_complement = after is not None and (after.amount is not None or after.text in _BEFORE_NOUN)
    if text in VERB_FORMS and at:
        return 5 if opens_complement else 1 if after is None else 4
    if text in VERB_FORMS:
        return int(text.endswith("s"))
    # An unknown word counts only in a frame that is plainly English: "the tank empties at", "the cable spans 3 m".
    is_framed = opens_complement and (tokens[0].text == "the" or tokens[at + 1].text in ARTICLES | {"at"})
    return 2 if at and is_framed and text != tokens[at].key else 0


def read_verb(tokens: list[Token], start: int) -> VerbGroup:
    group = VerbGroup(end=start)
    auxiliaries: list[str] = []
    while group.end < len(tokens) and (text := tokens[group.end].text) in AUXILIARIES | grammar.NEGATIONS:
        if text in grammar.NEGATIONS:
            group.negated = not group.negated
        else:
            auxiliaries.append(text)
        group.end += 1
    group.modals = set(auxiliaries) & (MODALS | {"being"}) - {"will"}
    last = auxiliaries[-1] if auxiliaries else ""
    following = tokens[group.end] if group.end < len(tokens) else None
    text = following.text if following and following.kind is Kind.WORD and not (last and following.capital) else ""
    is_perfect = VERB_FORMS.get(last) == "have" and is_past_form(text)

    if text in _STATE_WORDS and (last in COPULAS or _stands_alone(tokens, group.end, is_perfect or not last)):
        pass  # "Has expired" and "is expired" are one state, and the word is read as its object.
    elif last in COPULAS:
        if is_past_form(text) or (text.endswith("ing") and text in VERB_FORMS):
            group.verb, group.passive = VERB_FORMS.get(text, text), is_past_form(text)
            group.end += 1
    elif (VERB_FORMS.get(last) == "have" and not is_perfect) or not text:
        group.verb = VERB_FORMS.get(last, last)
    else:
        group.verb = VERB_FORMS.get(text, text if is_past_form(text) or not following else following.key)
        group.end += 1

    group.perfect = bool({"has", "have"} & set(auxiliaries)) and (is_perfect or "been" in auxiliaries)
    if "will" in auxiliaries:
        group.tense = Tense.FUTURE
    elif is_perfect or {"was", "were", "did", "had", "been"} & set(auxiliaries) or (not last and is_past_form(text)):
        group.tense = Tense.PAST
    return group


def _stands_alone(tokens: list[Token], at: int, is_finite: bool) -> bool:
    text = tokens[at].text
    return is_finite and is_past_form(text) and (at + 1 == len(tokens) or text == "subscribed")
