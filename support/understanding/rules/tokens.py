"""Text as a list of plain lower-case words, numbers, sums of money and stops."""

import re
import unicodedata
from collections.abc import Container

from support.understanding.rules.spelling import MAX_WORD_LENGTH, Speller
from support.understanding.rules.vocabulary import (
    CURRENCY_SIGNS,
    EVERYDAY,
    GRAMMAR,
    INCIDENTAL,
    MENDED,
    NOT_GOODS,
    NOT_SLIPS,
    REFUND_WORDS,
    REWRITES,
)

ANY_CURRENCY = "¤"
SIGNS = "£$€¥₹" + ANY_CURRENCY

_TOKEN = re.compile(
    r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}\b|\d\d?:\d\d|\d{1,3}(?:,\d{3}){1,5}(?:\.\d+)?|\d+[.,]\d\d?(?!\d)"
    r"|\d{1,4}(?:st|nd|rd|th|p|k| ?(?:ml|l|cm|mm|kg|g|oz|gb|tb|ft|inch))\b|\d+|[^\W\d_]+|[.?,&+%£$€¥₹]"
)
_CHARACTERS = str.maketrans({"’": "'", "‘": "'", "`": "'", "´": "'", "×": "x", "!": ".", ";": ".", "…": ".", "—": ","})
_BEFORE_SPLITTING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<!\S)(?:https?://\S+|www\.\S+|[^\s@]{1,64}@\S+)", " "),
        (r"\b(it|that|what|where|there|how)'s\b", r"\1 is"),
        (r"'s\b", ""),
        (r"'ll\b", " will"),
        (r"'d\b|(?<=\bi)d(?= (?:like|love|rather|prefer))", " would"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'", ""),
        (r"\bp ?& ?p\b|\bs ?& ?h\b", "postage"),
        (r"\bhalf a dozen\b", "six"),
        (r"\btea[ -]light", "t light"),
        (r" [-–] ", " , "),
        (r"\n(?=\r?\n)", " . "),
    )
]
# A line that begins in lower case goes on with a wrapped sentence.
_NEW_LINE = re.compile(r"\n(?= {0,3}(?:[A-Z][a-z]|[-*•\d]))")
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b([2-9])0 (?:([1-9])|one)\b(?! of)", lambda match: match[1] + (match[2] or "1")),
        (r"\ba (2|12)\b(?: of(?! (?:the|them|my|these|those)\b))?", r"\1"),
        (r"\b(?:money|cash|payment|amount) ba(?:c?k|c|\wck|c\wk|ck\w)\b|\bmoney (?:returned|refunded)", "refund"),
        (r"\b(?:give|get|have|want|send|like) (?:me )?back (?:my|the|our) money\b", "give me a refund"),
        (r"\b(?:return|give me|send me) (?:my|the|our) (?:money|payment)\b", "give me a refund"),
        (r"\bpay (me|us) back\b|\bcredit (me|us|my card|my account)\b", "refund me"),
        (rf"(?<!\S)([{SIGNS}]\S+) (?:back|off)\b", r"refund \1"),
        (r"\b(?:what|which) cases?\b", "what circumstances"),
        (r"\b(?:apart|aside) from\b|\bother than\b|\bexcept for\b|\bexcluding\b|\bbesides\b|\bminus\b", "except"),
        (
            r"\b(everything|all|all of it|(?:whole|entire) order|the lot) (?:but|bar)\b(?! (?:i|it|please)\b)",
            r"\1 except",
        ),
        (r"\b(?:as well as|along with|together with)\b", "and"),
        (r"\bas well\b", "too"),
        (r"\btax refund\b", "tax"),
    )
]
_SPELLER = Speller(MENDED)
_GLUED = GRAMMAR | set(REFUND_WORDS) | {"money", "get", "u"}
_KNOWN = EVERYDAY | MENDED | NOT_SLIPS | NOT_GOODS | INCIDENTAL


def words_of(text: str) -> list[str]:
    """As they are spelt. A sum of money is one word: "£3.50"."""
    text = _NEW_LINE.sub(" . ", unicodedata.normalize("NFKC", text.translate(_CHARACTERS))).lower()
    if not text.isascii():
        text = "".join(one for one in unicodedata.normalize("NFD", text) if not unicodedata.combining(one))
    for pattern, replacement in _BEFORE_SPLITTING:
        text = pattern.sub(replacement, text)
    words = [word for token in _TOKEN.findall(text) for word in REWRITES.get(token, token.replace(" ", "")).split()]
    return _with_sums(words)


def tokens_of(text: str, *, shop_words: Container[str] = ()) -> list[str]:
    """With slips mended, and one wording for each of several ways to say the same thing."""
    words = words_of(text)
    mended = {word: _mended(word) for word in set(words) - _KNOWN if word not in shop_words}
    line = " ".join(REFUND_WORDS.get(part, part) for word in words for part in mended.get(word, word).split())
    for pattern, replacement in _PHRASES:
        line = pattern.sub(replacement, line)
    return line.split()


def is_number(token: str) -> bool:
    return token.isascii() and token.isdigit() and len(token) < 7


def _mended(word: str) -> str:
    if meant := _SPELLER.meant(word):
        return meant
    if 5 < len(word) <= MAX_WORD_LENGTH:  # Two words may have run together.
        for first, second in ((word[:at], word[at:]) for at in range(1, len(word))):
            if any(one in MENDED and other in _GLUED for one, other in ((first, second), (second, first))):
                return f"{first} {second}"
    return word


def _with_sums(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        before = joined[-1] if joined else ""
        if amount := _amount(word):
            if before in CURRENCY_SIGNS:
                joined[-1] = CURRENCY_SIGNS[before] + amount
            else:
                joined.append(ANY_CURRENCY + amount if "." in amount else amount)
        elif word in CURRENCY_SIGNS and (amount := _amount(before.lstrip(ANY_CURRENCY).replace("one", "1"))):
            joined[-1] = CURRENCY_SIGNS[word] + amount
        elif re.fullmatch(r"[0-9]{1,2}p", word):
            joined.append(f"£0.{word[:-1]:0>2}")
        else:
            joined.append(word)
    return joined


def _amount(word: str) -> str:
    if not word[:1].isdigit():
        return ""
    plain = re.sub(r",(?=\d{3})", "", word).replace(",", ".")
    return plain if re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,4})?", plain) else ""
