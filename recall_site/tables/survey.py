"""The first pass over a file: checks its shape, counts its rows, and settles its decimal mark and date order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from recall_site.tables.currency_marks import has_three_places
from recall_site.tables.messages import BadValue, shown
from recall_site.tables.numbers import PLAIN, parse_number
from recall_site.tables.row import Row
from recall_site.tables.schema import Column, DateOrder, DecimalMark, Kind, Spelling
from recall_site.tables.source import Record, Source
from recall_site.tables.times import date_readings

Choice = TypeVar("Choice", DateOrder, DecimalMark)

_DESCRIPTIONS = {".": "a decimal point", ",": "a decimal comma", "dmy": "the day first", "mdy": "the month first"}


class _Sighting(NamedTuple):
    record: Record
    field: str
    text: str


class _Convention(Generic[Choice]):
    """What the cells so far prove about one convention."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.choice: Choice | None = None
        self._proof: _Sighting | None = None
        self.doubt: _Sighting | None = None

    def observe(self, readings: Mapping[Choice, object], sighting: _Sighting, *, has_default: bool = False) -> None:
        if len(readings) == 1:
            (choice,) = readings
            if self.choice is None:
                self.choice, self._proof = choice, sighting
            elif choice != self.choice and self._proof:
                problem = (
                    f"this has {_DESCRIPTIONS[choice]}, but {shown(self._proof.text)} on line {self._proof.record[0]} "
                    f"has {_DESCRIPTIONS[self.choice]}; write them all one way"
                )
                raise Row(self._path, sighting.record, Spelling()).error(sighting.field, problem)
        elif self.doubt is None and not has_default and len(set(readings.values())) > 1:
            self.doubt = sighting


def survey(path: Path, source: Source, columns: Sequence[Column], stated: Spelling) -> tuple[int, Spelling]:
    """Returns the number of rows and the spelling to read them with."""
    marks: _Convention[DecimalMark] = _Convention(path)
    orders: _Convention[DateOrder] = _Convention(path)
    settled_by = {Kind.AMOUNT: stated.decimal_mark, Kind.INTEGER: stated.decimal_mark, Kind.TIME: stated.date_order}
    open_kinds = {kind for kind, choice in settled_by.items() if choice is None}
    watched = [(column.field, column.kind is Kind.TIME) for column in columns if column.kind in open_kinds]

    row_count = 0
    for record in source.records():
        row_count += 1
        _, cells, layout = record
        for field, is_time in watched:
            position = layout.by_field.get(field)
            # Number and date cells have no spelling, so they prove nothing.
            if position is None or not isinstance(text := cells[position], str) or not (text := text.strip()):
                continue
            try:
                if is_time:
                    if days := date_readings(text):
                        orders.observe(days, _Sighting(record, field, text))
                elif not PLAIN[marks.choice](text):
                    readings, currency = parse_number(text)
                    # A bare 1.250 is how programs write dinars, but €1.250 is how people write 1250 euros.
                    is_plain = "," not in text and (not currency or has_three_places(currency))
                    has_default = is_plain and source.implies_decimal_point
                    marks.observe(readings, _Sighting(record, field, text), has_default=has_default)
            except BadValue:
                continue  # Reported if the cell is read.

    spelling = replace(
        stated, decimal_mark=stated.decimal_mark or marks.choice, date_order=stated.date_order or orders.choice
    )
    # Reading a doubtful cell raises unless the file has settled it, and it is better to stop before any import.
    if marks.doubt:
        Row(path, marks.doubt.record, spelling).amount(marks.doubt.field)
    if orders.doubt:
        Row(path, orders.doubt.record, spelling).time(orders.doubt.field)
    if spelling.decimal_mark is None and source.implies_decimal_point:
        spelling = replace(spelling, decimal_mark=".")
    return row_count, spelling
