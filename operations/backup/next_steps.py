"""What an operator must do after a restore, in words."""

from collections.abc import Iterator

from django.conf import settings

from ledger.models import Connection, Recovery
from ledger.recovery.steps import steps_in_words, tenant_option
from memory.visibility.publishing import awaiting_publication
from operations.backup.check import Checked, can_unseal
from operations.backup.files import kept_paths
from recall_site.db.dialects import dialect
from recall_site.db.reading import has_reader
from recall_site.models import Tenant
from recall_site.values.text import counted


def next_steps(checked: Checked) -> Iterator[str]:
    for recovery in Recovery.objects.filter(confirmed_at=None).select_related("tenant").order_by("tenant__name"):
        yield f"\nTenant {recovery.tenant.name}: refunds and payouts are paused until these are done."
        steps = [*_reconnections(recovery.tenant), *steps_in_words(recovery)]
        yield from (f"{number}. {step}" for number, step in enumerate(steps, 1))
    yield "\nAlso:"
    yield "- Make sure that no server or worker still runs on the old database, since it would go on paying."
    yield "- A refund that was approved since the backup and not yet paid is forgotten. Have it claimed again."
    yield "- So is a change of address that was not yet made. Import your stock figures again, too."
    yield "- Erase again each customer who was erased since the backup, with `recall erase`: their text is back."
    yield "- Repeat any other change made since: keys revoked, staff removed, customers held, the policy."
    if (lacking := len(kept_paths(checked.schema)) - checked.files) > 0:
        yield f"- The backup lacks {counted(lacking, 'file')}, such as attachments. Keep the old RECALL_ARTEFACTS."
    yield from (f"- {line}" for line in awaiting_publication())
    if dialect().is_server and has_reader():
        yield "- Point RECALL_READER_DATABASE_URL at this database, and run `recall create_reader`."
    if dialect().has_regions and Tenant.objects.exclude(region="").exists():
        yield "- Run `recall home_tenant` for each tenant that had a region."
    if settings.RECALL_VAULT:
        yield "- Run `recall sync_vault` for each tenant."


def _reconnections(tenant: Tenant) -> Iterator[str]:
    for connection in Connection.objects.filter(tenant=tenant).order_by("kind", "agent"):
        if not can_unseal(connection.sealed):
            yield (
                f"Connect {connection} again, since this secret key cannot read its settings: "
                f"recall connect {connection.kind}{tenant_option(tenant)}"
            )
