"""API keys, and the caller that a key stands for."""

import hashlib
import secrets
from dataclasses import dataclass
from uuid import UUID, uuid5

from django.db.models import QuerySet
from django.utils import timezone

from recall_site.db.bases import new_id
from recall_site.db.prepared import Param, PreparedLookup
from recall_site.db.transactions import serializable
from recall_site.errors import NotFound, RecallError, Refused
from recall_site.limits import MAX_AUTHORITY
from recall_site.models import ApiKey, Event, Role, Tenant

MAX_LABEL_LENGTH = 64
PREFIX_LENGTH = 11
AGENT_AUTHORITY = 50


@dataclass(frozen=True)
class Caller:
    """Who is asking. Services take this, never a request."""

    tenant_id: UUID
    name: str
    role: Role
    channel: str = ""
    may_verify: bool = False
    max_authority: int = AGENT_AUTHORITY
    all_customers: bool = False

    @property
    def sees_all_customers(self) -> bool:
        return self.all_customers or self.role != Role.AGENT

    @classmethod
    def operator(cls, tenant: Tenant, name: str) -> "Caller":
        """Staff and commands act with the shop's own authority."""
        return cls(tenant_id=tenant.id, name=name, role=Role.SHOP, max_authority=MAX_AUTHORITY)


@serializable
def create_key(
    *,
    tenant: Tenant,
    name: str,
    role: Role,
    channel: str = "",
    may_verify: bool = False,
    all_customers: bool = False,
    max_authority: int | None = None,
    actor: str = "",
    idempotency_key: str = "",
) -> str:
    """Return the new key. Only its digest is stored, so it cannot be shown again, even to a repeated request.

    A key that Recall makes for its own use has no `actor`, and is not logged.
    """
    id = uuid5(tenant.id, idempotency_key) if idempotency_key else new_id()
    if ApiKey.objects.filter(pk=id).exists():
        raise Refused("That key was already made, and cannot be shown again. If you did not copy it, revoke it.")
    if not name.strip():
        raise RecallError("A key needs a name.")
    for label in (name, channel):
        if len(label) > MAX_LABEL_LENGTH or not label.isprintable():
            raise RecallError(f"A key's name and channel are at most {MAX_LABEL_LENGTH} printable characters.")
    if max_authority is None:
        max_authority = MAX_AUTHORITY if role == Role.SHOP else AGENT_AUTHORITY
    if not 0 <= max_authority <= MAX_AUTHORITY:
        raise RecallError(f"A key's authority is from 0 to {MAX_AUTHORITY}.")
    key = f"rk_{secrets.token_urlsafe(32)}"
    made = ApiKey.objects.create(
        id=id,
        tenant=tenant,
        name=name.strip(),
        role=role,
        channel=channel.strip(),
        may_verify=may_verify,
        all_customers=all_customers,
        max_authority=max_authority,
        prefix=key[:PREFIX_LENGTH],
        digest=_digest(key),
    )
    if actor:
        _note(made, actor, "Made")
    return key


@serializable
def revoke_keys(*, tenant: Tenant, name_or_key: str, actor: str = "revoke_key") -> int:
    """Revoke every key of one name, or the one key that starts with the given text."""
    active = ApiKey.objects.filter(tenant=tenant, revoked_at=None)
    keys = active.filter(name=name_or_key) | active.filter(prefix=name_or_key[:PREFIX_LENGTH])
    if not (count := _revoke(keys, actor)):
        raise NotFound("No active key has that name or starts that way.")
    return count


@serializable
def revoke_key(*, tenant: Tenant, key_id: UUID, actor: str) -> None:
    """That key alone, whichever others share its name. Revoking it again changes nothing."""
    _revoke(ApiKey.objects.filter(tenant=tenant, pk=key_id, revoked_at=None), actor)


def _revoke(keys: QuerySet[ApiKey], actor: str) -> int:
    for key in keys:
        _note(key, actor, "Revoked")
    return keys.update(revoked_at=timezone.now())


def _note(key: ApiKey, actor: str, act: str) -> None:
    details = {name: getattr(key, name) for name in ("role", "channel", "may_verify", "all_customers", "max_authority")}
    summary = f"{act} a key for {key.name}."
    Event.objects.create(
        tenant_id=key.tenant_id, kind=Event.Kind.KEY_CHANGE, actor=actor, summary=summary, details=details
    )


_ACTIVE_KEY = PreparedLookup(lambda: ApiKey.objects.filter(digest=Param("digest"), revoked_at=None))


def find_caller(key: str) -> Caller | None:
    if (found := _ACTIVE_KEY.first(digest=_digest(key))) is None:
        return None
    rights = found.may_verify, found.max_authority, found.all_customers
    return Caller(found.tenant_id, found.name, Role(found.role), found.channel, *rights)


def _digest(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add latency and no safety.
    return hashlib.sha256(key.encode()).hexdigest()
