"""Text as plain words, clauses and counts, in any of the agent's languages."""

import re

from text_to_num import alpha2digit

from recall_site.values.languages import LANGUAGES
from recall_site.values.text import folded

# They join and point, and name nothing.
_SMALL_WORDS = """
a an and the of for with in on to my our it its it's is are was this that these those one ones just only also too plus
please thanks el la los las un una y de del con mi mis por favor solo der die das den ein eine einen und mit mein meine
bitte nur le les l' une et du des avec mon ma mes
"""
SMALL_WORDS = frozenset(_SMALL_WORDS.split())
BOTH = frozenset(("both", "ambos", "ambas", "beide", "beides"))  # The number words that text2num lacks.
# Beside one of these, goods may be named as the ones that are not meant.
_EXCLUDING = re.compile(
    r"\b(?:except\w*|excluding|apart from|aside from|besides|other than|(?:all|everything) (?:but|bar)|the rest"
    r"|keep\w*|salvo|menos|ausser|behalte\w*|sauf|garde\w*)\b"
)
_OPENING_NO = re.compile(r"(?:\w+ )?(?:no|nope|nah|nein|non)\b(?! (?:problem|worries|rush|hurry))")
_WORD = re.compile(r"\d+|[^\W\d_]+(?:'[^\W\d_]{1,2}\b|')?")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\s*\n\s*\n\s*|\s*\n(?=[^a-z])")
# "And" parts clauses only between runs of three words, so that "the mug and the plate" stays whole. A bare comma
# never does: "If it arrives broken, can I return it?" would become a complaint and a request.
_AND = re.compile(r"(\S+ \S+ \S+) (?:and|y|und|et) (?=\S+ \S+ \S+)", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r",? (?:but|and also|pero|aber|mais) |, (?:and|also|plus|y|und|et) | and (?=(?:can|could|please|also)\b)", re.I
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text).replace("’", "'"))


def plain(text: str) -> str:
    return " ".join(words_of(text))


def excludes_something(text: str) -> bool:
    return bool(_EXCLUDING.search(plain(text)))


def opens_with_no(text: str) -> bool:
    """As its first word or its second: "No thanks", "Actually no"."""
    return bool(_OPENING_NO.match(plain(text)))


def clauses_of(text: str) -> list[str]:
    """The parts of a message that could each be a request of their own."""
    clauses = (clause for sentence in _SENTENCE_END.split(text) for clause in _CLAUSE_END.split(sentence))
    parts = (part.strip() for clause in clauses for part in _AND.sub("\\1\0", clause).split("\0"))
    return [part for part in parts if words_of(part)]


def counts_in(text: str, language: str) -> list[int]:
    """The whole numbers in digits, or in the words of this language or of English."""
    for one in dict.fromkeys((language, LANGUAGES[0])):
        text = alpha2digit(text.casefold(), one, threshold=0)
    found = re.findall(r"(?<![\d.,#£$€-])(?<![a-wyz])\d{1,6}(?![\d%]|[.,]\d|[a-wyz])", text)
    return list(dict.fromkeys([*map(int, found), *[2] * bool(BOTH.intersection(words_of(text)))]))
