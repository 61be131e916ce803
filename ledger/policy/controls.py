"""The switches that every decision reads."""

from typing import Any
from uuid import UUID

from ledger.models import Controls, Recovery
from recall_site.db.prepared import Param, PreparedLookup
from recall_site.db.restore_mark import require_whole
from recall_site.db.transactions import serializable
from recall_site.errors import Refused
from recall_site.models import Event, Tenant

SWITCHED = {
    ("paused", True): "Paused refunds.",
    ("paused", False): "Resumed refunds.",
    ("shadow", True): "Switched shadow mode on.",
    ("shadow", False): "Switched shadow mode off.",
}

_CONTROLS = PreparedLookup(lambda: Controls.objects.filter(tenant_id=Param("tenant_id")))


def start_controls(*, tenant: Tenant, **_: Any) -> None:
    Controls.objects.create(tenant=tenant)


def read_controls(tenant_id: UUID) -> Controls:
    return _CONTROLS.objects(tenant_id=tenant_id)[0]


def open_recovery(tenant_id: UUID) -> Recovery | None:
    """While there is one the tenant is paused, so whoever has found it running need not ask."""
    return Recovery.objects.filter(tenant_id=tenant_id, confirmed_at=None).first()


def require_recovered(tenant_id: UUID) -> None:
    require_whole()
    if open_recovery(tenant_id):
        raise Refused(
            "The shop was restored from a backup, and no money can move until what was paid since has been entered. "
            "See “After the restore” in the console, or run: recall recover",
            code="recovering",
        )


@serializable
def set_controls(*, tenant_id: UUID, actor: str, paused: bool | None = None, shadow: bool | None = None) -> Controls:
    controls = Controls.objects.select_for_update().get(tenant_id=tenant_id)
    if controls.paused and paused is False:
        require_recovered(tenant_id)
    for name, value in {"paused": paused, "shadow": shadow}.items():
        if value is not None and value != getattr(controls, name):
            setattr(controls, name, value)
            controls.save(update_fields=[name])
            summary = SWITCHED[name, value]
            Event.objects.create(tenant_id=tenant_id, kind=Event.Kind.CONTROL_CHANGE, actor=actor, summary=summary)
    return controls
