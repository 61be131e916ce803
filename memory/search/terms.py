"""The index behind exact and structured reads. Terms are stored as hashes, so it holds no one's words."""

import hashlib
import re
from collections.abc import Collection, Sequence
from uuid import UUID

from memory.keywords import keywords
from memory.models import Term, Version
from memory.models.spelling import folded
from recall_site.db.prepared import Param, Params, Prepared
from recall_site.values.memo import memoised

MAX_MATCHES = 200
MAX_KEYWORDS = 300
MAX_NUMBERS = 20
# An order number or a code: after a # or the word "order", or with at least four digits. "2 mugs" is not one.
_TOKEN = re.compile(r"(#\s?|\border\s+(?:no\.?\s*|number\s+)?)?(?<![\w£$€.,])(\w+(?:-\w+)*)(?![.,]\d)", re.IGNORECASE)

_MATCHES = Prepared(
    lambda: (
        Term.objects.filter(key=Param("key"), shelf=Param("shelf"))
        .order_by("-memory_id")
        .values_list("memory_id")[:MAX_MATCHES]
    )
)


_KNOWN = Prepared(
    lambda: Term.objects.filter(key__in=Params("keys"), shelf__in=Params("shelves")).values_list("key")[:MAX_MATCHES]
)


def _key(tenant_id: UUID, kind: str, term: str) -> int:
    digest = hashlib.blake2b(f"{tenant_id}|{kind}|{term}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def name_key(tenant_id: UUID, text: str) -> int:
    """A ref, an id, a title or a whole text."""
    return _key(tenant_id, "name", folded(text).rstrip(".!?") or text)


def label_key(tenant_id: UUID, text: str) -> int:
    """A tag or a subject."""
    return _key(tenant_id, "label", folded(text).removeprefix("#"))


def link_key(tenant_id: UUID, memory_id: UUID | str) -> int:
    return _key(tenant_id, "link", str(memory_id))


def number_keys(tenant_id: UUID, text: str) -> list[int]:
    return [_key(tenant_id, "number", number) for number in _first_numbers(text)]


def keyword_keys(tenant_id: UUID, text: str) -> list[int]:
    return [_key(tenant_id, "keyword", word) for word in _first_keywords(text)]


@memoised
def _first_numbers(text: str) -> list[str]:
    numbers = [
        token.casefold()
        for marker, token in _TOKEN.findall(text)
        if sum(map(str.isdigit, token)) >= (1 if marker else 4)
    ]
    return list(dict.fromkeys(numbers))[:MAX_NUMBERS]


@memoised
def _first_keywords(text: str) -> list[str]:
    return sorted(keywords(text))[:MAX_KEYWORDS]


def terms_of(version: Version) -> set[int]:
    tenant_id = version.tenant_id
    orders = [f"#{one['value'].lstrip('#')}" for one in version.evidence if one["type"] == "order"]
    words = "\n".join([version.title, version.subject, version.text, version.resolution])
    return {
        *(name_key(tenant_id, name) for name in (version.ref, version.title, version.text) if name),
        *(label_key(tenant_id, label) for label in (version.subject, *version.tags) if label),
        *(link_key(tenant_id, id) for id in version.links),
        *number_keys(tenant_id, "\n".join([*orders, words, *version.tags])),
        *keyword_keys(tenant_id, words),
    }


def matches(key: int, shelves: Sequence[str]) -> list[UUID]:
    """The newest memories that have the term, up to `MAX_MATCHES` from each shelf."""
    return [id for shelf in shelves for (id,) in _MATCHES.rows(key=key, shelf=shelf)]


def known(keys: Collection[int], shelves: Sequence[str]) -> set[int]:
    """The keys that may have matches. If the read reaches `MAX_MATCHES` rows, no key can be ruled out."""
    rows = _KNOWN.rows(keys=keys, shelves=shelves)
    return {key for (key,) in rows} if len(rows) < MAX_MATCHES else set(keys)


def selective(key: int, shelves: Sequence[str]) -> list[UUID]:
    """The term's matches, or none if it is too common to tell memories apart."""
    found = matches(key, shelves)
    return found if len(found) < MAX_MATCHES else []


def having_all(keys: Sequence[int], shelves: Sequence[str]) -> set[UUID]:
    """Starts from the rarest term, so the cost does not grow with the memory."""
    probes = {key: matches(key, shelves) for key in keys}
    rarest = min(probes.values(), key=len)
    found = set(rarest) if len(rarest) < MAX_MATCHES else set()
    for key, ids in probes.items():
        if found and len(ids) >= MAX_MATCHES:
            rows = Term.objects.filter(key=key, shelf__in=shelves, memory_id__in=found)
            ids = list(rows.values_list("memory_id", flat=True))
        found.intersection_update(ids)
    return found
