"""The sums of money in a message: in digits, in words, or as a share of the price.

It does not judge whether a sum is asked for or only mentioned. Finding one too many costs the customer a question,
and missing one could cost the shop the whole price, so it errs towards finding.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, get_currency_symbol
from text_to_num import alpha2digit

from recall_site.values.money import decimals
from recall_site.values.text import normalised
from support.understanding.form import StatedSum

LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "da")  # Those whose number words text2num reads.
COMMON_CURRENCIES = ("GBP", "USD", "EUR")
MAX_SUMS = 10
SHORTEST_NAME = 4  # Shorter words in a currency's name are such as "de" and "des".

Units = dict[str, tuple[str, ...]]  # A currency's sign or name, and the currencies that it may mean.

_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)
_SLANG = {"fiver": "5 pounds", "tenner": "10 pounds", "quid": "pounds", "buck": "dollars", "us dollar": "dollars"}
_SLANG_WORD = re.compile(rf"(?<![a-z])({'|'.join(_SLANG)})s?\b")
_NUMBER = r"(?:\d{1,12}(?:[.,]\d{1,3}){0,4}|(?<![\w.])\.\d\d)"
_UNIT = r"(?:[^\W\d]{1,24}|[^\w\s.,])"
_FIGURE = re.compile(rf"(?<!\d)(?<!\d[.,]){_NUMBER}")
_BEFORE = re.compile(rf"({_UNIT}) ?$")
_AFTER = re.compile(rf"[ -]?([円元원]|{_UNIT})(?: (?:and )?(\d\d)(?!\d|[.,]\d| ?%))?")  # These three take no space.
_PER_CENT = re.compile(r" ?(?:%|pc\b|pct\b|(?:per|pour|por|pro) ?(?:[cz]i?ento?|100)\b)")
_SMALL_CHANGE = re.compile(r" ?(?:p|pence|cents?|centimes?)\b")
_HAS_PENCE = re.compile(r"\d*[.,]\d\d")
_ASKS_AFTER = re.compile(
    r" (?:off|back|refund(?:ed)?|discount|credit|compensation|(?:would|will|should) (?:do|be|cover)|is enough)\b"
)
_ASKS_BEFORE = re.compile(
    r"\b(?:(?:refund|give|pay|send|credit|owe) (?:me|us)(?: back)?|(?:refund|discount|credit|reduction) of"
    r"|settle for|accept|(?:happy|ok|okay|fine) with|make it|call it"
    r"|(?:take|knock) off|deduct|(?:reduce|lower|drop) (?:it|the price) by)"
    r"(?: just| only)? $"
)
_STANDS_ALONE = re.compile(r" ?(?:$|[.,!?]|(?:for|on|and|please|instead|then)\b)")
_FRACTION = re.compile(
    r"\b(?:(?P<count>\d|a)[ -](?P<part>3rd|4th|5th|10th|third|quarter|fifth|tenth)s?\b(?! (?:time|party|day|of an)\b)"
    r"|(?<![/.])(?P<over>[1-9])[/⁄](?P<under>[2-9]|10)\b(?!/)"
    r"|(?:half|halve|halves|hälfte|halben?|moitié|mitad|metade|metà|helft|halvdelen)\b)"
)
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
# Halves of goods and of time, and not of money.
_OTHER_HALVES = re.compile(
    r"\b(?:(?:broken?|snapped|cracked|torn|ripped)(?: \w+)? in (?:half|2 halves)"
    r"|half[ -](?:(?:a )?dozen|an hour|past|way|empty|full|open|missing)"
    r"|half[ -](?!refund|reimburs|repa|return|credit|discount|reduc|deduct|knock|waiv|given|taken|indeed)"
    r"[a-z]{2,}(?:ed|ten|ken|rn|ne)"  # "half melted", "half torn"
    r"|half (?:of )?(?:them|(?:the|my|our)(?: \w+){1,2}s) (?:are|were|arrived|came|have))\b"
)
_VAGUE = re.compile(
    r"\b(?:part(?:ial)?(?:ly)?[ -]refund|(?:some|something|a bit|a little|money) off\b|part of the (?:price|cost)"
    r"|(?:a|of|few|some|several|half) (?:pound|dollar|euro)s?\b)"
)
_EVERYTHING = re.compile(r"\b(?:all|full|whole|everything)\b")
_FILLER = re.compile(
    r"\b(?:no|ok|okay|yes|but|actually|just|only|please|thanks|thank|you|i|d|ll|would|will|like|want|take|make|it|that"
    r"|is|be|do|fine|enough|a|the|of|in|off|back|refund|me|amount|price|thing|lot|instead|then|say|and)\b"
)


def sums_in(text: str, currencies: Collection[str]) -> tuple[StatedSum, ...]:
    """`currencies` are those of the customer's orders."""
    return _read(_QUOTED_LINE.sub("", text), _units(frozenset(currencies)))[0]


def only_a_sum(text: str, currencies: Collection[str], *, was_asked_for: bool) -> StatedSum | None:
    """The sum, if the message says nothing else. In answer to "How much?", "5" and "all of it" are sums too."""
    sums, rest = _read(text, _units(frozenset(currencies)))
    if was_asked_for and not sums:
        sums = tuple(StatedSum(_decimal(figure)) for figure in _FIGURE.findall(rest))
        sums += (StatedSum(Decimal(1), is_share=True),) * bool(_EVERYTHING.search(rest))
        rest = _EVERYTHING.sub("", _FIGURE.sub("", rest))
    return sums[0] if len(sums) == 1 and not re.search(r"\w", _FILLER.sub("", rest)) else None


def _read(text: str, units: Units) -> tuple[tuple[StatedSum, ...], str]:
    """The sums, and the rest of the text."""
    text = _OTHER_HALVES.sub("…", _in_digits(text, units))
    found = [
        *_marked(text, units),
        *((one.span(), StatedSum(_share(one), is_share=True)) for one in _FRACTION.finditer(text)),
        *((one.span(), StatedSum(None)) for one in _VAGUE.finditer(text)),
    ]
    rest = list(text)
    for (start, end), _ in found:
        rest[start:end] = " " * (end - start)
    for (start, end), stated in _unmarked(text):
        if rest[start] != " ":
            found.append(((start, end), stated))
            rest[start:end] = " " * (end - start)
    sums = tuple(dict.fromkeys(stated for _, stated in found))
    return sums if len(sums) <= MAX_SUMS else (StatedSum(None),), "".join(rest)


def _in_digits(text: str, units: Units) -> str:
    """Read in the language that finds the most money in it, since one's "to" is another's two."""
    text = " ".join(normalised("NFKC", text).lower().split())
    text = _SLANG_WORD.sub(lambda word: _SLANG[word[1]], text)
    readings: dict[str, None] = dict.fromkeys(alpha2digit(text, language, threshold=0) for language in LANGUAGES)
    return max(readings, key=lambda reading: len(list(_marked(reading, units))))


def _marked(text: str, units: Units) -> Iterator[tuple[tuple[int, int], StatedSum]]:
    """Numbers with a currency or a per cent sign."""
    read_up_to = 0
    for figure in _FIGURE.finditer(text):
        (start, end), number = figure.span(), _decimal(figure[0])
        if start < read_up_to:
            continue
        before, after = _BEFORE.search(text, max(start - 25, read_up_to), start), _AFTER.match(text, end)
        if mark := _PER_CENT.match(text, end):
            end, stated = mark.end(), StatedSum(number / 100, is_share=True)
        elif before and (meant := _currencies_of(before[1], units)):
            start, stated = before.start(), StatedSum(number, meant)
        elif after and (meant := _currencies_of(after[1], units)):
            pence = Decimal(after[2] or 0) / 100 if decimals(meant[0]) else 0  # "5 pounds 50"
            end, stated = after.end(), StatedSum(number + pence, meant)
            end = mark.end() if (mark := _SMALL_CHANGE.match(text, end)) else end
        elif mark := _SMALL_CHANGE.match(text, end):
            end, stated = mark.end(), StatedSum(number / 100)
        else:
            continue
        read_up_to = end
        yield (start, end), stated


def _unmarked(text: str) -> Iterator[tuple[tuple[int, int], StatedSum]]:
    """Numbers that only their form or their place shows to be money: "3.50", "knock 5 off"."""
    for figure in _FIGURE.finditer(text):
        start, end = figure.span()
        is_asked_for = _ASKS_BEFORE.search(text, max(start - 30, 0), start) and _STANDS_ALONE.match(text, end)
        if is_asked_for or _HAS_PENCE.fullmatch(figure[0]) or _ASKS_AFTER.match(text, end):
            yield (start, end), StatedSum(_decimal(figure[0]))


def _decimal(figure: str) -> Decimal:
    """Either mark may part the pence ("3.50", "3,50") or the thousands ("1,200", "1.200,50")."""
    whole, *fraction = re.split(r"\.(?=\d+$)|,(?=\d\d?$)", figure)
    return Decimal(".".join([re.sub("[.,]", "", whole), *fraction]))


def _share(found: re.Match[str]) -> Decimal:
    if found["over"]:
        return Decimal(found["over"]) / Decimal(found["under"])
    if found["part"]:
        return Decimal(found["count"].replace("a", "1")) / (_PARTS.get(found["part"]) or int(found["part"][:-2]))
    return Decimal("0.5")


def _currencies_of(unit: str, units: Units) -> tuple[str, ...]:
    is_a_sign = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return units.get(unit, ("XXX",) * is_a_sign)  # ISO 4217's code for no currency, which no order is in.


@cache
def _units(currencies: frozenset[str]) -> Units:
    units: Units = {}
    for currency in sorted({*currencies, *COMMON_CURRENCIES}):
        for name in _names_of(currency):
            units[name] = (*units.get(name, ()), currency)
    return units


def _names_of(currency: str) -> set[str]:
    locales = [Locale(language) for language in LANGUAGES]
    with suppress(UnknownLocaleError):
        locales.append(Locale.parse(f"und_{currency[:2]}"))  # A currency's code begins with its country's.
    names = {currency, get_currency_name(currency, 2, "en").split()[-1]}
    for locale in locales:
        symbol = get_currency_symbol(currency, locale).rstrip(".")
        names.update([sign for sign in symbol if unicodedata.category(sign) == "Sc"] or [symbol])
        for count in (1, 2, 5):
            words = re.findall(r"\w+", get_currency_name(currency, count, locale))
            names.update(word for word in words if len(word) >= SHORTEST_NAME or len(words) == 1)
    return {unicodedata.normalize("NFKC", name).lower() for name in names}
