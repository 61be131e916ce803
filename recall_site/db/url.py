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
SQLITE_FILE = "recall.sqlite3"
# A server that has vanished, as in a failover, must not hold a thread until the kernel gives up on it.
PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


def database_settings(url: str, home: Path, *, ca_file: str = "") -> dict[str, Any]:
    return _server(url, "DATABASE_URL", ca_file) if url else _sqlite(home / SQLITE_FILE)


def reader_settings(url: str, ordinary: dict[str, Any], *, ca_file: str = "") -> dict[str, Any] | None:
    """SQLite always has a read-only connection. A server has one if `url` names the role."""
    if ordinary["ENGINE"] not in ENGINES.values():
        options = {"timeout": LOCK_TIMEOUT_SECONDS, "init_command": "PRAGMA query_only=ON"}
        return {"NAME": f"{ordinary['NAME'].as_uri()}?mode=ro", "OPTIONS": options}
    return _server(url, "RECALL_READER_DATABASE_URL", ca_file) if url else None


def _server(url: str, variable: str, ca_file: str) -> dict[str, Any]:
    scheme, _, rest = url.partition("://")
    if scheme not in ENGINES:
        raise ImproperlyConfigured(f"{variable} must start with postgres:// or cockroach://, or be unset for SQLite.")
    try:
        parsed = environ.Env.db_url_config(f"postgres://{rest}")
    except ValueError:
        parsed = {}
    if not parsed.get("NAME"):
        # The URL holds a password, so it is never repeated.
        raise ImproperlyConfigured(f"{variable} must look like {scheme}://USER:PASSWORD@HOST:PORT/DATABASE.")
    return {
        **parsed,
        "ENGINE": ENGINES[scheme],
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            **PATIENCE,
            **_with_tls(parsed.get("OPTIONS", {}), variable, ca_file),
            "isolation_level": ISOLATION_LEVEL_SERIALIZABLE,
        },
    }


def _with_tls(options: dict[str, Any], variable: str, ca_file: str) -> dict[str, Any]:
    """The file wins over a path in the URL, which was often copied from another machine."""
    if not ca_file:
        return options
    if not (path := Path(ca_file).expanduser().absolute()).is_file():
        raise ImproperlyConfigured(f"RECALL_DATABASE_CA_FILE ({path}) is not a file.")
    if (mode := options.get("sslmode", "require")) not in ("require", "verify-ca", "verify-full"):
        raise ImproperlyConfigured(f"{variable} says sslmode={mode}, which would ignore RECALL_DATABASE_CA_FILE.")
    return {**options, "sslmode": "verify-full" if mode == "require" else mode, "sslrootcert": str(path)}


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
