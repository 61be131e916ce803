import getpass
import os
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from ledger.connections import Kind, connect, disconnect
from ledger.models import Connection
from recall_site.errors import RecallError
from recall_site.management.base import RecallCommand
from recall_site.models import Tenant
from recall_site.signed_post import new_secret

# Secrets are never arguments, which other users and the shell's history can read.
SECRETS = {
    Kind.STRIPE: {"api_key": "STRIPE_API_KEY", "secret": "STRIPE_WEBHOOK_SECRET"},
    Kind.SHOPIFY: {"secret": "SHOPIFY_WEBHOOK_SECRET"},
}
SIGNING_SECRET = "RECALL_SIGNING_SECRET"


class Command(RecallCommand):
    help = (
        "Connect the tenant to an outside system; with no KIND, list its connections. Secrets are asked for, or read "
        f"from STRIPE_API_KEY, STRIPE_WEBHOOK_SECRET and SHOPIFY_WEBHOOK_SECRET. A webhook or a callback gets a new "
        f"signing secret, printed once, unless {SIGNING_SECRET} is set."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("kind", nargs="?", choices=Kind.values)
        parser.add_argument("--url", default="", help="of a webhook or callback; for stripe, of a stand-in for its API")
        parser.add_argument("--agent", default="", help="a callback for this key's name alone")
        parser.add_argument("--to", action="extend", nargs="+", default=[], metavar="ADDRESS", help="for staff-email")
        parser.add_argument("--remove", action="store_true")

    def run(self, tenant: Tenant, /, **options: Any) -> None:
        if options["kind"] is None:
            connections = Connection.objects.filter(tenant=tenant).order_by("kind", "agent")
            self.stdout.write("\n".join(map(str, connections)) or "Nothing is connected.")
            return
        kind = Kind(options["kind"])
        if options["remove"]:
            disconnect(tenant_id=tenant.id, kind=kind, agent=options["agent"], actor="connect")
            self.stdout.write(f"Disconnected {kind}.")
            return
        values = {"url": options["url"], "to": ",".join(options["to"])}
        values |= {name: _secret(variable) for name, variable in SECRETS.get(kind, {}).items()}
        if is_signed := kind in (Kind.WEBHOOK, Kind.CALLBACK):
            values["secret"] = os.environ.get(SIGNING_SECRET) or new_secret()
        connect(tenant_id=tenant.id, kind=kind, agent=options["agent"], actor="connect", **values)
        self.stderr.write(f"Connected {kind}.", style_func=str)
        if kind in SECRETS:
            self.stdout.write(f"Send its webhooks to {settings.RECALL_PUBLIC_URL}/webhooks/{kind}/{tenant.name}")
        elif kind == Kind.STAFF_EMAIL and not settings.RECALL_SENDS_EMAIL:
            self.stdout.write("No e-mail is sent until the server has RECALL_EMAIL_URL.")
        elif is_signed and not os.environ.get(SIGNING_SECRET):
            self.stderr.write("Keep this signing secret now; it cannot be shown again.", style_func=str)
            self.stdout.write(values["secret"])


def _secret(variable: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    if not sys.stdin.isatty():
        raise RecallError(f"Set {variable}, or run this in a terminal to be asked for it.")
    return getpass.getpass(f"{variable}: ").strip()
