"""Databases of a test's own, on the suite's PostgreSQL."""

import os
import secrets
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psycopg2


def execute(url, sql):
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def scratch_database():
    """Yields the URL of an empty one."""
    server, name = os.environ["TEST_DATABASE_URL"], f"recall_test_{secrets.token_hex(4)}"
    execute(server, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        execute(server, f"DROP DATABASE {name} WITH (FORCE)")
