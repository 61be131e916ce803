"""Recall on people's own words, through a running server: what it finds, and what the gate lets an agent rely on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.harness.bench import Bench
from benchmarks.harness.csv_files import read_csv, write_csv
from benchmarks.harness.figures import AtLeast, AtMost, Figure
from benchmarks.harness.server import serving
from memory.embedding.embedders import configured_embedder, embed

K = 5
CLIENTS = 2


def run(bench: Bench) -> Iterator[Figure]:
    folder, install = bench.data_set("tweetsumm"), bench.own
    unrelated = [row["text"] for row in read_csv(bench.data_set("clinc_out_of_scope") / "queries.csv")]
    cases, queries = read_csv(folder / "cases.csv"), read_csv(folder / "queries.csv")
    # Undated, so they count as of today, and only similarity can make the gate hold one.
    successes = write_csv(install.home / "cases.csv", (case | {"outcome": "success"} for case in cases))
    install.recall("import_cases", successes, "--verified")
    key = install.agent_key("email")
    with serving(install) as server, ThreadPoolExecutor(CLIENTS) as pool:

        def recall(text: str) -> Any:
            return server.call(key, "POST", "recall", {"query": text, "k": K})

        answers = list(pool.map(recall, (query["query"] for query in queries)))
        unrelated_answers = list(pool.map(recall, unrelated))

    hits = mean(
        query["case_id"] in {result["ref"] for result in answer["results"]}
        for query, answer in zip(queries, answers, strict=True)
    )
    note = f"{len(queries):,} queries on {len(cases):,} cases. The embedder alone: {_exact_hits(cases, queries):.3f}"
    yield Figure(f"hit@{K} on tweetsumm", [hits], target=AtLeast(0.72), note=note)
    yield _relied_on("tweetsumm", answers, AtLeast(40))
    yield _relied_on("clinc_out_of_scope", unrelated_answers, AtMost(1))


def _relied_on(data_set: str, answers: list[Any], target: AtLeast | AtMost) -> Figure:
    count = sum(answer["status"] == "RELY" for answer in answers)
    note = f"{count:,} of {len(answers):,}"
    return Figure(f"{data_set} queries with status RELY", [100 * count / len(answers)], "%", target=target, note=note)


def _exact_hits(cases: list[dict[str, str]], queries: list[dict[str, str]]) -> float:
    embedder = configured_embedder()
    problems = np.stack([embed(embedder, case["problem"]) for case in cases])

    def nearest(text: str) -> set[str]:
        return {cases[index]["case_id"] for index in np.argsort(problems @ embed(embedder, text))[-K:]}

    return mean(query["case_id"] in nearest(query["query"]) for query in queries)
