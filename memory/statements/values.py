"""Whether two values for the same thing exclude each other. Each test answers clearly, doubtfully or not at all."""

from enum import IntEnum
from fractions import Fraction

from memory.statements import lexicon
from memory.statements.lexicon import CLASS_OF
from memory.statements.quantities import is_money
from memory.statements.tokens import Amount, Bound, Kind, Phrase, Token, keys

_CONVERSION_SLACK = Fraction(4, 100)
_ROUGH_SLACK = Fraction(15, 100)
_UPPER, _LOWER = (Bound.AT_MOST, Bound.BELOW), (Bound.AT_LEAST, Bound.ABOVE)


class Evidence(IntEnum):
    NONE = 0
    SOME = 1
    CLEAR = 2


def clear_if(condition: object) -> Evidence:
    return Evidence.CLEAR if condition else Evidence.SOME


def differences(first: Phrase, second: Phrase) -> list[tuple[Token, Token]]:
    """The pairs that differ between phrases of one length; nothing if the lengths differ."""
    if len(first) != len(second):
        return []
    return [(ours, theirs) for ours, theirs in zip(first, second, strict=True) if ours.key != theirs.key]


def amounts_clash(first: Amount, second: Amount) -> Evidence:
    is_free = is_money(first) and is_money(second) and not (first.high and second.high)
    if first.dimension != second.dimension and not is_free:
        return _hours_clash(first, second) if {first.dimension, second.dimension} == {"", "clock"} else Evidence.NONE
    slack = _CONVERSION_SLACK if first.system != second.system else 0
    if Bound.ROUGHLY in (first.bound, second.bound):
        slack = _ROUGH_SLACK
    if all(abs(a - b) <= slack * max(abs(a), abs(b)) for a, b in ((first.low, second.low), (first.high, second.high))):
        return Evidence.NONE
    if first.dimension == "clock" and not _hours_clash(first, second):
        return Evidence.SOME  # "5:30" may or may not be 17:30.
    if first.bound != second.bound and {first.bound, second.bound} != {Bound.EXACT, Bound.ROUGHLY}:
        return Evidence.NONE if _fits(first, second) and _fits(second, first) else Evidence.SOME
    if first.dimension == "clock" and first.low < first.high and (first.high <= second.low or second.high <= first.low):
        return Evidence.SOME  # A morning's hours and an afternoon's.
    is_inside = any(a.low <= b.low == b.high <= a.high for a, b in ((first, second), (second, first)))
    counts_days_differently = first.system != second.system and "working" in (first.system, second.system)
    return clear_if(not (is_inside or counts_days_differently or first.bound is Bound.ABOVE))


def _hours_clash(first: Amount, second: Amount) -> Evidence:
    is_same = (first.low - second.low) % 12 == 0 and (first.high - second.high) % 12 == 0
    return Evidence.NONE if is_same else Evidence.CLEAR


def _fits(amount: Amount, limit: Amount) -> bool:
    if limit.bound in _UPPER:
        return amount.low <= limit.high
    return amount.high >= limit.low if limit.bound in _LOWER else True


def classes_clash(first: Phrase, second: Phrase) -> Evidence:
    """Whether they differ only in one word of a class: "morning delivery" and "evening delivery"."""
    match differences(first, second):
        case [(ours, theirs)] if ours.key in CLASS_OF and CLASS_OF[ours.key] == CLASS_OF.get(theirs.key):
            return Evidence.CLEAR
    return Evidence.NONE


def shape(phrase: Phrase) -> str:
    """What sort of value a phrase is. "The address is wrong" gives no rival to "the address is 1 Mill Lane"."""
    kinds = {token.kind for token in phrase}
    for kind in (Kind.EMAIL, Kind.PHONE, Kind.LINK, Kind.DATE):
        if kind in kinds:
            return kind.name
    if kinds & {Kind.CODE, Kind.AMOUNT}:
        return "numbered"
    capitals = [token.capital for token in phrase if token.kind is Kind.WORD]
    return "name" if capitals and capitals[0] and 2 * sum(capitals) >= len(capitals) else "plain"


def identities_clash(first: Phrase, second: Phrase) -> Evidence:
    """Whether two names, addresses or codes are of different things."""
    evidence = _unlike(first, second)
    may_be_alias = not classes_clash(first, second) and (_may_be_alias(first, second) or _may_be_alias(second, first))
    return min(evidence, clear_if(not may_be_alias))


def _unlike(first: Phrase, second: Phrase) -> Evidence:
    if classes_clash(first, second):
        return Evidence.CLEAR
    ours, theirs = (set(keys(phrase)) - {","} for phrase in (first, second))
    if shape(first) != shape(second) or shape(first) == "plain" or ours == theirs or "and" in ours | theirs:
        return Evidence.NONE
    if shape(first) == Kind.PHONE.name and first[-1].key[-9:] == second[-1].key[-9:]:
        return Evidence.NONE  # One number, with and without its country code.
    if len(first) == len(second) == 1 and CLASS_OF.get(first[0].key) != CLASS_OF.get(second[0].key):
        return clear_if({CLASS_OF.get(first[0].key), CLASS_OF.get(second[0].key)} == {"carrier", None})
    return clear_if(not (ours < theirs or theirs < ours))


def _may_be_alias(short: Phrase, full: Phrase) -> bool:
    if not shape(short) == shape(full) == "name":
        return False
    if len(short) == 1 and short[0].text.endswith(("ish", "ese")):
        return True  # A nationality, perhaps.
    if len(short) == 1:
        return short[0].text == "".join(token.text[0] for token in full) or full[0].text.startswith(short[0].text[:3])
    is_shortened = short[0].key != full[0].key and full[0].text.startswith(short[0].text[:2])
    is_titled = short[0].text in ("mr", "mrs", "ms", "miss", "dr")
    return short[-1].key == full[-1].key and (is_titled or is_shortened)


def places_clash(first: Phrase, second: Phrase, *, moved: bool) -> Evidence:
    """As for names, but one place may lie within the other."""
    evidence = _unlike(first, second)
    ours, theirs = _breadth(first), _breadth(second)
    may_be_district = not moved and _is_city(first) != _is_city(second) and shape(first) == "name"
    may_be_part = (first[0].key in lexicon.PARTS_OF_BUILDINGS or second[0].key in lexicon.PARTS_OF_BUILDINGS) and (
        first[0].key != second[0].key and min(len(first), len(second)) <= 2
    )
    return min(evidence, clear_if(ours == theirs < 2 and not may_be_district and not may_be_part))


def _is_city(place: Phrase) -> bool:
    return any(token.text in lexicon.CITIES for token in place)


def _breadth(place: Phrase) -> int:
    name = place[-1].text if shape(place) == "name" and "," not in keys(place) else ""
    if name in lexicon.STREETS:
        return -1
    return 2 if name in lexicon.WIDE_REGIONS or name.endswith("shire") else int(name in lexicon.REGIONS)
