import gzip
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import override_settings

from tests.harness.databases import execute, scratch_database
from tests.harness.processes import recall
from tests.operations.backup.databases import Databases

RELEASES = sorted(Path(__file__).parent.glob("v[0-9]*"))
# psql's own commands, and a setting that PostgreSQL lacks before 17.
NOT_SQL = re.compile(r"^(\\(un)?restrict |SET transaction_timeout ).*$", re.MULTILINE)


def pytest_generate_tests(metafunc):
    if "release" in metafunc.fixturenames:
        metafunc.parametrize("release", RELEASES, ids=lambda folder: folder.name, scope="module")


@pytest.fixture(
    scope="module", params=[pytest.param("upgraded", marks=pytest.mark.only("sqlite", "postgresql")), "restored"]
)
def install(release, request, database, tmp_path_factory):
    """What the release stored, after a real `recall init` or `recall restore`. Django is pointed at the result."""
    is_restored, is_sqlite = request.param == "restored", connection.vendor == "sqlite"
    source = release / ("postgresql" if is_restored else connection.vendor)
    home = tmp_path_factory.mktemp("home")
    shutil.unpack_archive(source / "home.zip", home)
    databases = Databases(home)
    try:
        url = "" if is_sqlite else databases.made.enter_context(scratch_database())
        if url and not is_restored:
            execute(url, NOT_SQL.sub("", gzip.decompress((source / "dump.sql.gz").read_bytes()).decode()))
        command = ["restore", source / "shop.backup"] if is_restored else ["init"]
        done = recall(*command, RECALL_HOME=str(home), DATABASE_URL=url)
        assert done.returncode == 0, done.stderr

        databases.use(home / "recall.sqlite3" if is_sqlite else urlsplit(url).path[1:])
        recorded = json.loads(gzip.decompress((source / "recorded.json.gz").read_bytes()))
        with override_settings(SECRET_KEY=(home / "secret_key").read_text(), RECALL_ARTEFACTS=str(home / "artefacts")):
            yield SimpleNamespace(is_restored=is_restored, printed=done.stdout, **recorded)
    finally:
        databases.drop_all()
