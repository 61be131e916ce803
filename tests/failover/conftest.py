"""A primary and a synchronous standby of the test's own, with this process's connection pointed at them."""

import os
import subprocess
from dataclasses import dataclass

import pytest
from django.db import connection, connections

from recall_site.db.url import database_settings
from scripts.conda_forge import programs
from scripts.postgres import PACKAGES, Cluster, throwaway_cluster, url_of
from tests.harness.loopback import wait_until


@dataclass
class Pair:
    primary: Cluster
    standby: Cluster

    @property
    def url(self):
        return url_of(self.primary, self.standby)


def copy_tables(source, target):
    """Empty, which takes a tenth of the time that migrating does."""
    folder = programs(*PACKAGES)
    for part in (["--schema-only"], ["--data-only", "--table=django_migrations"]):
        dump = subprocess.check_output([folder / "pg_dump", "--no-owner", "--no-privileges", *part, source])
        load = [folder / "psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-", target]
        subprocess.run(load, input=dump, stdout=subprocess.DEVNULL, check=True)


@pytest.fixture
def pair(database, settings):
    usual = dict(connection.settings_dict)
    with throwaway_cluster(durable=False) as primary, primary.standby() as standby:
        pair = Pair(primary, standby)
        copy_tables(os.environ["DATABASE_URL"], primary.url)
        wait_until(lambda: primary.query("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
        connections.close_all()
        connection.settings_dict.update(database_settings(pair.url, settings.RECALL_HOME))
        try:
            yield pair
        finally:
            connections.close_all()
            connection.settings_dict.update(usual)


@pytest.fixture
def new_shop(pair, new_shop):
    return new_shop
