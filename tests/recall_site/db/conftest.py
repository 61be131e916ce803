import gc
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import connections

from recall_site.db.prepared import Prepared, PreparedWrite
from recall_site.db.url import database_settings
from tests.harness.cockroach.stand_in import StandIn
from tests.harness.databases import execute, scratch_database
from tests.harness.processes import recall


def forget_the_other_database():
    ContentType.objects.clear_cache()
    for one in gc.get_objects():
        if issubclass(type(one), Prepared | PreparedWrite):
            vars(one).pop("_compiled", None)


@contextmanager
def connected_to(url):
    usual, usual_settings = connections["default"], connections.settings["default"]
    connections.settings["default"] = usual_settings | database_settings(url, settings.RECALL_HOME)
    connections["default"] = connections.create_connection("default")
    forget_the_other_database()
    try:
        yield
    finally:
        connections["default"].close()
        connections["default"], connections.settings["default"] = usual, usual_settings
        forget_the_other_database()


@pytest.fixture(scope="module")
def stand_in(database):
    with scratch_database() as url, StandIn(url) as running:
        execute(url, "CREATE EXTENSION vector")
        made = recall("init", DATABASE_URL=running.url)
        assert "ready on CockroachDB" in made.stdout, made.stderr
        running.postgres_url, running.migrations = url, list(running.seen)
        with connected_to(running.url):
            yield running


@pytest.fixture
def cockroach(stand_in):
    """Django is on django-cockroachdb, and a statement that breaks one of CockroachDB's rules fails the test."""
    stand_in.seen.clear()
    yield stand_in
    stand_in.fault = lambda session, sql: None
    breaches, stand_in.breaches = stand_in.breaches, []
    assert breaches == []
