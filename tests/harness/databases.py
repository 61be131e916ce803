"""Databases of a test's own, on the suite's server."""

import os
import secrets
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psycopg2
from django.db import connection


def execute(url, sql):
    with closing(psycopg2.connect(url)) as direct:
        direct.autocommit = True
        cursor = direct.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def scratch_database(template=None):
    """Yields the URL of an empty one, or of a copy of the one named. Django must be on its usual database."""
    name = f"recall_test_{secrets.token_hex(4)}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}" + (f" TEMPLATE {template}" if template else ""))
    try:
        yield urlsplit(os.environ["TEST_DATABASE_URL"])._replace(path=f"/{name}").geturl()
    finally:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP DATABASE {name} {'WITH (FORCE)' if connection.vendor == 'postgresql' else 'CASCADE'}")
