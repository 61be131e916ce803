"""Finds a text file's encoding and reads its lines."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from recall_site.tables.limits import MAX_ROW_CHARS
from recall_site.tables.messages import invalid, shown

_SAMPLE_BYTES = 4096
_CHUNK_BYTES = 1024**2
# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# Nearly any bytes decode as Windows-1252, so look for what Western European text never holds.
_NOT_WESTERN = re.compile(
    r"""
      [\x81\x83\x8d\x8f\x90\x9d]                          # unassigned, or Shift JIS
    | ([\x80-\x9f\xa1-\xff])(?!\1)[\x80-\x9f\xa1-\xff]{3} # a word in another script
    | [a-z][\x8a\x8e\x9f]                                 # Mac Roman accents
    | [\xc2\xc3][\x80-\xbf] | \xe2[\x80-\x84][\x80-\xbf]  # UTF-8 mixed in
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    def lines(self, errors: str = "strict") -> Iterator[str]:
        """Yields the physical lines, with every kind of line end as \\n."""
        with self.path.open(encoding=self.encoding, errors=errors) as file:
            try:
                for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_CHARS + 1), ""), 1):
                    if len(line) > MAX_ROW_CHARS:
                        raise invalid(self.path, f"the line is longer than {MAX_ROW_CHARS:,} characters", line=number)
                    # Files joined end to end have a byte-order mark at each seam.
                    yield line.lstrip("\ufeff")
            except UnicodeError:
                problem = f"the text is not valid {self.encoding}; name its encoding with --encoding"
                raise invalid(
                    self.path, problem, line=self._undecodable_line() if errors == "strict" else None
                ) from None

    def _undecodable_line(self) -> int | None:
        # The decoder reads ahead, so the place where it failed says nothing about the line.
        return next((number for number, line in enumerate(self.lines("replace"), 1) if "\ufffd" in line), None)


def open_text(path: Path, encoding: str | None) -> TextFile:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    stated = _codec_name(path, encoding) if encoding else None
    marked = next((name for mark, name in _BYTE_ORDER_MARKS.items() if sample.startswith(mark)), None)
    known = marked or (_utf16_byte_order(sample) or stated if stated in (None, "utf-16") else stated)

    start = sample.decode(known or "latin-1", "replace")
    if len(_CONTROL.findall(start)) > len(start) / 50 or start.count("\0") > len(start) / 2:
        raise invalid(path, "this is not a text file; save it as CSV, XLSX or JSON Lines")
    return TextFile(path, known or ("utf-8" if _is_utf8(path) else _legacy_encoding(path)))


def _codec_name(path: Path, encoding: str) -> str:
    try:
        b"text".decode(encoding, "replace")  # Unlike codecs.lookup, this refuses the likes of base64.
    except (LookupError, ValueError):
        raise invalid(path, f"--encoding {shown(encoding)} is not a known encoding; try utf-8 or cp1252") from None
    return codecs.lookup(encoding).name


def _utf16_byte_order(sample: bytes) -> str | None:
    """Headers, digits and separators are ASCII, which UTF-16 pads with zeros on one side."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) <= max(len(sample) / 20, 4 * min(even, odd)):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_utf8(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        try:
            while file.read(_CHUNK_BYTES):
                pass
        except UnicodeDecodeError:
            return False
    return True


def _legacy_encoding(path: Path) -> str:
    for number, line in enumerate(TextFile(path, "latin-1").lines(), 1):
        if not line.isascii() and _NOT_WESTERN.search(line):
            raise invalid(
                path,
                "the file is neither all UTF-8 nor all Windows-1252; "
                "save it as UTF-8, or name its encoding with --encoding (such as cp1251 or shift_jis)",
                line=number,
            )
    return "cp1252"
