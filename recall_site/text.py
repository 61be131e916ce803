"""Checks and conversions for text and times that come from outside."""

import re
from datetime import UTC, datetime

from recall_site.limits import EARLIEST_YEAR, LATEST_YEAR

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def is_storable(text: str) -> bool:
    """PostgreSQL refuses NUL, and no database takes half of a surrogate pair."""
    return not _UNSTORABLE.search(text)


def one_line(text: str, width: int = 200) -> str:
    """Users' text for a terminal, where a control character could rewrite the screen."""
    text = _CONTROL.sub(" ", text)
    return text if len(text) <= width else text[: width - 1] + "…"


def checked_time(moment: datetime) -> datetime:
    if not EARLIEST_YEAR <= moment.year <= LATEST_YEAR:
        raise ValueError(f"must be between the years {EARLIEST_YEAR} and {LATEST_YEAR}")
    return moment.astimezone(UTC)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
