"""Hides who a case was about, so that other agents can still learn how it was resolved.

Recall masks all that it knows of the customer. It cannot know every address that staff type, so it also masks whatever
is shaped like a name, an address or a reference. Hiding a word too many costs little.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from memory.log.drafts import EvidenceType
from memory.models import Version
from recall_site.customers.identifiers import EMAIL
from recall_site.db.prepared import Params, Prepared
from recall_site.models import Identifier
from recall_site.values.text import folded

MASK = "[…]"

# Higher apps add what else identifies a customer, such as their order numbers: pairs of a customer's id and a text.
MORE_PARTICULARS: list[Callable[[Collection[UUID]], Iterable[tuple[UUID, str]]]] = []
# Likewise, where their parcels went and to whom. These are read only for a resolution that will be shown.
DELIVERY_DETAILS: list[Callable[[Collection[UUID]], Iterable[tuple[UUID, str]]]] = []

_IDENTIFIERS = Prepared(
    lambda: Identifier.objects.filter(customer_id__in=Params("ids")).values_list(
        "customer_id", "customer__name", "value", "digest", "is_first_holder"
    )
)
_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[^\s,;()\"“”<>]*[^\s,;()\"“”<>.:!?]")
_MONEY_OR_SHARE = re.compile(r"[-+]?(?:[£$€¥₹][\d.]+|\d+\.\d\d|[\d.]+[%£$€])")
_SMALL_NUMBER = re.compile(r"\d{1,3}(?:-\d{1,2})?")
_LINK_OR_HANDLE = re.compile(r"@|://|^www\.")
_LEADS_TO_A_NAME = re.compile("mrs?|ms|miss|mx|dr|order|number|flat|apartment|apt|unit|box", re.IGNORECASE)
_ENDS_A_STREET = re.compile(
    "road|rd|street|st|lane|ln|avenue|ave|drive|way|close|court|crescent|place|square|terrace|gardens|grove|hill|row"
    "|walk|park|mews|boulevard|blvd|highway",
    re.IGNORECASE,
)
_STREET_WORDS = 4
# Finds an address in a customer's message. It runs to the end of its clause.
_GIVEN_ADDRESS = re.compile(
    r"\b(?:address(?: is| to|:)|mov(?:ed|ing) to|liv(?:e|ing) (?:at|in)"
    r"|(?:send|deliver|ship|post|redirect)(?: \w+){0,3} to)"
    r"(.{1,200}?)(?=[.!?;](?:\s|$)|\b(?:and|but|as|so|because|for|if|when|with|please|instead)\b|$)",
    re.IGNORECASE | re.DOTALL,
)
_NO_PART_OF_AN_ADDRESS = {"the", "a", "my", "me", "you", "new", "now", "is", "it", "to", "at", "in", "of", "on", "or"}


@dataclass
class Particulars:
    """What is known of one customer."""

    digests: set[str] = field(default_factory=set)  # The digests of their identifiers.
    names: set[str] = field(default_factory=set)  # Single words, which are masked inside a token too.
    tokens: set[str] = field(default_factory=set)  # Identifiers and references, which are masked whole.
    delivery: set[str] = field(default_factory=set)  # The words of their addresses, recipients and tracking numbers.

    def add(self, text: str) -> None:
        self.tokens.update(token.lstrip("#") for token in _TOKEN.findall(folded(text)))

    def are_in(self, token: str) -> bool:
        plain = folded(token)
        words = _WORD.findall(plain)
        if not (self.delivery.isdisjoint(words) or _MONEY_OR_SHARE.fullmatch(token)):
            return True
        return plain.lstrip("#") in self.tokens or any(word in self.names or word in self.tokens for word in words)


def particulars_of(customer_ids: Collection[UUID]) -> dict[UUID | None, Particulars]:
    found: dict[UUID | None, Particulars] = {id: Particulars() for id in customer_ids}
    if not found:
        return found
    for id, name, value, digest, is_first_holder in _IDENTIFIERS.rows(ids=customer_ids):
        mailbox = value.partition("@")[0] if EMAIL.fullmatch(value) else ""  # Often their name.
        found[id].names.update(word for word in _WORD.findall(folded(f"{name} {mailbox}")) if len(word) > 1)
        found[id].add(value)
        if is_first_holder:
            found[id].digests.add(digest)
    for read in MORE_PARTICULARS:
        for id, text in read(customer_ids):
            found[id].add(text)
    return found


def add_deliveries(customers: Mapping[UUID, Particulars]) -> None:
    """A small number says nothing alone, and may be a count. It is masked only beside the rest of an address."""
    for read in DELIVERY_DETAILS if customers else ():
        for id, text in read(list(customers)):
            words = {one for one in _WORD.findall(folded(text)) if len(one) > 1 and not _SMALL_NUMBER.fullmatch(one)}
            customers[id].delivery |= words - _NO_PART_OF_AN_ADDRESS


def reveals(ref: str, customer: Particulars) -> bool:
    """Whether a case's ref was made from something that identifies its customer."""
    digits = re.sub(r"\D", "", ref)
    has_their_phone = any(len(one) > 8 and one[-9:] in digits for one in customer.tokens)
    return "@" in ref or has_their_phone or any(map(customer.are_in, _TOKEN.findall(ref)))


def masked(case: Version, customer: Particulars) -> str:
    """Its resolution, with each run of hidden words as one mask."""
    text, tokens = case.resolution, list(_TOKEN.finditer(case.resolution))
    orders = {one["value"].lstrip("#").casefold() for one in case.evidence if one["type"] == EvidenceType.ORDER}
    hidden = [customer.are_in(token[0]) or token[0].lstrip("#").casefold() in orders for token in tokens]
    if not case.is_composed:  # Recall's own sentences hold only amounts and the names of goods.
        hidden = _Sentences(text, tokens, theirs=f"{case.title} {case.text}").with_likely_particulars(hidden)
    pieces, done = [], 0
    for is_hidden, run in groupby(zip(hidden, tokens, strict=True), key=lambda pair: pair[0]):
        if is_hidden:
            spans = [token.span() for _, token in run]
            pieces += [text[done : spans[0][0]], MASK]
            done = spans[-1][1]
    return "".join([*pieces, text[done:]])


class _Sentences:
    """A text that a person wrote, beside the customer's own words, from which it may have copied their address."""

    def __init__(self, text: str, tokens: list[re.Match[str]], theirs: str) -> None:
        self.words = [token[0] for token in tokens]
        ends = [0, *(token.end() for token in tokens)]
        self.gaps = [text[end : token.start()] for end, token in zip(ends, tokens, strict=False)]  # Before each word.
        self.theirs = {token.casefold() for token in _TOKEN.findall(theirs)}
        self.their_address = set(_TOKEN.findall(folded(" ".join(_GIVEN_ADDRESS.findall(theirs)))))

    def with_likely_particulars(self, known: list[bool]) -> list[bool]:
        hidden = [is_known or self._is_telling(at) for at, is_known in enumerate(known)]
        for at in range(len(hidden)):
            for inside in self._street_from(at):
                hidden[inside] = True
        # An address goes on after its street, and has its house number before or after it.
        for at in range(1, len(hidden)):
            continues = "," in self.gaps[at] and self.words[at].casefold() in self.theirs and self._ends_a_part(at)
            hidden[at] |= hidden[at - 1] and self._joins(at) and (continues or self._could_belong(at))
        for at in reversed(range(len(hidden) - 1)):
            hidden[at] |= hidden[at + 1] and self._joins(at + 1) and self._could_belong(at)
        return hidden

    def _is_telling(self, at: int) -> bool:
        word, before = self.words[at], self.words[at - 1] if at else ""
        follows_a_label = bool(_LEADS_TO_A_NAME.fullmatch(before))
        if _LINK_OR_HANDLE.search(word) or folded(word) in self.their_address - _NO_PART_OF_AN_ADDRESS:
            return True
        if any(map(str.isdigit, word)):
            if _MONEY_OR_SHARE.fullmatch(word):
                return False
            return follows_a_label or not (_SMALL_NUMBER.fullmatch(word) and self._counts_something(at))
        if not _is_capitalised(word):
            return False
        if follows_a_label or not (word[0].isupper() or word[0].islower()):  # A script without capitals gives no clue.
            return True
        is_one_of_several = self.gaps[at] == " " and _is_capitalised(before) and not before.isupper()
        return self._is_proper(at) and (word.casefold() in self.theirs or is_one_of_several)

    def _counts_something(self, at: int) -> bool:
        following = self.words[at + 1 : at + 2]
        return bool(following) and self.gaps[at + 1] == " " and (following[0].islower() or following[0] == "×")

    def _street_from(self, at: int) -> range:
        """With its town. People also type one without capitals, or without a number."""
        if self.words[at][0].isdigit() and not _MONEY_OR_SHARE.fullmatch(self.words[at]):
            for last in range(at + 2, min(at + _STREET_WORDS + 1, len(self.words))):
                if _ENDS_A_STREET.fullmatch(self.words[last]):
                    return range(at, self._after_the_town(last + 1))
        pair = self.words[at : at + 2]
        is_named = len(pair) == 2 and all(map(_is_capitalised, pair)) and _ENDS_A_STREET.fullmatch(pair[1])
        return range(at, self._after_the_town(at + 2)) if is_named and self.gaps[at + 1] == " " else range(0)

    def _after_the_town(self, at: int) -> int:
        """Each word that stands alone between commas or line breaks, or before a postcode, is taken for a place."""
        while at < len(self.words) and self._joins(at) and self._ends_a_part(at):
            if self.gaps[at] == " " and (at + 1 == len(self.words) or self.gaps[at + 1] != " "):
                break
            at += 1
        return at

    def _joins(self, at: int) -> bool:
        return self.gaps[at].strip() in ("", ",")

    def _ends_a_part(self, at: int) -> bool:
        return at + 1 == len(self.words) or self.gaps[at + 1] != " " or any(map(str.isdigit, self.words[at + 1]))

    def _could_belong(self, at: int) -> bool:
        return self._is_proper(at) or self.words[at].isdigit()

    def _is_proper(self, at: int) -> bool:
        starts_a_sentence = at == 0 or any(mark in self.gaps[at] for mark in ".!?")
        return _is_capitalised(self.words[at]) and not starts_a_sentence


def _is_capitalised(word: str) -> bool:
    return len(word) > 1 and word[0].isalpha() and not word[0].islower()
