"""Text into tokens. Every repeat that can backtrack is bounded, so scanning is linear in the length of the text."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Literal


class Kind(Enum):
    WORD = auto()
    CODE = auto()  # An identifier: SKU-12, #1001, LS1.
    EMAIL = auto()
    PHONE = auto()
    LINK = auto()
    AMOUNT = auto()
    DATE = auto()
    SYMBOL = auto()


class Bound(Enum):
    EXACT = auto()
    ROUGHLY = auto()
    AT_MOST = auto()
    AT_LEAST = auto()
    BELOW = auto()
    ABOVE = auto()


@dataclass(frozen=True)
class Amount:
    """A number or a range, in the base unit of its dimension. A bare number has no dimension."""

    low: Fraction
    high: Fraction
    dimension: str = ""
    system: str = ""  # Units of different systems (inches and metres, months and days) convert only roughly.
    bound: Bound = Bound.EXACT


@dataclass(frozen=True)
class Token:
    key: str  # What is compared.
    text: str  # What was written, case-folded.
    kind: Kind = Kind.WORD
    capital: bool = False
    amount: Amount | None = None


Phrase = tuple[Token, ...]

# Python's \w leaves out the combining marks that Hebrew, Arabic, Indic and Thai words are spelt with.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]"
_TOKEN = re.compile(
    rf"""
      (?P<email>[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,4}})
    | (?P<link>(?:https?://|www\.)\S{{0,500}}[\w/] | [\w-]{{1,63}}\.(?:com|org|net|example|co\.uk)\b(?:/[\w/-]*)?)
    | (?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}\b | [0-9]{{1,2}}/[0-9]{{1,2}}/[0-9]{{2,4}}\b)
    | (?P<phone>(?:\+[0-9]|\(?0[0-9])(?:[ ()-]{{0,2}}[0-9]){{7,13}}\b | \(?[0-9]{{3}}\)?[ -][0-9]{{3}}-[0-9]{{4}}\b
        | [0-9]{{3}}-0[0-9]{{3}}\b)
    | (?P<clock>[0-9]{{1,2}}(?:[:.][0-5][0-9])?\ ?[ap]\.?m\b | [0-9]{{1,2}}:[0-5][0-9]\b)
    | (?P<ordinal>[0-9]{{1,3}}(?:st|nd|rd|th)\b)
    | (?P<number>(?:(?<![\w%])-)?(?!0[0-9])(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,6}}|[0-9]{{1,18}}|(?<!\w)(?=\.[0-9]))
        (?:\.[0-9]{{1,18}})?(?:e[-+]?[0-9]{{1,2}})?(?:/[0-9]{{1,9}}(?:\.[0-9]{{1,9}})?)?(?![0-9]|\.[0-9]))
    | (?P<code>\#\w+ | [0-9]+(?:\.[0-9]+)* | [a-z]{{1,12}}-?[0-9]\w*(?:[-.][0-9]\w*|-[a-z]{{1,3}}\b)*)
    | (?P<word>{_LETTER}+(?:'(?!s\b){_LETTER}+)* | 's\b)
    | (?P<symbol>\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CHARACTERS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "−": "-", "—": " , ", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"\b(?:can't|cannot)", "can not"),
        (r"\bwon't", "will not"),
        (r"n't\b", " not"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"\b(it|she|he|there|that)'s\b", r"\1 is"),
        (r"(?<=s)'(?= )", "'s"),
        (r"(?<=[0-9]) ?[x×*] ?10\^(?=-?[0-9])", "e"),
        (r"(?<=[0-9])x(?=[0-9])", " x "),
        (r"(?<!\w)-([£$€])", r"\1-"),
        (r"\b(mrs?|ms|dr|st|rd|inc|ltd|co|corp|jr|sr|approx|[a-z])\.(?= |,)", r"\1"),
        (r"\b(?:12 )?(?:noon|midday)\b", "12pm"),
        (r"\b(?:12 )?midnight\b", "12am"),
        (r"\btoo(?=[.;!]|$)", "also"),
        (r"\b(?:is|are) ([a-z]{3,20})-free\b", r"does not contain \1"),
        (r"\bno\. ?(?=[0-9])", "#"),
    ]
]
# With a capital in mid-sentence these are names or labels ("Plan A", "the US"), not grammar.
_ALSO_NAMES = frozenset({"a", "an", "i", "it", "us", "may", "will", "can", "do", "he"})


def compose(text: str, form: Literal["NFC", "NFKC"]) -> str:
    # In pieces, because normalising a long run of combining marks takes quadratic time.
    return re.sub(r"\S{1,200}", lambda piece: unicodedata.normalize(form, piece.group()), text)


def normalise(text: str) -> str:
    return " ".join(compose(text, "NFC").translate(_CHARACTERS).split())


def singular(text: str) -> str:
    """Strips plurals only. A keener stemmer would merge "cap" with "cape", and "Jan" with "Jane"."""
    if len(text) < 4 or not text.endswith("s") or text.endswith(("ss", "us", "is")):
        return text
    if text.endswith("ies") and len(text) > 4:
        return text[:-3] + "y"
    return text[:-2] if text.endswith(("sses", "xes", "ches", "shes")) else text[:-1]


def word(text: str, *, capital: bool = False) -> Token:
    return Token(singular(text), text, capital=capital)


def measured(amount: Amount, text: str = "") -> Token:
    return Token(
        f"{amount.bound.name} {amount.low}..{amount.high} {amount.dimension}", text, Kind.AMOUNT, False, amount
    )


def keys(phrase: Phrase) -> tuple[str, ...]:
    return tuple(token.key for token in phrase)


def scan(text: str) -> list[Token]:
    text = normalise(text)
    if text.isupper():
        text = text.lower()
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        opens_sentence = not tokens or tokens[-1].key in ".!?:"
        tokens.append(_token(match.lastgroup or "", match.group(), opens_sentence))
    return tokens


def _token(group: str, written: str, opens_sentence: bool) -> Token:
    text = written.casefold()
    match group:
        case "word" if text in _ALSO_NAMES and written != text and (not opens_sentence or written == "US"):
            return Token(text.upper(), text.upper(), capital=True)
        case "word":
            return word(text, capital=written != written.lower())
        case "number":
            return _number(text)
        case "ordinal":
            return Token(text, text, Kind.CODE)
        case "clock":
            return _clock(text)
        case "phone":
            return Token(re.sub(r"\D", "", text), text, Kind.PHONE)
        case "code" if text[1:].isascii() and re.fullmatch(r"#[1-9][0-9]{0,17}", text):
            return _number(text[1:])
        case "link":
            return Token(written, text, Kind.LINK)  # Paths are case-sensitive.
        case _:
            return Token(text.removeprefix("#") or text, text, Kind[group.upper()])


def _number(text: str) -> Token:
    numerator, _, denominator = text.replace(",", "").partition("/")
    if not (divisor := Fraction(denominator or 1)):
        return Token(text, text, Kind.CODE)
    value = Fraction(numerator) / divisor
    return measured(Amount(value, value), text)


def _clock(text: str) -> Token:
    hour, minute, *_ = [*map(int, re.findall(r"[0-9]+", text)), 0]
    if text.endswith("m"):
        hour = hour % 12 + (12 if "p" in text else 0)
    value = hour + Fraction(minute, 60)
    return measured(Amount(value, value, "clock"), text)
