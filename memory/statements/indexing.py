"""The words that a text is indexed and searched by."""

import re
import unicodedata

from memory.statements.grammar import FUNCTION_WORDS, VERB_FORMS, stem
from memory.statements.tokens import Kind, Token, compose, scan

# Thai, kana and Han are written without spaces, so overlapping pairs of characters stand in for words.
_UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+)")


def keywords(text: str) -> frozenset[str]:
    """The case-folded and stemmed content words, numbers and identifiers of a text in any script."""
    spaced = _UNSPACED.sub(r" \1 ", compose(text, "NFKC"))
    return frozenset(keyword for token in scan(spaced) for keyword in _keywords(token))


def _keywords(token: Token) -> list[str]:
    if token.kind is Kind.SYMBOL:
        return [token.text] if unicodedata.category(token.text[0]) == "So" else []
    if token.kind is Kind.AMOUNT:
        return [token.text.replace(",", "").replace(" ", "")]
    if token.kind is not Kind.WORD:
        return [token.key.casefold()]
    if _UNSPACED.fullmatch(token.text):
        return [token.text[at : at + 2] for at in range(max(len(token.text) - 1, 1))]
    return [] if token.text.casefold() in FUNCTION_WORDS else [stem(VERB_FORMS.get(token.text, token.key))]
