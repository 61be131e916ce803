"""Finding a person's e-mail addresses and phone numbers in text and in rows, and taking them out."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q, QuerySet

ERASED = "(erased)"
MAX_HINTS = 100  # SQLite refuses a condition with a thousand parts.
_EXTENSION = r"\.(?:md|markdown|txt|pdf|html?|docx?|csv|xlsx|json|eml|png|jpe?g)\b"
_EMAIL = re.compile(r"(?<![\w.+'-])([\w.+'-]{1,64})(?:@|%40)([\w-]{1,63}(?:\.[\w-]{1,63}){1,8})")
_DIGITS = re.compile(r"\d(?:[\s().-]{0,2}\d){8,}")


class Phrase(str):
    """Words that are sought as they stand, such as a street or a tracking number. It goes wherever an address does."""


def names_any(value: Any, addresses: Collection[str]) -> bool:
    """`value` is text, or JSON that holds text."""
    return bool(without(value, addresses) != value)


def without(value: Any, addresses: Collection[str], *, only_key: str = "") -> Any:
    """`value`, text or JSON, with each address replaced. With `only_key`, only in what is stored under that key."""
    if isinstance(value, dict):
        return {key: without(one, addresses, only_key=only_key * (key != only_key)) for key, one in value.items()}
    if isinstance(value, list):
        return [without(one, addresses, only_key=only_key) for one in value]
    for address in addresses if isinstance(value, str) and not only_key else ():
        value = re.sub(_pattern(address), ERASED, value, flags=re.IGNORECASE)
    return value


def mention_key(address: str) -> str:
    """What all spellings of an e-mail address or a phone number have in common."""
    return address.lower() if "@" in address else re.sub(r"\D", "", address)[-9:]


def mention_keys(value: Any) -> set[str]:
    """Those of whatever may be an address in `value`, text or JSON, for when it is not yet known whose to look for."""
    if isinstance(value, dict | list):
        return {key for one in (value.values() if isinstance(value, dict) else value) for key in mention_keys(one)}
    text, found = str(value), []
    for name, domain in _EMAIL.findall(text):
        found.append(name.lstrip("'") + f"@{domain}")
        if in_file_name := re.fullmatch(rf"(.+\..+?){_EXTENSION}", domain):
            found += [f"{name[start.end() :]}@{in_file_name[1]}" for start in re.finditer("^|[-_]", name)]
    for run in _DIGITS.findall(text):  # Another number may follow a phone number with only a space between.
        found += [run[max(0, group.end() - 27) : group.end()] for group in re.finditer(r"\d+", run)]
    return {key for key in map(mention_key, found) if "@" in key or len(key) == 9}


def mentioning(rows: QuerySet, addresses: Collection[str], *fields: str) -> list:
    hints = set(map(_hint, addresses))
    containing = Q(*((f"{field}__icontains", hint) for field in fields for hint in hints), _connector=Q.OR)
    candidates = rows.filter(containing if len(hints) <= MAX_HINTS else Q()).iterator() if hints else ()
    return [row for row in candidates if any(names_any(getattr(row, field), addresses) for field in fields)]


def scrub(rows: QuerySet, addresses: Collection[str], *fields: str, only_key: str = "") -> None:
    for row in mentioning(rows.only(*fields), addresses, *fields):
        # A row that another writer has changed since it was read must not get its old text back.
        for locked in rows.model.objects.select_for_update().filter(pk=row.pk).values(*fields):
            cleaned = {name: without(value, addresses, only_key=only_key) for name, value in locked.items()}
            rows.model.objects.filter(pk=row.pk).update(**dict(_fitting(rows, cleaned)))


def _fitting(rows: QuerySet, values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Cuts each text to its column's length, because the replacement is longer than the shortest addresses."""
    for name, value in values.items():
        yield name, value[: rows.model._meta.get_field(name).max_length] if isinstance(value, str) else value


def _hint(address: str) -> str:
    """A part that every spelling of it has, by which the database narrows the rows.

    It is ASCII, because SQLite ignores the case of no other letters, and stores them escaped in JSON.
    """
    if isinstance(address, Phrase) or "@" in address:
        words = address if isinstance(address, Phrase) else address.partition("@")[0]
        return max(re.findall("[A-Za-z0-9]+", words), key=len, default="")
    return address[-2:]


def _pattern(address: str) -> str:
    if isinstance(address, Phrase):
        return r"(?<!\w)" + r"[\s,]*".join(map(re.escape, address.replace(",", " ").split() or [address])) + r"(?!\w)"
    if "@" not in address:
        # A phone number's last nine digits, however they are spaced, and whatever prefix they have.
        digits = r"[\s().-]{0,2}".join(re.sub(r"\D", "", address)[-9:] or ["(?!)"])
        return rf"(?:\+\d{{1,3}}[ .-]?(?:\(0\) ?)?)?\d{{0,5}}{digits}(?!\d)"
    spelt = re.escape(address).replace("@", "(?:@|%40)")
    # Not joann@ or mary-ann@ for ann@. In a file's name, though, a dash only joins it to the next word.
    start = rf"(?:(?<![\w.+-])|(?<=[-_])(?={spelt}[\w /-]*{_EXTENSION}))"
    return rf"{start}{spelt}(?:(?![^\W_]|[.-]\w)|(?=[\w /-]*{_EXTENSION})(?![^\W_]))"
