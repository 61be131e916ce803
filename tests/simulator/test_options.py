"""A run that checked nothing must not pass for one that did."""

import socket
import sys
from contextlib import ExitStack

import pytest

from simulator.__main__ import main
from simulator.databases import PostgreSQL, SQLite
from simulator.run import Run


@pytest.mark.parametrize("option", ["--operations=0", "--operations=-5", "--episode=-1"])
def test_a_count_that_is_too_low_is_refused(option, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["simulate", option])
    with pytest.raises(SystemExit):
        main()
    assert "must be at least" in capsys.readouterr().err


def test_a_run_stopped_before_its_first_episode_does_not_say_that_the_promises_held():
    assert Run(SQLite(), seed=1).report().endswith("Nothing was checked.")


def test_a_server_that_cannot_be_reached_is_reported_without_a_traceback():
    with socket.socket() as unheard, ExitStack() as stack:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(SystemExit, match="Cannot create a database on that server"):
            PostgreSQL(f"postgres://127.0.0.1:{unheard.getsockname()[1]}/shop", stack)
