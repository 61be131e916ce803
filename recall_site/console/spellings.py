"""Matching what staff type with the other ways in which the same text is written."""

import re
import unicodedata
from functools import cache

from django.db.models import Q

from recall_site.limits import MAX_REF_LENGTH

APOSTROPHES = "'’‘ʼ"  # A phone's keyboard types a curly one.
LATIN_LETTERS = (*range(0x41, 0x250), *range(0x1E00, 0x1F00))
# Unicode does not take these apart into a letter and its mark.
STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def containing(field: str, term: str) -> Q:
    """In any letter case, with any apostrophe and, in a name, with or without accents.

    A database folds only ASCII unless its locale says more, so the other spellings are listed in a pattern.
    """
    term = unicodedata.normalize("NFC", term[:MAX_REF_LENGTH])
    ignores_accents = field.rpartition("__")[2] == "name" and any(map(str.isalpha, term))
    if term.isascii() and "'" not in term and not ignores_accents:
        return Q((f"{field}__icontains", term))
    spellings = (sorted(_spellings(letter, ignores_accents=ignores_accents)) for letter in term)
    return Q((f"{field}__regex", "".join(f"(?:{'|'.join(map(re.escape, each))})" for each in spellings)))


def _spellings(letter: str, *, ignores_accents: bool) -> set[str]:
    if letter in APOSTROPHES:
        return set(APOSTROPHES)
    accented = _accented().get(_plain(letter), []) if ignores_accents else []
    cases = {letter, letter.lower(), letter.upper()}
    return {*cases, *(unicodedata.normalize("NFD", case) for case in cases), *accented}


def _plain(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0].lower()
    return STROKED.get(base, base)


@cache
def _accented() -> dict[str, list[str]]:
    by_plain: dict[str, list[str]] = {}
    for letter in filter(str.isalpha, map(chr, LATIN_LETTERS)):
        by_plain.setdefault(_plain(letter), []).append(letter)
    return by_plain
