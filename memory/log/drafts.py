"""Cases and findings as their writers state them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from memory.actions import NO_ACTION, Action
from memory.models import Audience, State, Version
from memory.models.log import STAFF_SOURCE
from memory.search.terms import terms_of
from recall_site.accounts.keys import Caller
from recall_site.customers.identifiers import digest
from recall_site.errors import InvalidField, Refused
from recall_site.limits import MAX_EVIDENCE
from recall_site.models import Role
from recall_site.values.ids import as_uuid

# Allows for a time that was written without its zone.
FUTURE_TOLERANCE = timedelta(days=1)


INTERNAL_TAG = "internal"


def is_tagged_internal(tags: Iterable[str]) -> bool:
    """The tag holds a finding back when its source is published."""
    return INTERNAL_TAG in map(str.casefold, tags)


class Erased(Refused):
    code = "erased"

    def __init__(self) -> None:
        super().__init__("This customer or case has been erased, and nothing more is remembered about them.")


class EvidenceType(StrEnum):
    LINK = "link"
    QUOTE = "quote"
    FILE = "file"
    ORDER = "order"
    DECISION = "decision"


@dataclass(frozen=True)
class Evidence:
    type: EvidenceType
    value: str


@dataclass(frozen=True, kw_only=True)
class Draft:
    title: str = ""
    customer: str = ""
    source: str = ""
    tags: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    links: tuple[str, ...] = ()  # Case refs and finding ids.
    note_extras: str = ""
    note_body: str = ""


@dataclass(frozen=True)
class CaseDraft(Draft):
    ref: str
    problem: str
    resolution: str = ""
    channel: str = ""
    outcome: str = ""
    verified: bool | None = False  # None means unverified, except that an unchanged case stays verified.
    occurred_at: datetime | None = None
    action: Action | None = None
    expected_version: int | None = None
    is_composed: bool = False  # Recall's own agent wrote the resolution, from the ledger.

    def __post_init__(self) -> None:
        if self.occurred_at and self.occurred_at > timezone.now() + FUTURE_TOLERANCE:
            raise InvalidField("occurred_at", "is in the future, so the case would never grow stale")

    @property
    def columns(self) -> dict[str, Any]:
        """The fields that are copied unchanged to a `Version`."""
        return {
            "text": self.problem,
            "resolution": self.resolution,
            "is_composed": self.is_composed,
            "outcome": self.outcome,
            **(self.action or NO_ACTION).columns,
        }


@dataclass(frozen=True)
class FindingDraft(Draft):
    text: str
    subject: str = ""
    attribute: str = ""
    value: str = ""
    valid_from: datetime | None = None
    confidence: float | None = None
    run: str = ""
    verified: bool = True  # Ignored unless the shop is the writer, as is `audience`.
    # With None, a new finding is internal, and a repeated one keeps its audience.
    audience: Audience | None = None

    def __post_init__(self) -> None:
        if self.audience == Audience.PUBLIC and is_tagged_internal(self.tags):
            raise InvalidField("audience", f"cannot be public while the finding is tagged {INTERNAL_TAG}")
        if self.attribute and not (self.subject or self.customer):
            raise InvalidField("attribute", "needs a subject or a customer to be an attribute of")

    @property
    def columns(self) -> dict[str, Any]:
        """The fields that are copied unchanged to a `Version`."""
        return {"text": self.text, "value": self.value or self.text, "confidence": self.confidence}

    def audience_from(self, caller: Caller) -> Audience | None:
        if caller.role != Role.SHOP:
            return None
        return Audience.INTERNAL if is_tagged_internal(self.tags) else self.audience


def common_fields(draft: Draft, caller: Caller) -> dict[str, Any]:
    """What a case's and a finding's versions take from a draft in the same way."""
    return authorship(caller) | {
        "customer_digest": digest(caller.tenant_id, draft.customer) if draft.customer else "",
        "title": draft.title,
        "source": draft.source,
        "tags": list(draft.tags),
        "evidence": evidence_of(draft),
        "links": _linked_ids(caller.tenant_id, draft.links),
        "note_extras": draft.note_extras,
        "note_body": draft.note_body,
    }


def prepare_terms(tenant_id: UUID, draft: CaseDraft | FindingDraft) -> None:
    """Works out the write's index terms before the log is locked, for `keeping_results` to have them ready."""
    subject = draft.subject if isinstance(draft, FindingDraft) else ""
    labels = {"title": draft.title, "subject": subject, "tags": draft.tags, "evidence": evidence_of(draft)}
    terms_of(Version(**draft.columns, **labels, tenant_id=tenant_id))


def evidence_of(draft: Draft) -> list[dict[str, str]]:
    return [{"type": str(one.type), "value": one.value} for one in draft.evidence]


def authorship(caller: Caller) -> dict[str, Any]:
    return {"author": caller.name, "author_role": caller.role, "max_authority": caller.max_authority}


def credited_to_staff(staff: Caller, *sides: Version) -> dict[str, Any]:
    """For words that staff wrote in place of others. No document says them, so none is cited for them."""
    cites_a_document = (EvidenceType.QUOTE, EvidenceType.FILE)
    evidence = [one for side in sides for one in side.evidence if one["type"] not in cites_a_document]
    return authorship(staff) | {"source": STAFF_SOURCE, "evidence": evidence[-MAX_EVIDENCE:]}


def _linked_ids(tenant_id: UUID, refs: tuple[str, ...]) -> list[str]:
    if not refs:
        return []
    current = Version.objects.filter(tenant_id=tenant_id, replaced_position=None, redacted=False)
    named = Q(ref__in=refs, state=State.ACCEPTED) | Q(memory_id__in=[id for ref in refs if (id := as_uuid(ref))])
    ids = {
        name: str(id) for ref, id in current.filter(named).values_list("ref", "memory_id") for name in (ref, str(id))
    }
    for index, ref in enumerate(refs):
        if ref not in ids:
            raise InvalidField(f"links[{index}]", "is not the ref of a case or the id of a finding")
    return list(dict.fromkeys(ids[ref] for ref in refs))
