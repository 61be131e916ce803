from typing import Any

from django.core.management.base import CommandParser

from memory.trust import SOURCE_SETTINGS, remove_source, set_source
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant


class Command(RecallCommand):
    help = "List a source of memory, with its authority and its own gate thresholds."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", help="as writers give it in `source`")
        parser.add_argument("--authority", type=int, help="0 to 100; a source that is not listed has 0")
        parser.add_argument("--min-similarity", type=float)
        parser.add_argument("--max-age-days", type=int)
        parser.add_argument("--remove", action="store_true")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        if options["remove"]:
            remove_source(tenant_id=tenant.id, actor="set_source", name=options["name"])
            self.stdout.write("The source is no longer listed.")
            return
        changes = {name: options[name] for name in SOURCE_SETTINGS if options[name] is not None}
        source = set_source(tenant_id=tenant.id, actor="set_source", name=options["name"], **changes)
        for name in SOURCE_SETTINGS:
            value = getattr(source, name)
            self.stdout.write(f"{name} = {'as the tenant' if value is None else value}")
