import json
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone
from rich.table import Table

from ledger.policies import read_policy_file
from ledger.rules.facts import Outcome
from ledger.trying import Trial, try_policy
from recall_site.errors import RecallError
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant
from recall_site.money import display, to_text
from recall_site.text import counted, one_line

MAX_CHANGES_SHOWN = 50


class Command(RecallCommand):
    help = "Judge past claims again under a draft policy, and report what would change. It stores nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path, metavar="FILE.toml")
        parser.add_argument("--days", type=int, help="only the claims of the last so many days")
        parser.add_argument("--json", action="store_true")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        if not 0 <= (options["days"] or 0) <= 36_500:
            raise RecallError("--days must be between 0 and 36500.")
        since = None if options["days"] is None else timezone.now() - timedelta(days=options["days"])
        trial = try_policy(tenant_id=tenant.id, policy=read_policy_file(options["file"]), since=since)
        if options["json"]:
            self.stdout.write(json.dumps(_as_json(trial), indent=2))
        else:
            self._print(trial)

    def _print(self, trial: Trial) -> None:
        console, table = self.console, Table("", "As it was", "Under the draft")
        for outcome in Outcome:
            table.add_row(outcome.value, f"{trial.outcomes_were[outcome]:,}", f"{trial.outcomes[outcome]:,}")
        for code in sorted(trial.approved_was_minor | trial.approved_minor):
            amounts = (display(totals[code], code) for totals in (trial.approved_was_minor, trial.approved_minor))
            table.add_row(f"{code} approved by agents", *amounts)
        console.print(table)
        console.print(f"{len(trial.changed):,} of {counted(trial.outcomes.total(), 'outcome')} would change.")
        for one in trial.changed[-MAX_CHANGES_SHOWN:]:
            moved = f"{one.was[0]} ({one.was[1]}) becomes {one.verdict.outcome} ({one.verdict.reason})"
            console.print(f"{one.decision_id}  order {one_line(one.order_ref, 40)}: {moved}")
        if len(trial.changed) > MAX_CHANGES_SHOWN:
            console.print(f"Those are the last {MAX_CHANGES_SHOWN}; --json lists them all.")


def _as_json(trial: Trial) -> dict[str, Any]:
    def side(outcomes: dict[str, int], approved: dict[str, int]) -> dict[str, Any]:
        totals = {code: to_text(amount_minor, code) for code, amount_minor in approved.items()}
        return {"outcomes": {outcome.value: outcomes[outcome] for outcome in Outcome}, "approved": totals}

    changed = [
        {
            "decision": str(one.decision_id),
            "order": one.order_ref,
            "was": {"outcome": one.was[0], "reason": one.was[1]},
            "draft": {"outcome": one.verdict.outcome, "reason": one.verdict.reason},
        }
        for one in trial.changed
    ]
    was, draft = side(trial.outcomes_were, trial.approved_was_minor), side(trial.outcomes, trial.approved_minor)
    return {"was": was, "draft": draft, "changed": changed}
