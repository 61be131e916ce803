"""Opens a file as a table, whatever its format."""

import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from recall_site.errors import InvalidFile
from recall_site.spreadsheets.delimited import DelimitedSource
from recall_site.spreadsheets.header import Wanted, folded
from recall_site.spreadsheets.json_lines import JsonLinesSource
from recall_site.spreadsheets.messages import invalid
from recall_site.spreadsheets.row import Row
from recall_site.spreadsheets.schema import Column, Spelling
from recall_site.spreadsheets.source import Source
from recall_site.spreadsheets.survey import survey
from recall_site.spreadsheets.text_file import open_text
from recall_site.spreadsheets.workbook import WorkbookSource

_ZIP_SIGNATURE = b"PK\x03\x04"
_REFUSED_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "this is an old .xls workbook, or one with a password; save it as plain XLSX or CSV",
    b"\x1f\x8b": "the file is compressed; unpack it first",
    b"%PDF": "this is a PDF; export the table as CSV or XLSX",
}
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"|$)')
_INFERRED = Spelling()


class Table:
    """A file whose shape and conventions have been checked. Each iteration reads it again."""

    def __init__(self, path: Path, source: Source, wanted: Wanted, spelling: Spelling) -> None:
        self._path = path
        self._source = source
        self._version = _version(path)
        self.row_count, self._spelling = survey(path, source, wanted.columns, spelling)
        self.name = path.name
        self.sheet = source.sheet if isinstance(source, WorkbookSource) else ""
        self.visible_sheets = source.visible_sheets if isinstance(source, WorkbookSource) else []
        self.headers = source.headers
        self.fields = source.fields
        self.read_from = {field: wanted.header_of(field, self.headers) for field in self.fields}

    @property
    def unused_headers(self) -> list[str]:
        used = set(map(folded, self.read_from.values()))
        return [header for header in self.headers if header and folded(header) not in used]

    def letters(self) -> str:
        """How the text beyond ASCII was read. Empty if there is none, or if the format leaves no doubt."""
        with _read_errors_reported(self._path):
            return self._source.file.letters() if self._source.file else ""

    def __iter__(self) -> Iterator[Row]:
        with _read_errors_reported(self._path):
            self._check_unchanged()
            for record in self._source.records():
                yield Row(self._path, record, self._spelling)
            self._check_unchanged()

    def _check_unchanged(self) -> None:
        # What was inferred from one version of a file could misread another.
        if _version(self._path) != self._version:
            raise invalid(self._path, "the file changed while it was being read; try again")


def open_table(
    path: Path, columns: Sequence[Column], *, mapping: Mapping[str, str] | None = None, spelling: Spelling = _INFERRED
) -> Table:
    """Reads the whole file once, and raises InvalidFile if it is malformed or ambiguous.

    `mapping` gives the header of a field, in place of its usual names.
    """
    wanted = Wanted(path, columns, mapping or {})
    with _read_errors_reported(path):
        return Table(path, _open_source(path, wanted, spelling.encoding), wanted, spelling)


def has_headers(path: Path, headers: Sequence[str], spelling: Spelling = _INFERRED) -> bool:
    """Whether the file is a sheet with all these columns. If it cannot be read at all, `open_table` will say why."""
    wanted = Wanted(path, [Column(header, required=True) for header in headers], {})
    try:
        with _read_errors_reported(path):
            return not isinstance(_open_source(path, wanted, spelling.encoding), JsonLinesSource)
    except InvalidFile:
        return False


def _open_source(path: Path, wanted: Wanted, encoding: str | None) -> Source:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise invalid(path, "this is a directory, not a file")
    if not stat.S_ISREG(mode):
        raise invalid(path, "a pipe or a device cannot be read twice; save it to a file first")

    # Exports are often misnamed, so the content comes before the extension.
    with path.open("rb") as binary:
        start = binary.read(len(_ZIP_SIGNATURE))
    if start == _ZIP_SIGNATURE:
        return WorkbookSource(path, wanted)
    for signature, problem in _REFUSED_SIGNATURES.items():
        if start.startswith(signature):
            raise invalid(path, problem)

    file = open_text(path, encoding)
    first_line = next((line for line in file.lines() if line.strip()), "")
    if _JSON_START.match(first_line) or path.suffix.lower() in _JSON_SUFFIXES:
        return JsonLinesSource(file, wanted)
    return DelimitedSource(file, wanted)


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@contextmanager
def _read_errors_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise invalid(path, f"cannot read {path}: {error.strerror or error}") from None
