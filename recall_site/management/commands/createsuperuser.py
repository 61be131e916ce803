from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.management.base import CommandError

from recall_site.errors import RecallError
from recall_site.management.base import require_migrated


class Command(createsuperuser.Command):
    help = "Make a login for the admin."

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            require_migrated()
        except RecallError as error:
            raise CommandError(error) from error
        return super().execute(*args, **options)
