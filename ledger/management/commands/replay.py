import json
from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser
from django.db.models import QuerySet
from rest_framework.utils.encoders import JSONEncoder

from ledger.api import responses
from ledger.models import Decision
from ledger.replay import replay, replays_exactly
from ledger.terminal import print_replay
from recall_site.errors import NotFound, RecallError
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant
from recall_site.text import counted


class Command(RecallCommand):
    help = "Show a decision as the agent saw it, beside what the claim gets today. Fails if it does not replay exactly."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("id", nargs="?", help="a decision's id")
        parser.add_argument("--all", action="store_true", help="check every decision")
        parser.add_argument("--json", action="store_true")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        if bool(options["id"]) == options["all"]:
            raise RecallError("Give either a decision's id or --all.")
        decisions = Decision.objects.filter(tenant=tenant)
        if options["all"]:
            inexact = self._check_all(decisions, as_json=options["json"])
        else:
            inexact = self._show(decisions, options["id"], as_json=options["json"])
        if inexact:
            raise RecallError(f"{counted(inexact, 'decision')} did not replay exactly.")

    def _show(self, decisions: QuerySet[Decision], id: str, *, as_json: bool) -> int:
        try:
            decision = decisions.get(pk=UUID(id))
        except (ValueError, Decision.DoesNotExist):
            raise NotFound(f"This tenant has no decision {id!r}.") from None
        result = replay(decision)
        if as_json:
            self.stdout.write(json.dumps(responses.replay(result), cls=JSONEncoder, indent=2))
        else:
            print_replay(self.console, result)
        return 0 if result.exact else 1

    def _check_all(self, decisions: QuerySet[Decision], *, as_json: bool) -> int:
        count, inexact = 0, []
        for decision in decisions.iterator(200):
            count += 1
            if not replays_exactly(decision):
                inexact.append(str(decision.id))
        if as_json:
            self.stdout.write(json.dumps({"decisions": count, "exact": not inexact, "inexact": inexact}, indent=2))
        else:
            for id in inexact:
                self.stdout.write(f"Not exact: {id}")
            self.stdout.write(f"{count - len(inexact):,} of {counted(count, 'decision')} replayed exactly.")
        return len(inexact)
