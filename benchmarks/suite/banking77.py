"""Recall among thousands of short questions that look alike, through a running server."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

from benchmarks.harness.bench import Bench
from benchmarks.harness.csv_files import read_csv, write_csv
from benchmarks.harness.figures import Figure
from benchmarks.harness.server import serving

K = 5
CLIENTS = 2


def run(bench: Bench) -> Iterator[Figure]:
    folder, install = bench.data_set("banking77"), bench.own
    cases = {f"case-{number}": case for number, case in enumerate(read_csv(folder / "cases.csv"))}
    queries = read_csv(folder / "queries.csv")
    rows = ({"case_id": ref, "problem": case["text"]} for ref, case in cases.items())
    install.recall("import_cases", write_csv(install.home / "cases.csv", rows))
    key = install.agent_key("email")
    with serving(install) as server, ThreadPoolExecutor(CLIENTS) as pool:

        def is_hit(query: dict[str, str]) -> bool:
            results = server.call(key, "POST", "recall", {"query": query["text"], "k": K})["results"]
            return any(cases[result["ref"]]["intent"] == query["intent"] for result in results)

        hits = mean(pool.map(is_hit, queries))
    yield Figure(f"hit@{K} on banking77", [hits], note=f"{len(queries):,} queries on {len(cases):,} cases")
