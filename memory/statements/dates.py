"""Folds dates into single tokens: a calendar date as "2026-03-05" with ? for what is unsaid, anything else by name."""

import re

from memory.statements.grammar import words
from memory.statements.tokens import Kind, Token

_MONTH_NAMES = "january february march april MAY june july august september october november december"
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_SHORT_MONTHS = {name[:3].lower(): number for name, number in _MONTHS.items()} | {"sept": 9}
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
_DAYS = WEEKDAYS | words("today tomorrow yesterday tonight weekend weekday")
_PERIODS = WEEKDAYS | words("week weekend month quarter year night spring summer autumn winter")
_BEFORE_YEAR = words("in since as_of until from")


def fold_dates(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    at = 0
    while at < len(tokens):
        key, length = _date(tokens[at : at + 6], done[-1].key if done else "")
        done.append(Token(key, key, Kind.DATE) if key else tokens[at])
        at += length
    return done


def dates_differ(first: Token, second: Token) -> bool:
    """Whether they surely name different days. "Friday" may well be "5 March"."""
    if first.key in WEEKDAYS and second.key in WEEKDAYS:
        return first.key != second.key
    for separator in "-/":
        ours, theirs = first.key.split(separator), second.key.split(separator)
        if len(ours) == len(theirs) == 3:
            return any("?" not in pair and int(pair[0]) != int(pair[1]) for pair in zip(ours, theirs, strict=True))
    return False


def _date(ahead: list[Token], before: str) -> tuple[str, int]:
    first = ahead[0]
    if first.key in ("next", "last", "this") and len(ahead) > 1 and ahead[1].key in _PERIODS:
        return f"{first.key} {ahead[1].key}", 2
    if first.key in _DAYS:
        return first.key, 1
    if _letter(first) not in "dyMm":
        return "", 1
    # One letter a token: day, "of", comma, month, short month, year.
    shape = "".join(map(_letter, ahead))
    if match := re.match(r"do?[Mm](,?y)?|[Mm]d(,?y)?|[Mm]y|M", shape):
        parts = dict(zip(match.group().replace("m", "M"), ahead, strict=False))
        month = _MONTHS.get(parts["M"].text) or _SHORT_MONTHS[parts["M"].text]
        year = parts["y"].text if "y" in parts else "?"
        day = re.sub(r"\D", "", parts["d"].text).zfill(2) if "d" in parts else "?"
        return f"{year}-{month:02}-{day}", match.end()
    if shape.startswith("y") and before in _BEFORE_YEAR:
        return f"{first.text}-?-?", 1
    return "", 1


def _letter(token: Token) -> str:
    if token.kind is Kind.CODE and re.fullmatch(r"[0-9]{1,2}(?:st|nd|rd|th)", token.text):
        return "d"
    if token.amount and token.text.isdigit():
        return "d" if 1 <= token.amount.low <= 31 else "y" if 1900 <= token.amount.low <= 2100 else "."
    if token.text in _MONTHS or token.text in _SHORT_MONTHS:
        return "M" if token.text in _MONTHS else "m"
    return {"of": "o", ",": ","}.get(token.text, ".")
