"""Finding the decision that a request has already been given."""

import hashlib
from uuid import UUID

from ledger.models import Decision
from recall_site.db.prepared import Param, Prepared, PreparedLookup

# A lock is a write, so a repeat's commit waits for a synchronous standby, which may still lack the first try.
_ID_BY_KEY = PreparedLookup(
    lambda: (
        Decision.objects.select_for_update()
        .exclude(key_digest="")
        .filter(key_digest=Param("key_digest"), tenant_id=Param("tenant_id"), agent=Param("agent"))
        .values_list("id")
    )
)
_BY_ID = Prepared(lambda: Decision.objects.filter(pk=Param("id")))


def answered_before(tenant_id: UUID, agent: str, key_digest: str) -> Decision | None:
    """Nearly every key is new, and a look-up that names one column costs less than one that names them all."""
    found = _ID_BY_KEY.rows(key_digest=key_digest, tenant_id=tenant_id, agent=agent)
    return _BY_ID.first(id=found[0][0]) if found else None


def sha256(text: str) -> str:
    """What a decision keeps of its key, and of its request."""
    return hashlib.sha256(text.encode()).hexdigest()
