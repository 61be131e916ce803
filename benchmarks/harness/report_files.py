"""Writes results as JSON, as Markdown for the docs, and as a chart."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.harness import report
from benchmarks.harness.chart import chart
from benchmarks.harness.figures import Figure
from benchmarks.harness.report import Result

CHART = "benchmarks.svg"


def write_report(folder: Path, machine: str, results: Sequence[Result], *, is_quick: bool) -> None:
    on_several = len({result.database for result in results}) > 1
    figures = [
        replace(figure, name=f"{figure.name}, on {result.database}") if on_several else figure
        for result in results
        for figure in result.figures
    ]
    summary = {"machine": machine, "quick": is_quick, "results": list(map(_as_json, results))}
    heading = f"{machine} A trial at small sizes, with `--quick`." if is_quick else machine
    files = {
        "benchmarks.json": json.dumps(summary, indent=1, ensure_ascii=False),
        "benchmarks.md": "\n".join([heading, *_markdown(figures), *_left_out(results)]),
        CHART: chart([figure for figure in figures if figure.is_ratio and figure.target]),
    }
    for name, text in files.items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


def _as_json(result: Result) -> dict[str, object]:
    figures = [
        asdict(figure) | {"judged": figure.judged, "target": report.target(figure), "missed": figure.is_missed}
        for figure in result.figures
    ]
    return asdict(result) | {"figures": figures}


def _markdown(figures: Sequence[Figure]) -> Iterator[str]:
    yield from ("", f"![Each ratio against its target]({CHART})", "")
    yield from ("| Work | Result | Target | Recall | Baseline |", "|---|---|---|---|---|")
    for figure in (one for one in figures if one.target):
        result = f"**{report.judged(figure)}**" if figure.is_missed else report.judged(figure)
        yield _row(figure.name, result, report.target(figure), *_sides(figure))
    yield from ("", "| With no target | Result | Recall | Baseline |", "|---|---|---|---|")
    yield from (_row(figure.name, report.judged(figure), *_sides(figure)) for figure in figures if not figure.target)


def _sides(figure: Figure) -> tuple[str, str]:
    if figure.baseline is None:
        return "", ""
    name = figure.baseline.name
    baseline = f"{name[0].upper()}{name[1:]}: {report.middle(figure.baseline.values, figure.unit)}"
    return report.middle(figure.values, figure.unit) if figure.is_ratio else "", baseline


def _left_out(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if result.error or result.skipped:
            yield f"\n{result.title} " + (f"was skipped: {result.skipped}" if result.skipped else "failed.")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
