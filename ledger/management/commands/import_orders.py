from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ledger.importing.orders import import_orders
from recall_site.importing.command import ImportCommand
from recall_site.models import Tenant
from recall_site.text import counted


class Command(ImportCommand):
    help = "Import or update orders. The whole file is checked before any of it is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--lines", type=Path, metavar="FILE", help="the orders' lines")
        parser.add_argument("--overwrite", action="store_true", help="apply rows that were imported before, too")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        with self.progress() as progress:
            summary = import_orders(
                tenant_id=tenant.id,
                path=options["file"],
                lines_path=options["lines"],
                reading=self.reading(options),
                dry_run=options["dry_run"],
                overwrite=options["overwrite"],
                progress=progress,
            )
        if summary.layout:
            self.stdout.write(f"This is {summary.layout}.")
        what = f"{counted(summary.orders, 'order')} with {counted(summary.lines, 'line')}"
        self.summarise(what, summary.changes, dry_run=options["dry_run"])
        if summary.without_customer:
            self.stdout.write(f"Naming no customer, so nobody can claim: {counted(summary.without_customer, 'order')}.")
        if summary.frozen:
            self.stdout.write(f"Frozen, because more was refunded than paid: {counted(summary.frozen, 'order')}.")
