"""The shape that a statement is parsed into."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from memory.statements.grammar import FUNCTION_WORDS, VERB_FORMS
from memory.statements.tokens import Kind, Phrase, Token, keys

OBJECT = ""
LIMIT = "limit"  # A bounded amount: "within 30 days", "over £50".
ASIDE = "aside"  # What a comma or bracket adds.
SEPARATORS = frozenset({",", "and"})


class Tense(Enum):
    PAST = auto()
    PRESENT = auto()
    FUTURE = auto()


@dataclass(frozen=True)
class Slot:
    """An object or a modifier. Its role is its preposition, or one of the roles above."""

    role: str
    phrase: Phrase
    narrows_subject: bool = False  # "The shop in Leeds is open", as against "the shop is in Leeds".

    @property
    def identity(self) -> tuple[str, tuple[str, ...]]:
        return self.role, keys(self.phrase)

    @property
    def items(self) -> frozenset[tuple[str, ...]]:
        """The members of a list such as "France, Spain and Italy"; any other phrase is its own only member."""
        if "and" not in keys(self.phrase):
            return frozenset({keys(self.phrase)})
        members: list[list[str]] = [[]]
        for key in keys(self.phrase):
            if key in SEPARATORS:
                members.append([])
            else:
                members[-1].append(key)
        return frozenset(tuple(member) for member in members if member)


@dataclass(frozen=True)
class Clause:
    subject: Phrase
    verb: str  # The base form; empty when none was found.
    slots: tuple[Slot, ...]
    tense: Tense = Tense.PRESENT
    perfect: bool = False  # "Has been sent", which says how things stand, as "was sent" need not.
    passive: bool = False
    negated: bool = False
    manner: frozenset[str] = frozenset()  # Modals, hedges and adverbs such as "only".
    focus: str = ""  # The word after "only", which moves the meaning as it moves.
    indefinite: bool = False  # "A parcel", which need not be the same one each time.
    one_of_many: bool = False  # Its object is indefinite: "is a manager", "has a voucher".
    changed: bool = False  # It announces a change: "now", "no longer", "switched to".
    replaces: Phrase = ()  # What it says no longer holds: "instead of X", "from X".
    since: Phrase = ()  # When it became or becomes true.

    def slot(self, role: str) -> Phrase:
        return next((one.phrase for one in self.slots if one.role == role and not one.narrows_subject), ())

    @property
    def head(self) -> str:
        return self.subject[-1].key if self.subject else ""

    @property
    def is_plural(self) -> bool:
        return bool(self.subject) and self.subject[-1].kind is Kind.WORD and self.subject[-1].text != self.head

    @property
    def tokens(self) -> list[Token]:
        return [*self.subject, *(token for slot in self.slots for token in slot.phrase)]

    @cached_property
    def topic(self) -> frozenset[str]:
        """Its content words, whatever their order or part of speech."""
        said = {VERB_FORMS.get(token.text, token.key) for token in self.tokens if token.kind is not Kind.SYMBOL}
        return frozenset(said | {self.verb}) - FUNCTION_WORDS - {""}

    @property
    def identifiers(self) -> frozenset[str]:
        """The order numbers and codes that pin down what it is about."""
        about = [*self.subject, *(token for slot in self.slots if slot.narrows_subject for token in slot.phrase)]
        if not self.verb:  # Its verb was not recognised, so its subject is somewhere among the rest.
            about += [one for before, one in pairwise(self.tokens) if before.key == "order"]
        return frozenset(one.key for one in about if one.kind is Kind.CODE or (one.amount and not one.amount.dimension))


def unmatched(first: Clause, second: Clause) -> tuple[list[Slot], list[Slot]]:
    """The slots of each that the other lacks."""
    ours, theirs = ({slot.identity for slot in clause.slots} for clause in (first, second))
    return (
        [slot for slot in first.slots if slot.identity not in theirs],
        [slot for slot in second.slots if slot.identity not in ours],
    )
