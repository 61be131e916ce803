"""Recall on people's own words, through a running server: what it finds, and what the gate lets an agent rely on."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.harness import kept_vectors
from benchmarks.harness.bench import Bench
from benchmarks.harness.csv_files import read_csv, write_csv
from benchmarks.harness.figures import AtLeast, AtMost, Baseline, Figure
from benchmarks.harness.server import serving

K = 5
CLIENTS = 3
QUICK_ROWS = 100
HELD_OUT = slice(1, None, 2)  # The ranking's settings were chosen on the queries at even positions.


@dataclass(frozen=True)
class DataSet:
    """A hit is a case with the query's label among the results."""

    name: str
    cases: list[dict[str, str]]  # With `problem`, `resolution` and `label`.
    queries: list[dict[str, str]]  # With `text` and `label`.

    @property
    def texts(self) -> list[str]:
        return [query["text"] for query in self.queries]

    def hits(self, found: Sequence[Sequence[int]]) -> list[bool]:
        """`found` has the places of each query's results among the cases."""
        return [
            any(self.cases[place]["label"] == query["label"] for place in places)
            for query, places in zip(self.queries, found, strict=True)
        ]


def run(bench: Bench) -> Iterator[Figure]:
    tweetsumm = _read(bench, "tweetsumm", problem="problem", text="query", label="case_id")
    banking77 = _read(bench, "banking77", problem="text", text="text", label="intent")
    rows = read_csv(bench.data_set("clinc_out_of_scope") / "queries.csv")
    unrelated = [row["text"] for row in rows[: QUICK_ROWS if bench.is_quick else None]]
    with ThreadPoolExecutor(2) as pool:  # Nothing here is timed.
        on_banking77 = pool.submit(_ask, bench, banking77, banking77.texts)
        answers = _ask(bench, tweetsumm, tweetsumm.texts + unrelated)
        related, to_unrelated = answers[: len(tweetsumm.queries)], answers[len(tweetsumm.queries) :]
        hits = _hits_of(tweetsumm, related)
        yield from _against_the_embedder(tweetsumm, hits, AtLeast(0.76))
        if bench.is_on_postgres:
            yield from _against_mem0(bench, tweetsumm, hits)
        yield from _against_the_embedder(banking77, _hits_of(banking77, on_banking77.result()), AtLeast(0.97))
    yield _relied_on("tweetsumm", related, AtLeast(40))
    yield _relied_on("clinc_out_of_scope", to_unrelated, AtMost(1))


def _read(bench: Bench, name: str, *, problem: str, text: str, label: str) -> DataSet:
    folder, limit = bench.data_set(name), QUICK_ROWS if bench.is_quick else None
    cases = [
        {"problem": row[problem], "resolution": row.get("resolution", ""), "label": row[label]}
        for row in read_csv(folder / "cases.csv")[:limit]
    ]
    queries = [{"text": row[text], "label": row[label]} for row in read_csv(folder / "queries.csv")]
    if bench.is_quick:
        queries = [query for query in queries if any(case["label"] == query["label"] for case in cases)][:limit]
    return DataSet(name, cases, queries)


def _ask(bench: Bench, data: DataSet, texts: list[str]) -> list[Any]:
    # Undated, so they count as of today, and no resolved case is held for anything but its similarity.
    rows = (
        {"case_id": f"case-{place}", "problem": case["problem"], "resolution": case["resolution"], "outcome": "success"}
        for place, case in enumerate(data.cases)
    )
    with bench.install() as install:
        install.recall("import_cases", write_csv(install.home / "cases.csv", rows), "--verified")
        key = install.agent_key("email")
        with serving(install) as server, ThreadPoolExecutor(CLIENTS) as pool:
            return list(pool.map(lambda text: server.call(key, "POST", "recall", {"query": text, "k": K}), texts))


def _hits_of(data: DataSet, answers: list[Any]) -> list[bool]:
    return data.hits([[int(one["ref"].removeprefix("case-")) for one in answer["results"]] for answer in answers])


def _against_the_embedder(data: DataSet, hits: list[bool], target: AtLeast) -> Iterator[Figure]:
    cosines = kept_vectors.vectors_of(data.texts) @ kept_vectors.vectors_of([one["problem"] for one in data.cases]).T
    alone = data.hits(np.argsort(cosines)[:, -K:].tolist())
    yield _hit_rate(data, hits, alone, "the embedder alone", HELD_OUT, target)
    yield _hit_rate(data, hits, alone, "the embedder alone", slice(None))


def _against_mem0(bench: Bench, data: DataSet, hits: list[bool]) -> Iterator[Figure]:
    """A memory of Mem0's is one text, so it is tried with and without the resolution."""
    forms = {"problems": "{problem}", "problems and resolutions": "{problem} {resolution}"}
    with bench.peer() as peer:
        for user, (name, form) in enumerate(forms.items()):
            texts = [form.format(**case) for case in data.cases]
            peer.call("add", texts, user=str(user))
            answers = peer.call("search", data.texts, K, user=str(user))
            places = [[place for place, text in enumerate(texts) if text in found] for found in answers]
            yield _hit_rate(data, hits, data.hits(places), f"Mem0 with {name}", HELD_OUT)


def _hit_rate(
    data: DataSet, hits: list[bool], others: list[bool], other: str, part: slice, target: AtLeast | None = None
) -> Figure:
    which = f"{len(hits[part]):,} held-out" if part == HELD_OUT else f"all {len(hits):,}"
    name, baseline = f"hit@{K} on {data.name}, {which} queries", Baseline(other, [mean(others[part])])
    return Figure(name, [mean(hits[part])], "", baseline, target, is_absolute=True)


def _relied_on(data_set: str, answers: list[Any], target: AtLeast | AtMost) -> Figure:
    count = sum(answer["status"] == "RELY" for answer in answers)
    note = f"{count:,} of {len(answers):,}"
    return Figure(f"{data_set} queries with status RELY", [100 * count / len(answers)], "%", target=target, note=note)
