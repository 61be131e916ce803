"""The verdicts. A reason outlives an erasure, so it is a fixed phrase and never quotes a text."""

from dataclasses import dataclass
from enum import StrEnum


class Relation(StrEnum):
    UNRELATED = "unrelated"  # Both can be true, or they are about different things.
    SAME = "same"  # The incoming text rewords the existing one, or says less.
    REFINES = "refines"  # The incoming text says all that the existing one does, and more.
    CONTRADICTS = "contradicts"  # Clear evidence that both cannot hold at once.
    UNSURE = "unsure"  # Probably in conflict; a person should look.


@dataclass(frozen=True)
class Comparison:
    relation: Relation
    reason: str


def clash(reason: str, *, clear: bool) -> Comparison:
    return Comparison(Relation.CONTRADICTS if clear else Relation.UNSURE, reason)
