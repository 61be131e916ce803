"""Writing cases: what a customer's problem was, and how it ended."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memory.embedding.embedders import embedder_for
from memory.log import Embedded, Log, open_log, read_head
from memory.models import Kind, Operation, Version
from recall_site.customers import CustomerDetails, ensure_customers
from recall_site.db.transactions import row_locked
from recall_site.errors import Forbidden, InvalidField, Refused
from recall_site.keys import Caller
from recall_site.models import Customer, Role

# Allows for a time that was written without its zone.
FUTURE_TOLERANCE = timedelta(days=1)
CONTENT = (
    "text",
    "resolution",
    "channel",
    "customer_id",
    "outcome",
    "verified",
    "source",
    "occurred_at",
    "tags",
    "action_amount_minor",
    "action_currency",
)


@dataclass(frozen=True)
class Action:
    """The refund that settled a case."""

    amount_minor: int
    currency: str


@dataclass(frozen=True)
class CaseDraft:
    ref: str
    problem: str
    resolution: str = ""
    channel: str = ""
    customer: str = ""
    outcome: str = ""
    verified: bool = False
    source: str = ""
    occurred_at: datetime | None = None
    tags: tuple[str, ...] = ()
    action: Action | None = None
    expected_version: int | None = None

    def __post_init__(self) -> None:
        if self.occurred_at and self.occurred_at > timezone.now() + FUTURE_TOLERANCE:
            raise InvalidField("occurred_at", "is in the future, so the case would never grow stale")


@dataclass(frozen=True)
class Written:
    operation: Operation
    version: Version
    position: int


def current_cases(tenant_id: UUID) -> QuerySet[Version]:
    return Version.objects.filter(tenant_id=tenant_id, kind=Kind.CASE, replaced_position=None)


def put_case(*, caller: Caller, draft: CaseDraft) -> Written:
    return put_cases(caller=caller, drafts=[draft])[0]


def put_cases(*, caller: Caller, drafts: Sequence[CaseDraft], from_file: bool = False) -> list[Written]:
    """Create or replace cases, all or none. Writing a case as it already stands changes nothing.

    Nor does a row `from_file` that an earlier version matches: an old export must not undo later corrections.
    """
    embedder = embedder_for(read_head(caller.tenant_id))
    return _apply(caller, drafts, [Embedded.of(embedder, draft.problem) for draft in drafts], from_file)


@row_locked
def _apply(caller: Caller, drafts: Sequence[CaseDraft], vectors: Sequence[Embedded], from_file: bool) -> list[Written]:
    with open_log(caller.tenant_id) as log:
        current = {case.ref: case for case in current_cases(caller.tenant_id).filter(ref__in=[d.ref for d in drafts])}
        history = _history(current.values()) if from_file else {}
        customers = ensure_customers(caller.tenant_id, [CustomerDetails.named_by(draft.customer) for draft in drafts])
        written = []
        for draft, customer, embedded in zip(drafts, customers, vectors, strict=True):
            previous = current.get(draft.ref)
            if previous and any(
                _repeats(_version_of(draft, caller, customer, one, log.now), one, from_file)
                for one in history.get(draft.ref, [previous])
            ):
                written.append(Written(Operation.NOOP, previous, log.head.position))
            else:
                version = _version_of(draft, caller, customer, previous, log.now)
                written.append(_put(log, caller, draft, version, previous, embedded))
            current[draft.ref] = written[-1].version
        return written


def _history(cases: Iterable[Version]) -> dict[str, list[Version]]:
    history = defaultdict(list)
    for version in Version.objects.filter(memory_id__in=[case.memory_id for case in cases if case.number > 1]):
        history[version.ref].append(version)
    return history


def _repeats(version: Version, stored: Version, from_file: bool) -> bool:
    same = {field for field in CONTENT if getattr(version, field) == getattr(stored, field)}
    if from_file:
        # The same rows under another file name, or without --verified, say nothing new.
        same |= {"source"} if stored.source else set()
        same |= {"verified"} if stored.verified else set()
    return len(same) == len(CONTENT)


def _version_of(
    draft: CaseDraft, caller: Caller, customer: Customer | None, previous: Version | None, now: datetime
) -> Version:
    return Version(
        kind=Kind.CASE,
        ref=draft.ref,
        author=caller.name,
        author_role=caller.role,
        channel=draft.channel or (previous.channel if previous else caller.channel),
        # Erasure finds a case by its customer, so leaving the customer out does not detach it.
        customer_id=customer.id if customer else previous.customer_id if previous else None,
        verified=draft.verified and caller.role == Role.SHOP,
        # Rewriting a case must not make it younger.
        occurred_at=draft.occurred_at or (previous.occurred_at if previous else now),
        outcome=draft.outcome,
        action_amount_minor=draft.action.amount_minor if draft.action else None,
        action_currency=draft.action.currency if draft.action else "",
        text=draft.problem,
        resolution=draft.resolution,
        source=draft.source,
        tags=list(draft.tags),
    )


def _put(
    log: Log, caller: Caller, draft: CaseDraft, version: Version, previous: Version | None, embedded: Embedded
) -> Written:
    if previous and previous.author_role == Role.SHOP and caller.role != Role.SHOP:
        raise Forbidden("The shop wrote this case, so an agent's key cannot replace it.")
    number = previous.number if previous else 0
    if draft.expected_version not in (None, number):
        raise Refused(f"The case is at version {number}, not {draft.expected_version}.", code="version_conflict")
    log.append(version, previous=previous, embedded=embedded)
    return Written(Operation.UPDATE if previous else Operation.ADD, version, version.position)
