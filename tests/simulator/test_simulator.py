"""The simulator finds nothing wrong with Recall, and catches each bug that is planted in it."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connection

ROOT = Path(__file__).parents[2]
# What the simulator says of each. SQLite's writers take turns, so only on PostgreSQL does a row lock matter.
SQLITE_BUGS = {
    "resend_under_a_new_key": '"Once" is broken',
    "repeat_refused": "was refused: This key has been used",
    "stock_released_twice": "are reserved, for",
    "lost_retired_fact": '"Nothing acknowledged is lost" is broken',
    "replay_under_todays_policy": '"Any decision replays exactly" is broken',
}
POSTGRESQL_BUGS = {"dropped_lock": ""}  # The model or a constraint, whichever sees it first.

pytestmark = pytest.mark.only("sqlite", "postgresql")


def bugs():
    return SQLITE_BUGS if connection.vendor == "sqlite" else POSTGRESQL_BUGS


@pytest.fixture(scope="module")
def outcomes():
    done = subprocess.run(
        [sys.executable, "-m", "tests.simulator.trials", os.environ.get("TEST_DATABASE_URL") or "sqlite", *bugs()],
        cwd=ROOT,
        env=os.environ | {"PYTHONHASHSEED": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_four_promises_hold_through_faults_and_races(outcomes):
    sound = outcomes["sound"]
    faults = ["crashes", "jumps of the clock", "switches between racing connections", "provider requests delayed"]
    faults.append("turns that made a claim")
    if connection.vendor == "postgresql":
        faults += ["serialisation failures injected", "waits for a lock"]

    assert sound["failures"] == []
    assert [name for name in faults if name not in sound["events"]] == []
    assert sound["report"].endswith("All four promises held.")


@pytest.mark.parametrize("bug", bugs())
def test_a_planted_bug_is_caught(outcomes, bug):
    assert outcomes[bug]["failures"]
    assert bugs()[bug] in outcomes[bug]["failures"][0]


def test_a_failure_names_the_episode_that_repeats_it_exactly(outcomes):
    run = outcomes[list(bugs())[-1]]
    *_, first, again = run["fingerprints"]
    episode = len(run["fingerprints"]) - 2

    assert first == again
    assert len(run["failures"]) == 2
    assert run["failures"][0].endswith(f"scripts/simulate --database {connection.vendor} --seed 1 --episode {episode}")


@pytest.mark.only("sqlite")
def test_the_model_imports_nothing_of_recall():
    nodes = [node for path in (ROOT / "simulator/model").glob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {one.partition(".")[0] for one in modules if not one.startswith("simulator.model.")}

    assert outside
    assert outside <= sys.stdlib_module_names
