from typing import Any

from django.core.management.base import CommandParser

from memory.models import OnConflict
from memory.trust import SETTINGS, configure_memory
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant


class Command(RecallCommand):
    help = "Show or change the gate's thresholds, and what happens to conflicting writes."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--min-similarity", type=float, help="below this cosine a memory is HOLD")
        parser.add_argument("--max-age-days", type=int, help="beyond this age a memory is HOLD")
        parser.add_argument("--on-conflict", choices=OnConflict.values, help="when nothing else ranks two writes")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        changes = {name: options[name] for name in SETTINGS if options[name] is not None}
        settings = configure_memory(tenant_id=tenant.id, actor="configure_memory", **changes)
        for name in SETTINGS:
            self.stdout.write(f"{name} = {getattr(settings, name)}")
