"""Recall: search every channel's memory, gate what is found, and store the trace before answering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from uuid import UUID

from memory.embedding.embedders import (
    Embedder,
    ModelChanged,
    PendingVector,
    across_model_change,
    configured_embedder,
    embedder_for,
    model_notice,
)
from memory.embedding.readability import is_readable
from memory.erasure import forget_late_traces
from memory.gate import best
from memory.log.writer import read_head
from memory.models import Kind, Trace
from memory.models.log import CASE_SHELF, FINDING_SHELVES, PUBLIC_SHELF, customer_shelf
from memory.models.queries import position_at
from memory.recall.traces import Choice, Legibility, Recalled, current_gate, recommendation, stored_gate, stored_results
from memory.search.cache import cached_search
from memory.search.tiers import Search
from memory.vectors import from_either_bytes, to_half_bytes
from recall_site.accounts.keys import Caller
from recall_site.customers.directory import find_customer
from recall_site.customers.identifiers import digest
from recall_site.db.prepared import execute, insertion_once
from recall_site.db.reading import writable
from recall_site.db.transactions import in_one_statement, snapshot
from recall_site.models import Customer
from recall_site.monitoring.metrics import RECALLS

EMPTY = "EMPTY"

_last_models: dict[UUID, str] = {}


@dataclass(frozen=True)
class Recollection:
    trace: Trace
    recalled: list[Recalled]
    notice: str | None = None


@across_model_change
def recall(
    *,
    caller: Caller,
    query: str,
    k: int = 5,
    customer: str = "",
    kinds: Sequence[str] = Kind.values,
    run: str = "",
    read_timestamp: datetime | None = None,
    is_a_look: bool = False,
    include_internal: bool = False,
    conversation_id: UUID | None = None,
    choose: Callable[[Sequence[Recalled], Embedder], Choice] | None = None,
) -> Recollection:
    """The results are unfiltered, so code that answers an agent or a customer must call `Viewpoint.recall` instead.

    With `read_timestamp`, the memory as it stood then, judged at that time by today's thresholds.

    One that `is_a_look`, by staff, shows what an agent would be shown and is otherwise like a recall of the past.

    `choose` picks an answer from the results. It is called here because a trace cannot be changed once it is stored.
    """
    tenant_id = caller.tenant_id
    embedder = _likely_embedder(tenant_id)
    pending = PendingVector(embedder, query)
    known = find_customer(tenant_id, customer) if customer else None
    # A recall of the past is traced for no customer, so it can support no refund. Erasure could then not find the
    # words of one that names a customer, so they are not kept.
    traced_for = "" if read_timestamp or is_a_look else customer
    is_redacted = _is_erased(known) or traced_for != customer
    # The search uses the vector as the trace will store it, so that a replay finds the very same similarities.
    stored_vector = cache(lambda: to_half_bytes(pending.result(is_kept=not is_redacted)))
    vector = cache(lambda: from_either_bytes(stored_vector()))
    shelves = _shelves(kinds, known, include_internal=include_internal)
    with snapshot():
        head = read_head(tenant_id)
        if not head.accepts(embedder.name):
            _last_models.pop(tenant_id, None)
            raise ModelChanged
        _last_models[tenant_id] = embedder.name
        legibility = Legibility(embedder.scripts, is_readable(query, embedder.scripts, embedder.unknown_words))
        gate, now = replace(current_gate(tenant_id), read_timestamp=read_timestamp, legibility=legibility), head.clock()
        position = position_at(head, read_timestamp)
        search = Search(tenant_id, embedder.name, position, shelves, run, vector, k, read_timestamp or now)
        if read_timestamp:
            hits, cached = search.in_the_past(head, query), False
        else:
            hits, cached = cached_search(search, head, query)
    recalled = [gate.judge(*hit, search.now) for hit in hits]
    if choose:
        gate = replace(gate, choice=choose(recalled, embedder))
    trace = Trace(
        tenant_id=tenant_id,
        created_at=now,
        agent=caller.name,
        channel=caller.channel,
        customer_digest=digest(tenant_id, traced_for) if traced_for else "",
        conversation_id=conversation_id,
        k=k,
        shelves=shelves,
        run=run,
        cached=cached,
        model=embedder.name,
        position=position,
        gate=stored_gate(gate),
        status=best(result.admission for _, result in recalled) or EMPTY,
        results=stored_results(recalled),
        recommended=recommendation(recalled),
        query="" if is_redacted else query,
        query_vector=None if is_redacted else stored_vector(),
        redacted=is_redacted,
    )
    with writable():
        in_one_statement(execute)(insertion_once(trace))
        if customer and not is_redacted and _is_erased(find_customer(tenant_id, customer)):
            forget_late_traces(tenant_id, [trace.customer_digest])
    RECALLS.record_on_commit(trace.status)
    return Recollection(trace, recalled, model_notice(head))


def _shelves(kinds: Sequence[str], customer: Customer | None, *, include_internal: bool) -> list[str]:
    shelves = [CASE_SHELF] if Kind.CASE in kinds else []
    if Kind.FINDING in kinds:
        shelves += FINDING_SHELVES if include_internal else [PUBLIC_SHELF]
        shelves += [customer_shelf(customer.id)] if customer else []
    return shelves


def _likely_embedder(tenant_id: UUID) -> Embedder:
    """A tenant's model seldom changes, so embedding starts without a read. The snapshot then checks the guess."""
    configured = configured_embedder()
    return configured if _last_models.get(tenant_id) == configured.name else embedder_for(read_head(tenant_id))


def _is_erased(customer: Customer | None) -> bool:
    return bool(customer and customer.erased_at)
