"""The role `recall_reader`, which may read and nothing else. PostgreSQL and CockroachDB take the same SQL."""

from django.db import DatabaseError, connection
from psycopg2.extensions import encrypt_password

from recall_site.db.dialects.base import run
from recall_site.db.transactions import sqlstate
from recall_site.errors import RecallError

ROLE = "recall_reader"
# Reading these would be as good as a login to the console, which can write.
HIDDEN_TABLES = ("django_session", "auth_user")
INSUFFICIENT_PRIVILEGE = "42501"


def role_exists() -> bool:
    return bool(run("SELECT 1 FROM pg_roles WHERE rolname = %s", [ROLE]))


def create_reader(*, password: str | None) -> None:
    """Safe to repeat. Without a `password`, the role keeps what it has."""
    try:
        if not role_exists():
            run(f"CREATE USER {ROLE}")
        if password:
            # Hashed here, so that no server's log of statements holds the password itself.
            hashed = encrypt_password(password, ROLE, connection.connection, "scram-sha-256")
            run(f"ALTER USER {ROLE} WITH PASSWORD %s", [hashed])
        for statement in _grants():
            run(statement)
    except DatabaseError as error:
        if sqlstate(error) != INSUFFICIENT_PRIVILEGE:
            raise
        raise RecallError(f"The user in DATABASE_URL needs CREATEROLE, and must own the tables: {error}") from error
    if tables := _writable_tables():
        raise RecallError(f"{ROLE} can still write to {tables[0]}, through another role or PUBLIC. Revoke that.")


def _grants() -> list[str]:
    database, schema = (connection.ops.quote_name(run(f"SELECT current_{one}()")[0]) for one in ("database", "schema"))
    return [
        f"GRANT CONNECT ON DATABASE {database} TO {ROLE}",
        f"GRANT USAGE ON SCHEMA {schema} TO {ROLE}",
        *(f"REVOKE ALL ON TABLE {table} FROM {ROLE}" for table in _writable_tables()),
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {ROLE}",
        f"REVOKE SELECT ON TABLE {', '.join(HIDDEN_TABLES)} FROM {ROLE}",
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {schema} GRANT SELECT ON TABLES TO {ROLE}",  # For later migrations.
    ]


def _writable_tables() -> list[str]:
    tables = map(connection.ops.quote_name, connection.introspection.table_names())
    may_write = "SELECT has_table_privilege(%s, %s, 'INSERT, UPDATE, DELETE')"
    return [table for table in tables if run(may_write, [ROLE, table])[0]]
