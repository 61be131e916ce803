from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ledger.exporting import csv_lines
from ledger.models import Decision, Refund
from recall_site.db.transactions import long_snapshot
from recall_site.errors import RecallError
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant

TABLES: dict[str, Any] = {"decisions": Decision, "refunds": Refund}


class Command(RecallCommand):
    help = "Write decisions or refunds as CSV, oldest first, with times in UTC."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("table", choices=list(TABLES))
        parser.add_argument("--since", type=date.fromisoformat, metavar="YYYY-MM-DD", help="the first day")
        parser.add_argument("--until", type=date.fromisoformat, metavar="YYYY-MM-DD", help="the last day")
        parser.add_argument("--output", type=Path, metavar="FILE", help="instead of standard output")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        days = {"created_at__date__gte": options["since"], "created_at__date__lte": options["until"]}
        rows = TABLES[options["table"]].objects.filter(
            tenant=tenant, **{name: day for name, day in days.items() if day}
        )
        with long_snapshot():
            if options["output"] is None:
                for line in csv_lines(rows):
                    self.stdout.write(line)
                return
            try:
                with options["output"].open("w", encoding="utf-8", newline="") as file:
                    file.writelines(csv_lines(rows))
            except OSError as error:
                raise RecallError(f"{options['output']} cannot be written: {error.strerror}.") from error
