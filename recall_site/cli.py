"""The `recall` program, which is also `manage.py`."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured


def main() -> None:
    # A value left over from another project must not pick the database that holds a shop's money.
    os.environ["DJANGO_SETTINGS_MODULE"] = "recall_site.settings"
    from django.conf import settings
    from django.core.management import execute_from_command_line

    if isinstance(sys.stdout, io.TextIOWrapper):  # A scheduler's bare locale must not stop a £ or garble an export.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        settings.INSTALLED_APPS  # noqa: B018 - Django would swallow the error and call every command unknown.
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Configuration error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
