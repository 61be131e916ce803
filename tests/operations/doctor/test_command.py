import io
import json
import sqlite3
import sys
import threading
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ledger.connections.store import Kind
from operations.doctor import connections, limits, production
from recall_site.db.dialects.base import run
from tests.harness.processes import recall
from tests.harness.shop import ANN

pytestmark = pytest.mark.sqlite

NEW_INSTALL = """
import sys
from recall_site.cli import main
for sys.argv[1:] in (["init"], ["doctor"]):
    main()
print("Loaded:", *sorted({"boto3", "botocore", "stripe", "twilio", "anymail", "mcp"} & set(sys.modules)))
"""


@pytest.mark.only("sqlite")
def test_a_new_install_passes_with_two_warnings_and_loads_no_providers_sdk(database, tmp_path):
    tmp_path.chmod(0o700)
    with closing(
        sqlite3.connect(tmp_path / "recall.sqlite3")
    ) as new:  # Empty tables, which spare `init` its slow part.
        new.executescript(";".join(run("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'")))
        applied = MigrationRecorder(connection).applied_migrations()
        new.executemany("INSERT INTO django_migrations (app, name, applied) VALUES (?, ?, '2026-01-01')", applied)
        new.commit()

    done = recall(program=(sys.executable, "-c", NEW_INSTALL), RECALL_HOME=str(tmp_path))

    assert (done.returncode, done.stderr) == (0, "")
    _tenant, _model, *lines, summary, loaded = done.stdout.splitlines()
    rest = [line.split(":")[0].split() for line in lines if not line.startswith("ok ")]
    assert rest == [["warning", "worker"], ["Fix"], ["warning", "default/policy"], ["Fix"]]
    assert (summary, loaded) == ("0 failures and 2 warnings.", "Loaded:")


def test_a_failure_is_printed_over_its_fix_and_fails_the_command(shop):
    shop.command("connect", "staff-email", "--to", "owner@shop.example")
    out = io.StringIO()

    with pytest.raises(CommandError, match=r"\d+ failures? and"):
        call_command("doctor", tenant=shop.tenant.name, stdout=out)

    failure, fix = out.getvalue().splitlines()[-2:]
    assert failure.startswith(f"FAILED   {shop.tenant.name}/staff-email: Staff are never e-mailed")
    assert fix.startswith("         Fix: Set RECALL_EMAIL_URL")


def test_it_writes_no_row_pays_nothing_and_quotes_no_customer(shop, stripe, doctor, monkeypatch):
    shop.put_case()
    shop.claim("mug")
    statements, execute = [], type(connection.cursor())._execute

    def noting(cursor, sql, *arguments):
        statements.append(sql)
        return execute(cursor, sql, *arguments)

    monkeypatch.setattr(type(connection.cursor()), "_execute", noting)
    found = doctor()

    writes = [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE", "CREATE"))]
    assert len(statements) > len(writes)
    assert all(sql.endswith("WHERE 1 = 0") for sql in writes)
    assert stripe.sends == []
    assert [found[name]["status"] for name in ("controls", "vectors", "stripe")] == ["ok"] * 3
    assert found["policy"].says("warning", "no window")
    assert found["public_url"].says("warning", "for stripe", "RECALL_PUBLIC_URL")
    assert ANN not in json.dumps(found)


def test_it_covers_every_tenant_unless_one_is_named(shop, new_shop, monkeypatch):
    # Other tests' tenants are connected to fakes that have gone.
    monkeypatch.setattr("operations.doctor.service._examine_shop", lambda tenant, *_, **__: seen.append(tenant) or [])
    other, seen = new_shop(), []
    monkeypatch.setattr(production, "check_secret_key", lambda: 1 / 0)  # So that both runs end alike.

    with pytest.raises(CommandError):
        call_command("doctor", stdout=io.StringIO())
    assert {shop.tenant, other.tenant} <= set(seen)

    seen.clear()
    with pytest.raises(CommandError):
        other.command("doctor")
    assert seen == [other.tenant]


def test_an_unknown_tenant_fails_and_the_install_is_still_checked(doctor):
    found = doctor("no-such-shop")

    assert found["tenants"].says("failed", "no tenant of that name", "--tenant")
    assert found["database"]["status"] == found["embedding_model"]["status"] == "ok"


def test_a_check_that_raises_or_hangs_fails_alone_and_quotes_nothing(checked, monkeypatch):
    def raising():
        raise ValueError("sk_live_secret")

    found = checked(raising)
    assert found.says("failed", "ValueError at test_command.py")
    assert "sk_live" not in str(found)

    released = threading.Event()
    monkeypatch.setattr(limits, "CHECK_SECONDS", 0.01)
    assert checked(released.wait).says("failed", "no answer within 0.01 seconds", "firewall")
    released.set()


def test_every_kind_of_connection_has_a_check():
    assert set(connections.CHECKS) == set(Kind)
