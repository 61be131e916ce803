"""A clause as bags of stems, which survive a change of word order or part of speech."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from memory.statements import lexicon
from memory.statements.canonical import FREE
from memory.statements.clauses import OBJECT, Clause, Tense
from memory.statements.grammar import FUNCTION_WORDS, VERB_FORMS, stem, words
from memory.statements.tokens import Kind, Phrase, keys

_STEM_LETTERS = 6  # Enough to join "recycled" with "recyclable", and "member" with "membership".


def stems(texts: Iterable[str]) -> frozenset[str]:
    merged = (lexicon.NEAR_SYNONYMS.get(stem(text), stem(text)) for text in texts)
    return frozenset(text.replace("y", "i")[:_STEM_LETTERS] if text.isalpha() else text for text in merged)


KINDS = {one: kind for member, kind in lexicon.CLASS_OF.items() for one in stems([member])}
_ENDINGS = lexicon.ENDED | lexicon.WITHHOLDING
_ENDING_VERBS = frozenset(VERB_FORMS.get(text, text) for text in _ENDINGS)
_DENIALS = words("not no never without none nobody nothing waiting awaiting")
_FILLERS = words("out up back down away any every each fully new left remain stay standard free number")
_CHANGES = stems(lexicon.CHANGING_VERBS)
_MANY = stems(lexicon.MANY_VALUED_VERBS | {"have", "need"})
_IGNORED = stems(lexicon.LIGHT_WORDS | FUNCTION_WORDS | _DENIALS | _FILLERS | {lexicon.CUSTOMER, ""}) | _CHANGES


def content(phrase: Phrase) -> frozenset[str]:
    """Its stems, with the numbers that are labels ("zone 2") and without those that are measures."""
    labels = [one for before, one in pairwise(phrase) if one.amount and not one.amount.dimension and not before.amount]
    said = [one for one in phrase if one.kind is not Kind.SYMBOL and not one.amount]
    return stems(one.key for one in (*labels, *said)) - _IGNORED


class Gist:
    def __init__(self, clause: Clause) -> None:
        # A reason given is no part of what is claimed.
        self.clause = clause = replace(clause, slots=tuple(slot for slot in clause.slots if slot.role != "because"))
        self.predicate = [slot for slot in clause.slots if not slot.narrows_subject]
        self.roles = {slot.role for slot in clause.slots}
        self.said = stems([clause.verb, *(token.key for token in clause.tokens if token.kind is Kind.WORD)])
        self.verb = stems([clause.verb]) - _IGNORED

        subject = [clause.subject, *(slot.phrase for slot in clause.slots if slot.narrows_subject)]
        labels = {token.key for phrase in subject for token in phrase if token.amount}
        self.about = frozenset(labels).union(*map(content, subject))
        self.ending = stems(self._endings())
        self.content = self.about.union(self.verb, *(content(slot.phrase) for slot in self.predicate)) - self.ending

        values = [FREE if one.key == "free" else one for slot in self.predicate for one in slot.phrase]
        self.amounts = {token.amount for token in values if token.amount}
        named = [*(clause.subject if len(clause.subject) == 1 and not clause.is_plural else ()), *values]
        self.names = stems(token.key for token in named if token.capital and token.kind is Kind.WORD)
        texts = {token.text for token in clause.tokens}
        is_absent = _DENIALS & (texts | self.roles) or self.ending or {"run", "out"} <= texts
        self.denies = clause.negated != bool(is_absent)

    def _endings(self) -> set[str]:
        """The words by which it says that something is over. "Ends in May" and "can be cancelled" do not."""
        clause = self.clause
        if "can" in clause.manner:
            return set()
        is_ended = clause.verb in _ENDING_VERBS and (clause.tense is Tense.PAST or clause.passive)
        is_given_up = clause.verb in ("leave", "lose") and clause.perfect and not (clause.passive or clause.negated)
        states = {token.text for token in clause.slot(OBJECT)} & _ENDINGS
        return states | {clause.verb} if is_ended or is_given_up else states

    def own(self, other: "Gist") -> frozenset[str]:
        """What it says that the other does not. Its verb may be only another way to put it."""
        return self.content - other.content - self.verb

    def sorts(self, among: frozenset[str]) -> set[str]:
        """The sorts of value that it gives: dates, names, amounts, colours, carriers."""
        found = {KINDS.get(one, "name") for one in among if one in KINDS or one in self.names}
        found |= {one.kind.name for one in self.clause.tokens if one.kind is not Kind.WORD and stems([one.key]) & among}
        return found | {amount.dimension for amount in self.amounts}

    @property
    def is_english(self) -> bool:
        return bool(self.clause.verb or len(self.clause.slots) > 1 or self.said & (_IGNORED - {""}))

    @property
    def changes(self) -> bool:
        clause = self.clause
        is_handed_over = clause.tense is Tense.PAST and "over" in self.roles
        is_redone = clause.perfect and clause.verb.startswith("re") and clause.verb not in VERB_FORMS
        is_marked = clause.changed or clause.manner & {"again", "only"} or "back" in keys(clause.slot(OBJECT)[:1])
        return bool(is_marked or is_handed_over or is_redone or stems([clause.verb]) & _CHANGES)

    @property
    def is_event(self) -> bool:
        """Whether it only reports what happened, which stays true whatever comes next."""
        clause = self.clause
        if (
            clause.tense is not Tense.PAST
            or clause.verb in ("be", "say")
            or (clause.verb in ("ask", "tell") and self.denies)
        ):
            return False
        return not (clause.perfect or self.changes or self.ending)

    @property
    def lists(self) -> bool:
        """Whether it gives one of what may be many values."""
        clause = self.clause
        is_listing = stems([clause.verb]) & _MANY and not clause.passive and "from" not in self.roles
        is_offer = lexicon.MANY_VALUED_STATES.intersection(keys(clause.slot(OBJECT))) and len(self.predicate) > 1
        is_accepting = clause.verb == "take" and clause.head == lexicon.SHOP
        return bool((is_listing and self.predicate) or is_offer or is_accepting or "can" in clause.manner)
