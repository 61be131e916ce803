"""The findings that a new one must be compared with. Another customer's, or another subject's, never are."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from memory.models import Embedding, Kind, LogHead, State, Version
from memory.models.log import FINDING_SHELVES
from memory.search import terms
from memory.search.nearest import exactly, nearest, occupied
from memory.search.shelf import Neighbour
from memory.vectors import Vector
from recall_site.db.prepared import Param, Prepared

MAX_NEIGHBOURS = 20
SHELF_CANDIDATES = 100
MAX_UNKEYED = 100
MAX_CHAIN_STEPS = 200


def accepted_findings(tenant_id: UUID | Param) -> QuerySet[Version]:
    return Version.objects.filter(
        tenant_id=tenant_id, kind=Kind.FINDING, replaced_position=None, state=State.ACCEPTED, redacted=False
    )


class _OfASubject:
    """A query for the findings with the new one's subject and customer, or with no customer if it has none."""

    def __init__(self, narrow: Callable[[QuerySet[Version]], QuerySet[Version]]) -> None:
        def build(customer_id: Any) -> QuerySet[Version]:
            findings = accepted_findings(Param("tenant_id"))
            return narrow(findings.filter(customer_id=customer_id, subject_key=Param("subject_key")))

        self._of_a_customer, self._of_the_shop = (Prepared(partial(build, one)) for one in (Param("customer_id"), None))

    def __call__(self, new: Version) -> list[Version]:
        return (self._of_a_customer if new.customer_id else self._of_the_shop).objects(**vars(new))


_SAME_KEY = Q(attribute_key=Param("attribute_key"))
# Two queries, so that each is one range of the index however long the history has grown.
_open_ended = _OfASubject(lambda findings: findings.filter(_SAME_KEY, valid_to=None))
_ending_later = _OfASubject(lambda findings: findings.filter(_SAME_KEY, valid_to__gt=Param("valid_from")))
# The newest live findings that are free text.
without_a_key = _OfASubject(
    lambda findings: findings.filter(attribute_key="", valid_to=None).order_by("-position")[:MAX_UNKEYED]
)


def with_the_same_key(new: Version) -> list[Version]:
    """The findings with the new one's subject and attribute that hold at any time after it starts."""
    return _open_ended(new) + _ending_later(new)


def _shelves(head: LogHead, new: Version) -> list[str]:
    """A public finding and an internal one can contradict each other."""
    return occupied(head, [new.shelf] if new.customer_id else FINDING_SHELVES)


def _shelved(head: LogHead, new: Version) -> QuerySet[Embedding]:
    shelved = Embedding.objects.filter(tenant_id=head.tenant_id, model=head.model, retired_position=None)
    return shelved.filter(shelf__in=_shelves(head, new))


def _about(new: Version, memory_ids: Collection[UUID]) -> set[UUID]:
    """Those of the memories that have the new finding's subject. All of them, if it has none."""
    if not (new.subject and memory_ids):
        return set(memory_ids)
    # By id alone: given the subject too, a planner with no statistics may walk the whole subject or tenant.
    current = Version.objects.filter(memory_id__in=memory_ids, replaced_position=None)
    return {id for id, key in current.values_list("memory_id", "subject_key") if key == new.subject_key}


def among(head: LogHead, new: Version, memory_ids: Collection[UUID], vector: Vector) -> list[Neighbour]:
    """The ids must already be the tenant's. Filtering by tenant again would make SQLite scan all of its vectors."""
    if not (about := _about(new, memory_ids)):
        return []
    embeddings = Embedding.objects.filter(memory_id__in=about, model=head.model, retired_position=None)
    return exactly(embeddings, vector, MAX_NEIGHBOURS)


def close_in_meaning(head: LogHead, new: Version, vector: Vector) -> list[Neighbour]:
    """Call it in the snapshot in which `head` was read."""
    if new.subject:
        labelled = terms.matches(terms.label_key(head.tenant_id, new.subject), _shelves(head, new))
        if len(labelled) < terms.MAX_MATCHES:
            return among(head, new, labelled, vector)
        found = _nearest_in_a_large_subject(head, new, vector)
    else:
        found = nearest(head, _shelves(head, new), vector, MAX_NEIGHBOURS)
    if len(found) < MAX_NEIGHBOURS:
        return found
    # Among thousands of "Order N is late", the one about this order need not be among the nearest.
    keys = [terms.name_key(head.tenant_id, new.text), *terms.number_keys(head.tenant_id, new.text)]
    named = {id for key in keys for id in terms.selective(key, _shelves(head, new))} - {one.memory_id for one in found}
    return found + among(head, new, named, vector)


def _nearest_in_a_large_subject(head: LogHead, new: Version, vector: Vector) -> list[Neighbour]:
    """Search the whole shelf and keep the hits that have the subject. If they are too few, scan the whole subject."""
    candidates = nearest(head, _shelves(head, new), vector, SHELF_CANDIDATES)
    about = _about(new, [one.memory_id for one in candidates])
    if len(about) >= MAX_NEIGHBOURS:
        return [one for one in candidates if one.memory_id in about][:MAX_NEIGHBOURS]
    subject = accepted_findings(head.tenant_id).filter(subject_key=new.subject_key, searchable=True)
    return exactly(_shelved(head, new).filter(memory_id__in=subject.values("memory_id")), vector, MAX_NEIGHBOURS)


def written_since(head: LogHead, position: int, new: Version, vector: Vector) -> list[Neighbour]:
    if head.position == position:
        return []
    arrived = _shelved(head, new).filter(position__gt=position)
    if new.subject:
        same = Version.objects.filter(memory_id=OuterRef("memory_id"), replaced_position=None)
        arrived = arrived.alias(subject_key=Subquery(same.values("subject_key")[:1]))
        arrived = arrived.filter(subject_key=new.subject_key)
    return exactly(arrived, vector, MAX_NEIGHBOURS)


def as_they_stand(new: Version, memory_ids: Collection[UUID]) -> list[Version]:
    """The memories' current versions, and any that they superseded which held after the new finding starts."""
    if not memory_ids:
        return []

    def matching(**lookup: Any) -> list[Version]:
        findings = accepted_findings(new.tenant_id).filter(customer=new.customer_id, **lookup)
        # The subject is checked here, for the same reason as in `_about`.
        return [one for one in findings if not new.subject or one.subject_key == new.subject_key]

    found = {one.memory_id: one for one in matching(memory_id__in=memory_ids)}
    frontier = list(found.values())
    for _ in range(MAX_CHAIN_STEPS):
        later = [one.memory_id for one in frontier if one.valid_from > new.valid_from]  # type: ignore[operator]
        if not later:
            break
        earlier = matching(superseded_by__in=later, valid_to__gt=new.valid_from)
        frontier = [one for one in earlier if one.memory_id not in found]
        found |= {one.memory_id: one for one in frontier}
    return list(found.values())
