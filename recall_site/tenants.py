import re

import phonenumbers

from recall_site.db.transactions import serializable
from recall_site.errors import NotFound, RecallError
from recall_site.models import Tenant
from recall_site.signals import tenant_created

DEFAULT_TENANT = "default"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


@serializable
def ensure_tenant(*, name: str, phone_region: str | None = None) -> Tenant:
    if not NAME.fullmatch(name):
        raise RecallError(f"A tenant's name is up to 64 letters, digits, dots, dashes or underscores, not {name!r}.")
    if phone_region and phone_region.upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise RecallError(f"{phone_region!r} is not a two-letter country code, such as GB.")
    tenant, created = Tenant.objects.get_or_create(name=name)
    if created:
        tenant_created.send(sender=Tenant, tenant=tenant)
    if phone_region is not None:
        tenant.phone_region = phone_region.upper()
        tenant.save(update_fields=["phone_region"])
    return tenant


def get_tenant(name: str) -> Tenant:
    tenant = Tenant.objects.filter(name=name).first() if NAME.fullmatch(name) else None
    if tenant is None:
        raise NotFound(f"There is no tenant {name!r}. Create it with: recall init --tenant NAME")
    return tenant
