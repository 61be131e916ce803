from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from recall_site.errors import RecallError
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant
from recall_site.text import one_line
from support.research.folders import name_folder, registered_folders, unregister_folder

SWITCHES = {
    "trusted": "verify the claims that are quoted from the folder (default for a new one: yes)",
    "internal": "never quote its claims to customers (default for a new one: no)",
}


def add_switches(parser: CommandParser) -> None:
    for name, meaning in SWITCHES.items():
        parser.add_argument(f"--{name}", action=BooleanOptionalAction, help=meaning)


def switches_in(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in SWITCHES if options[name] is not None}


class Command(RecallCommand):
    help = "Let the API research a folder of sources, under a name. With no NAME, list them."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", nargs="?")
        parser.add_argument("folder", nargs="?", type=Path)
        parser.add_argument("--remove", action="store_true", help="what was learned from it stays")
        add_switches(parser)

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        name, path = options["name"], options["folder"]
        if name and options["remove"]:
            unregister_folder(tenant_id=tenant.id, actor="register_sources", name=name)
        elif name is not None and path:
            name_folder(tenant_id=tenant.id, actor="register_sources", path=path, name=name, **switches_in(options))
        elif name is not None or options["remove"]:
            raise RecallError("Give a NAME and a FOLDER, or a NAME and --remove.")
        rows = [f"{one.name}: {one_line(one.path, 1000)} ({one.standing})" for one in registered_folders(tenant.id)]
        self.stdout.write("\n".join(rows) or "No sources are registered.")
