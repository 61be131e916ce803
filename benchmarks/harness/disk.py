"""The room that an install takes. Import it only where Django is set up."""

from pathlib import Path

from django.db import connection

_BYTES_BY_TABLE = {
    "postgresql": "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables",
    "sqlite": "SELECT tbl_name, SUM(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY tbl_name",
}


def bytes_by_table() -> dict[str, int]:
    """Each with its indexes."""
    with connection.cursor() as cursor:
        cursor.execute(_BYTES_BY_TABLE[connection.vendor])
        return dict(cursor.fetchall())


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
