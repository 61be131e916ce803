from typing import Any

from django.core.management.base import CommandParser

from memory.configuration import configure_memory
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant

SETTINGS = ("min_similarity", "max_age_days")


class Command(RecallCommand):
    help = "Show or change the gate's thresholds."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--min-similarity", type=float, help="below this cosine a memory is HOLD")
        parser.add_argument("--max-age-days", type=int, help="beyond this age a memory is HOLD")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        settings = configure_memory(tenant_id=tenant.id, **{name: options[name] for name in SETTINGS})
        for name in SETTINGS:
            self.stdout.write(f"{name} = {getattr(settings, name)}")
