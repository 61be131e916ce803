"""Which database runs which test. SQLite and PostgreSQL share the suite; CockroachDB is given all that it can run."""

import pytest

VENDORS = {"sqlite", "postgresql", "cockroachdb"}
RUN_ONCE_ON = {"sqlite": "sqlite", "postgres": "postgresql"}


def runs_on(vendor, item):
    if need := item.get_closest_marker("only"):
        if not need.args or not VENDORS.issuperset(need.args):
            raise pytest.UsageError(f"{item.nodeid}: `only` takes one or more of {', '.join(sorted(VENDORS))}.")
        return vendor in need.args
    # The closest marker wins, so a test can differ from its module and still runs somewhere.
    lane = next((RUN_ONCE_ON[mark.name] for mark in item.iter_markers() if mark.name in RUN_ONCE_ON), vendor)
    return vendor in (lane, "cockroachdb")
