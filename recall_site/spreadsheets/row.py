"""One row of a table. A cell is checked when it is read, so a column that nobody reads cannot fail an import."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from recall_site.errors import InvalidFile
from recall_site.spreadsheets.cells import filled, read_boolean, read_nested, read_text
from recall_site.spreadsheets.messages import BadValue, invalid
from recall_site.spreadsheets.numbers import read_currency_mark, read_integer, read_number
from recall_site.spreadsheets.schema import Spelling
from recall_site.spreadsheets.source import Record
from recall_site.spreadsheets.times import read_time

T = TypeVar("T")


class Row:
    __slots__ = ("_cells", "_layout", "_path", "_spelling", "line")

    def __init__(self, path: Path, record: Record, spelling: Spelling) -> None:
        self._path = path
        self.line, self._cells, self._layout = record
        self._spelling = spelling

    def has(self, field: str) -> bool:
        """Whether there is a column for it, filled in or not."""
        return field in self._layout.by_field

    def header(self, field: str) -> str:
        """That of its column, or "" if it has none."""
        return self._layout.headers[self._layout.by_field[field]] if self.has(field) else ""

    def text(self, field: str) -> str:
        """Stripped, with line breaks as \\n, and "" when empty or absent."""
        return self._text_at(self._layout.by_field.get(field))

    def amount(self, field: str) -> Decimal | None:
        return self._read(field, read_number, self._spelling.decimal_mark)

    def is_text(self, field: str) -> bool:
        """A workbook or JSON may hold a number instead, whose decimal mark is in no doubt."""
        return self.has(field) and isinstance(self._cells[self._layout.by_field[field]], str)

    def currency_mark(self, field: str) -> str:
        """The sign or code written with the amount, or ""."""
        return self._read(field, read_currency_mark) or ""

    def integer(self, field: str) -> int | None:
        return self._read(field, read_integer, self._spelling.decimal_mark)

    def time(self, field: str) -> datetime | None:
        """Always aware. A date alone is its midnight."""
        return self._read(field, read_time, self._spelling.date_order, self._spelling.zone)

    def boolean(self, field: str) -> bool | None:
        return self._read(field, read_boolean)

    def nested(self, field: str) -> object:
        """A JSON list or object as parsed (floats as Decimal), any other cell's text, or None."""
        return self._read(field, read_nested)

    def other(self, header: str) -> str:
        """The text of any column, by its name in `Table.headers`."""
        positions = self._layout.by_header.get(header, ())
        if len(positions) > 1 and header:
            raise invalid(self._path, "more than one column has this name; rename one", line=self.line, column=header)
        return self._text_at(positions[0]) if positions else ""

    def error(self, field: str, problem: str) -> InvalidFile:
        position = self._layout.by_field.get(field)
        if position is None:
            return invalid(self._path, problem, line=self.line, column=field)
        return self._error_at(position, problem)

    def _read(self, field: str, read: Callable[..., T], *conventions: object) -> T | None:
        position = self._layout.by_field.get(field)
        if position is None:
            return None
        try:
            cell = filled(self._cells[position])
            return None if cell is None else read(cell, *conventions)
        except BadValue as problem:
            raise self._error_at(position, str(problem)) from None

    def _text_at(self, position: int | None) -> str:
        if position is None:
            return ""
        try:
            return read_text(self._cells[position])
        except BadValue as problem:
            raise self._error_at(position, str(problem)) from None

    def _error_at(self, position: int, problem: str) -> InvalidFile:
        cell = self._cells[position]
        value = "" if cell is None else str(cell).strip()
        return invalid(self._path, problem, line=self.line, column=self._layout.headers[position], value=value)
