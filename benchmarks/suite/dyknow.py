"""Pairs of dated facts as free text, through a running server: what the resolver makes of the second."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.harness.bench import Bench
from benchmarks.harness.csv_files import read_csv
from benchmarks.harness.figures import AtLeast, AtMost, Figure
from benchmarks.harness.server import Server, serving
from benchmarks.harness.tenants import key_to_an_empty_memory

# The operation answered, and then the status of the existing finding and of the one that the answer names.
EXPECTED = {
    "SUPERSEDE": ("SUPERSEDE", "superseded", "live"),
    "NOOP": ("NOOP", "live", "live"),
    "ADD": ("ADD", "live", "live"),
    "KEEP_EXISTING": ("ADD", "live", "superseded"),
}


class Outcome(NamedTuple):
    operation: str
    existing: str
    incoming: str


def run(bench: Bench) -> Iterator[Figure]:
    pairs = read_csv(bench.data_set("dyknow_updates") / "pairs.csv")
    with serving(bench.own) as server:
        outcomes = [(pair, _write(server, pair)) for pair in pairs]

    totals = Counter(pair["expected"] for pair in pairs)
    right = Counter(pair["expected"] for pair, outcome in outcomes if outcome == EXPECTED[pair["expected"]])
    note = ", ".join(f"{name} {right[name]} of {total}" for name, total in totals.items())
    yield Figure("The expected operation", [100 * right.total() / len(pairs)], "%", target=AtLeast(80), note=note)
    deferred = sum(outcome.operation == "DEFERRED" for _, outcome in outcomes)
    yield Figure("DEFERRED", [100 * deferred / len(pairs)], "%", note=f"{deferred} of {len(pairs)}")
    others = [outcome for pair, outcome in outcomes if pair["kind"] == "other_subject"]
    retired = sum("superseded" in (outcome.existing, outcome.incoming) for outcome in others)
    yield Figure("Facts about another subject retired", [retired], target=AtMost(0), note=f"Of {len(others)} pairs")


def _write(server: Server, pair: dict[str, str]) -> Outcome:
    key = key_to_an_empty_memory()
    first, second = (
        server.call(key, "POST", "findings", {"text": pair[side], "valid_from": _first_day(pair[f"{side}_valid_from"])})
        for side in ("existing", "incoming")
    )
    statuses = {one["id"]: one["status"] for one in server.every(key, "findings", status="all")}
    return Outcome(second["operation"], statuses[first["finding"]["id"]], statuses[second["finding"]["id"]])


def _first_day(date: str) -> str:
    """Of a year, a month or a day."""
    return "-".join([*date.split("-"), "01", "01"][:3]) + "T00:00:00Z"
