"""Recall: search every channel's memory, gate what is found, and store the trace before answering."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from django.utils import timezone

from memory.embedding.embedders import EmbedderUnavailable, embed, embedder_for
from memory.gate import best
from memory.log import read_head
from memory.models import Kind, Trace
from memory.search.nearest import nearest, versions_of
from memory.traces import Recalled, Tier, current_gate, recommendation
from memory.vectors import to_bytes
from recall_site.db.prepared import execute, insertion
from recall_site.db.transactions import row_locked, snapshot
from recall_site.identifiers import digest
from recall_site.keys import Caller

EMPTY = "EMPTY"


@dataclass(frozen=True)
class Recall:
    trace: Trace
    recalled: list[Recalled]


def recall(*, caller: Caller, query: str, k: int = 5, customer: str = "", kinds: Sequence[str] = Kind.values) -> Recall:
    embedder = embedder_for(read_head(caller.tenant_id))
    vector = embed(embedder, query)
    shelves = sorted(set(kinds))
    with snapshot():
        head = read_head(caller.tenant_id)
        if head.model not in ("", embedder.name):
            raise EmbedderUnavailable("The embedding model has just changed. Send the same request again.")
        gate = current_gate(caller.tenant_id)
        neighbours = nearest(head, shelves, vector, k)
        versions = versions_of(neighbours, head.position)
    now = timezone.now()
    recalled = [gate.judge(versions[one.memory_id], one.similarity, Tier.SEMANTIC, now) for one in neighbours]
    trace = Trace(
        tenant_id=caller.tenant_id,
        created_at=now,
        agent=caller.name,
        channel=caller.channel,
        customer_digest=digest(caller.tenant_id, customer) if customer else "",
        k=k,
        shelves=shelves,
        model=embedder.name,
        position=head.position,
        gate=msgspec.to_builtins(gate),
        status=best(result.admission for _, result in recalled) or EMPTY,
        results=msgspec.to_builtins([result for _, result in recalled]),
        recommended=recommendation(recalled),
        query=query,
        query_vector=to_bytes(vector),
    )
    row_locked(execute)(insertion(trace))
    return Recall(trace, recalled)
