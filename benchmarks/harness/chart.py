"""Each ratio against its target, as SVG. It has its own background, so it reads the same on light and dark pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import count, groupby
from math import log
from statistics import median

from benchmarks.harness import report
from benchmarks.harness.figures import AtLeast, Figure

WIDTH, ROW, TOP, FOOT, MARGIN = 920, 24, 64, 40, 16
LEFT, RIGHT = 440, 780  # Of the plot.
TICKS = (0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100)
INK, FAINT, GRID, ZONE, MET, MISSED = "#1f2328", "#59636e", "#d8dee4", "#e1effc", "#0b62c4", "#c2410c"


@dataclass(frozen=True)
class Axis:
    """Logarithmic, so that half and double lie equally far from the baseline."""

    low: float
    high: float

    def x(self, ratio: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * log(max(ratio, self.low) / self.low) / log(self.high / self.low), 1)


def chart(figures: Sequence[Figure]) -> str:
    shown = [1.0, *(ratio for figure in figures if figure.target for ratio in (*figure.judged, figure.target.bound))]
    rows: list[str | Figure] = []
    for baseline, group in groupby(figures, lambda figure: figure.baseline and figure.baseline.name):
        rows += [f"Against {baseline}", *group]
    axis, bottom = Axis(max(min(shown), TICKS[0]) / 1.3, max(shown) * 1.3), TOP + ROW * len(rows)
    key = "Dot: the median. Line: lowest to highest round. Bar: the target. Shaded: the side that meets it."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + FOOT}" role="img" '
        'font-family="system-ui, sans-serif" font-size="13">',
        "<title>Each ratio against its target</title>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{bottom + FOOT - 1}" rx="8" fill="#fff" stroke="{GRID}"/>',
        _text(MARGIN, 28, "Recall as a multiple of its baseline", INK, 'font-size="16" font-weight="600"'),
        _text(MARGIN, 48, key, FAINT),
    ]
    for tick in (tick for tick in TICKS if axis.low <= tick <= axis.high):
        parts.append(f'<path d="M{axis.x(tick)} {TOP}V{bottom + 4}" stroke="{GRID}"/>')
        parts.append(_text(axis.x(tick), bottom + 20, f"{tick:g}×", FAINT, 'text-anchor="middle"'))
    for row, y in zip(rows, count(TOP + ROW // 2, ROW)):
        parts += [_text(MARGIN, y + 6, row, INK, 'font-weight="600"')] if isinstance(row, str) else _row(row, axis, y)
    return "\n".join([*parts, "</svg>"])


def _row(figure: Figure, axis: Axis, y: int) -> Iterator[str]:
    assert figure.target
    colour, bound = MISSED if figure.is_missed else MET, axis.x(figure.target.bound)
    start, end = (bound, RIGHT) if isinstance(figure.target, AtLeast) else (LEFT, bound)
    yield _text(2 * MARGIN, y + 4, figure.name, INK)
    yield f'<rect x="{start}" y="{y - 8}" width="{end - start:.1f}" height="16" fill="{ZONE}"/>'
    yield f'<path d="M{bound} {y - 9}v18" stroke="{INK}" stroke-width="2"/>'
    lowest, highest = axis.x(min(figure.judged)), axis.x(max(figure.judged))
    yield f'<path d="M{lowest} {y}H{highest}" stroke="{colour}" stroke-width="2"/>'
    yield f'<circle cx="{axis.x(median(figure.judged))}" cy="{y}" r="4.5" fill="{colour}"/>'
    verdict = report.middle(figure.judged, "×") + (", missed" if figure.is_missed else "")
    yield _text(RIGHT + 14, y + 4, verdict, colour, 'font-weight="600"')


def _text(x: float, y: float, words: str, colour: str, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}" {more}>{escape(words)}</text>'
