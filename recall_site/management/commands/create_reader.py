import os
import secrets
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from recall_site.db.dialects import dialect
from recall_site.db.reader_role import ROLE, create_reader, role_exists
from recall_site.errors import RecallError
from recall_site.management.base import RecallCommand, require_migrated


class Command(RecallCommand):
    help = f"Create the read-only database role {ROLE}, for reader keys and the public page. Safe to repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--new-password", action="store_true", help="replace the role's password, and print it")

    def handle(self, *args: Any, **options: Any) -> None:
        require_migrated()
        if not dialect().is_server:
            self.stdout.write(f"{dialect().name} has no roles. Readers always get a read-only connection.")
        elif (configured := settings.RECALL_READER_DATABASE) and not options["new_password"]:
            if configured["USER"] != ROLE:
                raise RecallError(f"RECALL_READER_DATABASE_URL must name the user {ROLE}.")
            create_reader(password=configured["PASSWORD"])
            self.stdout.write(f"{ROLE} is ready, with the password in RECALL_READER_DATABASE_URL.")
        elif role_exists() and not options["new_password"]:
            create_reader(password=None)
            self.stdout.write(f"{ROLE} is ready, and keeps its password. For a new one, add --new-password.")
        else:
            # An insecure CockroachDB cluster, the one kind with regions and no passwords, refuses to store one.
            is_insecure = dialect().has_regions and connection.settings_dict["OPTIONS"].get("sslmode") == "disable"
            password = "" if is_insecure else secrets.token_urlsafe(32)
            create_reader(password=password)
            self.stderr.write(f"{ROLE} is ready. Set RECALL_READER_DATABASE_URL to this, and restart:", str)
            self.stdout.write(_url(password))


def _url(password: str) -> str:
    ordinary = urlsplit(os.environ["DATABASE_URL"])
    login = f"{ROLE}:{password}" if password else ROLE
    return f"{ordinary.scheme}://{login}@{ordinary.netloc.rpartition('@')[2]}{ordinary.path}" + (
        f"?{ordinary.query}" if ordinary.query else ""
    )
