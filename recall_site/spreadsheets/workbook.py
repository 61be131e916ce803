"""Reads XLSX. openpyxl refuses XML entity bombs only while defusedxml is installed."""

import pickle
import warnings
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from recall_site.errors import InvalidFile
from recall_site.spreadsheets import limits
from recall_site.spreadsheets.header import Candidate, Wanted, is_blank
from recall_site.spreadsheets.messages import invalid, shown
from recall_site.spreadsheets.source import Cells, Record, data_rows

# openpyxl warns about styles and extensions that it would lose on saving, and nothing is saved here.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")

ROWS_A_PICKLE = 200
SPOOLED_IN_MEMORY_BYTES = 32 * 1024**2


class _Sheet(NamedTuple):
    name: str
    part: str  # Its file in the archive.
    is_visible: bool


class WorkbookSource:
    file = None
    # A number that was typed as text may use either decimal mark.
    implies_decimal_point = False

    def __init__(self, path: Path, wanted: Wanted) -> None:
        self._path = path
        with _damage_reported(path):
            _check_unpacked_size(path)
            self._sheet, self._header, sheets = _find_header(path, wanted)
        self.sheet = self._sheet.name
        self.visible_sheets = [sheet.name for sheet in sheets if sheet.is_visible]
        self._layout = wanted.header_layout(self._header)
        self.headers = self._layout.headers
        self.fields = frozenset(self._layout.by_field)
        self._spool: IO[bytes] | None = None

    def records(self) -> Iterator[Record]:
        """An import reads its file several times. XML is slow to parse, so the rows are kept from the first."""
        spool, place = self._spool or self._spooled(), 0
        while True:
            spool.seek(place)
            rows, place = pickle.load(spool), spool.tell()
            if not rows:
                return
            for line, cells in rows:
                yield line, cells, self._layout

    def _spooled(self) -> IO[bytes]:
        spool = SpooledTemporaryFile(SPOOLED_IN_MEMORY_BYTES)  # noqa: SIM115 - it lasts as long as this source.
        weakref.finalize(self, spool.close)
        rows = self._data_rows()
        while some := list(islice(rows, ROWS_A_PICKLE)):
            pickle.dump(some, spool)
        pickle.dump([], spool)
        self._spool = spool
        return spool

    def _data_rows(self) -> Iterator[tuple[int, Cells]]:
        width = len(self.headers)
        with _damage_reported(self._path), self._path.open("rb") as file:
            rows = _Workbook(self._path, file).rows(self._sheet, width)
            below = dropwhile(lambda row: row[0] <= self._header.line, rows)
            padded = ((line, [*cells, *[None] * (width - len(cells))]) for line, cells in below if not is_blank(cells))
            yield from data_rows(self._path, padded, self._layout)


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidFile:
        raise
    except Exception as error:  # openpyxl has no error type of its own: damage surfaces as almost anything.
        raise invalid(path, f"not a readable XLSX workbook ({shown(error)}); save it again as XLSX or CSV") from error


def _check_unpacked_size(path: Path) -> None:
    # The declared sizes can be trusted, because zipfile never reads past them.
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    loaded = sum(part.file_size for part in parts if not part.filename.startswith("xl/worksheets/"))
    plausible = max(limits.SMALL_WORKBOOK_BYTES, path.stat().st_size * limits.MAX_PACKING_RATIO)
    if unpacked > min(plausible, limits.MAX_WORKBOOK_BYTES) or loaded > limits.MAX_LOADED_BYTES:
        raise invalid(path, f"the workbook unpacks to {unpacked:,} bytes, too many to read safely; save it as CSV")


class _Workbook:
    """openpyxl reads the small parts, which list the sheets and say which cells are dates."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        # These are slow to import, and most files are not workbooks.
        from openpyxl.reader.excel import ExcelReader
        from openpyxl.styles.stylesheet import apply_stylesheet
        from openpyxl.xml.constants import SHARED_STRINGS

        from recall_site.spreadsheets.sheet_xml import SharedTexts

        reader: Any = ExcelReader(file, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        self._path, self._archive, self._book = path, reader.archive, reader.wb
        texts = reader.package.find(SHARED_STRINGS)
        self._texts = SharedTexts(texts and self._archive.open(texts.PartName.removeprefix("/")))
        sheets = (
            _Sheet(sheet.name, link.target, sheet.state == "visible")
            for sheet, link in reader.parser.find_sheets()
            if link.target in reader.valid_files and "chart" not in link.Type
        )
        self.sheets = sorted(sheets, key=lambda sheet: not sheet.is_visible)

    def rows(self, sheet: _Sheet, width: int) -> Iterator[tuple[int, Cells]]:
        from recall_site.spreadsheets.sheet_xml import SheetRows

        rows = SheetRows(self._book, self._texts, width).read(self._archive.open(sheet.part))
        for count, (line, cells) in enumerate(rows, 1):
            if max(count, line) > limits.MAX_SHEET_ROWS:
                raise invalid(self._path, f"the sheet has more than {limits.MAX_SHEET_ROWS:,} rows")
            yield line, cells


def _find_header(path: Path, wanted: Wanted) -> tuple[_Sheet, Candidate, list[_Sheet]]:
    """The first sheet that has it, the header, and all the sheets."""
    candidates = []
    with path.open("rb") as file:
        workbook = _Workbook(path, file)
        for sheet in workbook.sheets:
            rows = islice(workbook.rows(sheet, limits.MAX_SHEET_COLUMNS), limits.MAX_ROWS_TO_HEADER)
            if header := wanted.find_header(rows):
                if header.complete:
                    return sheet, header, workbook.sheets
                candidates.append((sheet, header, workbook.sheets))
    if not candidates:
        raise invalid(path, "the workbook is empty")
    return max(candidates, key=lambda candidate: candidate[1].rank)
