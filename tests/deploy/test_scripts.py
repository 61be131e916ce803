"""The shell scripts, with stand-ins for `ccloud` and `cockroach` on PATH."""

import os
import shutil
import subprocess

import pytest

from recall_site.db.url import database_settings
from tests.deploy.files import DEPLOY

pytestmark = pytest.mark.sqlite

PASSWORD = "0123456789abcdef"
HOST = "shop-42.aws-eu-west-1.example.com"
# Two releases: the one that ccloud's reference describes, and a later one with other flags.
CCLOUD = f"""
case "$*" in
  "cluster --help") [ -z "$LATER" ] || echo "  connection-string" ;;
  "cluster create basic --help") [ -z "$LATER" ] && echo --spend-limit || echo --request-unit-limit --wait ;;
  "cluster list") [ -z "$LOGGED_OUT" ] ;;
  "cluster info shop") [ -f cluster ] ;;
  "cluster create basic shop "*) [ -z "$FULL" ] && echo "$*" >>cluster && echo "Success! Created cluster" ;;
  "cluster user list shop") echo NAME; echo recall_reader; [ ! -f user ] || echo "recall  " ;;
  "cluster user create shop recall --password "*) echo "$7" >>user; echo "Creating SQL user..." ;;
  "cluster sql --connection-url shop") [ -z "$LATER" ] && echo "Retrieving cluster info..." &&
    echo "postgresql://{HOST}:26257/defaultdb?options=--cluster%3Dshop-42&sslmode=verify-full&sslrootcert=/a/b.crt" ;;
  "cluster connection-string shop --sql-user recall") [ -n "$LATER" ] &&
    echo "postgresql://recall@{HOST}:26257/defaultdb?sslmode=verify-full" ;;
  *) echo "unknown command" >&2; exit 1 ;;
esac
"""
COCKROACH = """
case $1 in
  init) [ -f asked ] || { touch asked; echo "connection refused" >&2; exit 1; }
    [ ! -f begun ] || { echo "ERROR: cluster has already been initialized" >&2; exit 1; }
    touch begun ;;
  sql) [ -f begun ] && cat >sql ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "bin").mkdir()
    for name, text in {"ccloud": CCLOUD, "cockroach": COCKROACH, "sleep": ""}.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{text}")
        (tmp_path / "bin" / name).chmod(0o755)

    def run(*command, **environment):
        environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "DATABASE_PASSWORD": PASSWORD, **environment}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)

    return run


@pytest.fixture
def provision(run):
    return lambda *flags, **environment: run(DEPLOY / "ccloud/provision", "shop", "eu-west-1", *flags, **environment)


@pytest.mark.parametrize(
    ("later", "limits", "options"),
    [
        ("", "--spend-limit 0", "--cluster=shop-42"),
        ("yes", "--request-unit-limit 50000000 --storage-gib-limit 10 --wait", None),
    ],
)
def test_provisioning_twice_makes_one_free_cluster_and_prints_its_url(provision, tmp_path, later, limits, options):
    first, again = provision(LATER=later), provision(LATER=later)
    assert (first.returncode, again.returncode, again.stdout) == (0, 0, first.stdout)
    assert (tmp_path / "cluster").read_text() == f"cluster create basic shop eu-west-1 --cloud AWS {limits}\n"
    assert (tmp_path / "user").read_text() == f"{PASSWORD}\n"
    assert PASSWORD not in first.stderr + again.stderr
    (url,) = first.stdout.splitlines()
    given = database_settings(url, tmp_path)
    assert [given[part] for part in ("ENGINE", "HOST", "PASSWORD")] == ["django_cockroachdb", HOST, PASSWORD]
    assert [given["OPTIONS"].get(name) for name in ("sslmode", "options")] == ["verify-full", options]
    assert "sslrootcert" not in url


def test_limits_that_are_given_replace_the_free_ones(provision, tmp_path):
    assert provision("--spend-limit", "50").returncode == 0
    assert (tmp_path / "cluster").read_text().endswith("--cloud AWS --spend-limit 50\n")


@pytest.mark.parametrize(
    ("environment", "advice"),
    [
        ({"LOGGED_OUT": "yes"}, "ccloud auth login"),
        ({"DATABASE_PASSWORD": ""}, "Set DATABASE_PASSWORD"),
        ({"DATABASE_PASSWORD": f"{PASSWORD}@/"}, "Set DATABASE_PASSWORD"),
        ({"FULL": "yes"}, ""),
    ],
)
def test_provisioning_stops_at_the_first_fault(provision, tmp_path, environment, advice):
    done = provision(**environment)
    assert (done.returncode, done.stdout) == (1, "")
    assert advice in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bin"]


def test_the_cluster_step_waits_for_the_node_and_can_be_repeated(run, tmp_path):
    for key in ("", "crl-0-abc"):
        assert run("sh", DEPLOY / "compose/cockroach-cluster.sh", LICENCE_KEY=key).returncode == 0
        sql = (tmp_path / "sql").read_text()
        assert f"ALTER USER recall WITH PASSWORD '{PASSWORD}';" in sql
        assert (f"enterprise.license = '{key}';" in sql) == bool(key)


@pytest.mark.parametrize("variable", ["DATABASE_PASSWORD", "LICENCE_KEY"])
def test_the_cluster_step_refuses_what_would_not_stay_text_in_sql(run, tmp_path, variable):
    done = run("sh", DEPLOY / "compose/cockroach-cluster.sh", **{"LICENCE_KEY": "", variable: "it's"})
    assert (done.returncode, (tmp_path / "sql").exists()) == (1, False)
    assert variable in done.stderr


def test_the_bundle_holds_the_authorities_beside_it_and_never_a_key(run, tmp_path):
    script, pem = (
        shutil.copy(DEPLOY / "certificates/bundle.sh", tmp_path),
        "-----BEGIN {0}-----\n{1}\n-----END {0}-----",
    )
    for name in ("a.crt", "b.pem"):
        (tmp_path / name).write_text(pem.format("CERTIFICATE", name))
    assert run("sh", script).stdout == "".join(f"{pem.format('CERTIFICATE', name)}\n" for name in ("a.crt", "b.pem"))
    (tmp_path / "c.pem").write_text(pem.format("CERTIFICATE", "c") + pem.format("RSA PRIVATE KEY", "c"))
    refused = run("sh", script)
    assert (refused.returncode, "PRIVATE" in refused.stdout, "c.pem" in refused.stderr) == (1, False, True)
