"""From `DATABASE_URL` to Django's database settings."""

from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured
from psycopg2.extensions import ISOLATION_LEVEL_SERIALIZABLE

from recall_site.limits import LOCK_TIMEOUT_SECONDS

ENGINES = {
    "postgres": "django.db.backends.postgresql",
    "postgresql": "django.db.backends.postgresql",
    "cockroach": "django_cockroachdb",
    "cockroachdb": "django_cockroachdb",
}


def databases(url: str, *, reader_url: str, ca_file: str, home: Path) -> dict[str, dict[str, Any]]:
    return {"default": database_settings(url, home)}


def database_settings(url: str, home: Path) -> dict[str, Any]:
    if not url:
        return _sqlite(home / "recall.sqlite3")
    scheme, _, rest = url.partition("://")
    if scheme not in ENGINES:
        raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or cockroach://, or be unset for SQLite.")
    try:
        parsed = environ.Env.db_url_config(f"postgres://{rest}")
    except ValueError:
        parsed = {}
    if not parsed.get("NAME"):
        # The URL holds a password, so it is never repeated.
        raise ImproperlyConfigured(f"DATABASE_URL must look like {scheme}://USER:PASSWORD@HOST:PORT/DATABASE.")
    return {
        **parsed,
        "ENGINE": ENGINES[scheme],
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            "connect_timeout": 10,
            **parsed.get("OPTIONS", {}),
            "isolation_level": ISOLATION_LEVEL_SERIALIZABLE,
        },
    }


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": LOCK_TIMEOUT_SECONDS,
            # secure_delete: erased text must not linger in free pages.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
