"""Checks and conversions for text and times that come from outside."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import Literal

from recall_site.limits import EARLIEST_YEAR, LATEST_YEAR, MAX_REF_LENGTH

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CONTROL_BUT_LAYOUT = re.compile(rf"(?!\t|\r?\n){_CONTROL.pattern}")
_HEAP_OF_MARKS = re.compile(r"[^\w\s\x00-\x7f]{200}")


def is_storable(text: str) -> bool:
    """PostgreSQL refuses NUL, and no database takes half of a surrogate pair."""
    return not _UNSTORABLE.search(text)


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Sorting one letter's accents takes quadratic time, so text that no language could hold is left as it is."""
    return text if text.isascii() or _HEAP_OF_MARKS.search(text) else unicodedata.normalize(form, text)


def folded(text: str) -> str:
    """In small letters and without accents, which people often leave out."""
    if (text := text.casefold()).isascii():
        return text
    # A letter at a time, so that no heap of accents is sorted only to be dropped.
    parts = (part for letter in text for part in unicodedata.normalize("NFKD", letter))
    return "".join(part for part in parts if not unicodedata.combining(part))


def lower_ref(text: str) -> str:
    """İ is two characters in lower case, so it stays a capital where the ref would otherwise outgrow its column."""
    lower = text.lower()
    return lower if len(lower) <= MAX_REF_LENGTH else "İ".join(part.lower() for part in text.split("İ"))


def one_line(text: str, width: int = 200) -> str:
    """Users' text for a terminal, where a control character could rewrite the screen."""
    text = _CONTROL.sub(" ", text)
    return text if len(text) <= width else text[: width - 1] + "…"


def escape_controls(text: str) -> str:
    """For a terminal, keeping tabs and lines. The escapes are JSON's, so printed JSON means what it meant."""
    return _CONTROL_BUT_LAYOUT.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def checked_time(moment: datetime) -> datetime:
    if not EARLIEST_YEAR <= moment.year <= LATEST_YEAR:
        raise ValueError(f"must be between the years {EARLIEST_YEAR} and {LATEST_YEAR}")
    return moment.astimezone(UTC)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
