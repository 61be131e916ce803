"""What is plain from two texts without a model. Pure."""

import re

from memory.keywords import FUNCTION_WORDS, keywords
from recall_site.values.memo import memoised

# A text names what it is about near its start.
MAX_SEARCHED_CHARACTERS = 1_000

_LABEL = r"(?:order|invoice|ticket|case|claim|parcel|shipment|batch|lot|sku|item|product|model|customer|room|table)"
_IDENTIFIER = re.compile(
    rf"""
      (?:\#|\b{_LABEL}\ (?:number|no\.?)\ |^(?:the\ )?(?:{_LABEL}|\w+\ number)\ ) ([a-z-]{{0,12}}\d[\w-]*)
    | \b{_LABEL}\ ([a-z-]{{1,12}}\d[\w-]*|\d{{3}}[\w-]*)  # In mid-sentence, "order 3 days ahead" names no order.
    | ^(?:the\ )?([a-z]{{1,12}}-?\d[\w-]*)  # A code as the subject: "MUG-12 costs £8".
    """,
    re.VERBOSE,
)
# The commonest words of other languages in the Latin alphabet, but for those that are English too.
_FOREIGN_WORD = re.compile(
    r"\b(?:der|das|und|ist|nicht|eine?|keine?|wird|für|bei|het|een|niet|geen|zijn|wordt|le|les|est|une|pas|du|des|sont"
    r"|el|los|las|una|es|que|en|del|por|para|não|il|è|di|della|och|inte|är|ikke|er|jest|nie|hai|nahi|de|la)\b"
)
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00c0-\u024f]")
_VALUE = re.compile(r"(\d+(?:[.,]\d+)*|(?<= )[A-Z][\w'.-]*(?: (?:of |the )?[A-Z][\w'.-]*)*)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_JOIN = re.compile(r",? (?:and|but) ")


@memoised
def identifiers(text: str) -> set[str]:
    return {"".join(groups) for groups in _IDENTIFIER.findall(text[:MAX_SEARCHED_CHARACTERS].casefold())}


def name_different_things(one: str, other: str) -> bool:
    """Such as two orders, of which nothing said can contradict."""
    ours, theirs = identifiers(one), identifiers(other)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def name_one_thing(one: str, other: str) -> bool:
    return not identifiers(one).isdisjoint(identifiers(other))


def is_english(text: str) -> bool:
    words = re.findall(r"\w+", folded := text[:MAX_SEARCHED_CHARACTERS].casefold())
    foreign = len(_FOREIGN_WORD.findall(folded)) + sum(len(_NOT_LATIN.findall(word)) > 1 for word in words)
    return foreign <= sum(word in FUNCTION_WORDS and word not in ("a", "i", "in") for word in words)


def share_most_words(one: str, other: str) -> bool:
    ours, theirs = keywords(one), keywords(other)
    return 2 * len(ours & theirs) >= max(len(ours), len(theirs), 1)


def adds_nothing(text: str, *, to: str) -> bool:
    """Whether every keyword, figure and date of the text is in the other too."""
    return keywords(text) <= keywords(to) and set(re.findall("[£$€¥%]", text)) <= set(to)


def differ_in_one_value(old: str, new: str) -> bool:
    """In one figure or name, as "Returns take 14 days" and "Returns take 30 days from next month" do."""
    (*ours, ending), theirs = (_VALUE.split(text.rstrip(".")) for text in (old, new))
    if len(theirs) <= len(ours) or not theirs[len(ours)].startswith(ending):
        return False
    return ours[::2] == theirs[: len(ours) : 2] and sum(a != b for a, b in zip(ours, theirs, strict=False)) == 1


def statements_in(text: str) -> int:
    """Roughly: "Lives in Leeds and prefers email" makes two, and "We sell salt and pepper" one."""
    parts = (part for sentence in sentences(text) for part in _JOIN.split(sentence))
    return max(1, sum(len(keywords(part)) > 1 for part in parts))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip())
