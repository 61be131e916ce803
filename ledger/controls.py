"""The switches that every decision reads."""

from typing import Any
from uuid import UUID

from ledger.models import Controls
from recall_site.db.prepared import Param, Prepared
from recall_site.models import Tenant

_CONTROLS = Prepared(lambda: Controls.objects.filter(tenant_id=Param("tenant_id")))


def start_controls(*, tenant: Tenant, **_: Any) -> None:
    Controls.objects.create(tenant=tenant)


def read_controls(tenant_id: UUID) -> Controls:
    return _CONTROLS.objects(tenant_id=tenant_id)[0]
