"""Tells a database whose restore has not finished from a whole one."""

from django.db import connection

from recall_site.errors import Refused

# It exists from before a restore's first row until after its last step. No migration knows it.
RESTORE_MARK = "recall_restore_under_way"


def is_half_restored() -> bool:
    return RESTORE_MARK in connection.introspection.table_names()


def require_whole() -> None:
    if is_half_restored():
        raise Refused(
            "A restore into this database has not finished. If it was interrupted, run it again: recall restore FILE",
            code="half_restored",
        )
