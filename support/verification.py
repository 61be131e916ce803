"""Recomputes every invariant of a tenant's ledger and memory."""

from itertools import islice
from uuid import UUID

from ledger import invariants as ledger_invariants
from memory import invariants as memory_invariants
from recall_site.db.transactions import snapshot

MAX_BREACHES_PER_CHECK = 20


def verify(tenant_id: UUID) -> dict[str, list[str]]:
    """The breaches that each check found. One snapshot, so it is safe while the server runs."""
    with snapshot():
        return {
            check.__name__.replace("_", " "): list(islice(check(tenant_id), MAX_BREACHES_PER_CHECK))
            for check in (*ledger_invariants.CHECKS, *memory_invariants.CHECKS)
        }
