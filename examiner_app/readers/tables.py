"""Rows of a table as people save it: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain, islice, repeat
from pathlib import Path
from typing import IO, Any

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import MAX_CHARACTERS
from examiner_app.domain.spreadsheet import OWN_PREFIX, Cell
from examiner_app.readers.encoding import SAMPLE_BYTES, open_text

HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
_LAST_DAY = 2_900_000
"""As a workbook counts days. Python's dates end soon after."""
_OWN_SHEET = re.compile(rf"{OWN_PREFIX} (?:by \w+|audit)")
csv.field_size_limit(MAX_CHARACTERS)

type Row = Sequence[str]
IsHeader = Callable[[Sequence[str]], bool]
Record = tuple[int, dict[str, str]]
"""The row's number in the file, and its cells by column."""


class TypedCell(str):
    """A workbook's number or date, as text. It keeps its value, for writing it back."""

    value: Cell

    @classmethod
    def of(cls, value: object) -> str:
        if not isinstance(value, int | float | datetime):
            return "" if value is None else str(value)
        (cell := cls(value)).value = value
        return cell


def column_name(heading: str) -> str:
    """`Document ID`, `document-id` and `document_id` are one name."""
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def separator_of(lines: Sequence[str], is_header: IsHeader) -> str | None:
    """The separator with which one of the opening lines is the header."""
    splits = (
        (separator, line.split(separator))
        for line in lines[:HEADER_WITHIN]
        for separator in SEPARATORS
    )
    headers = (
        (len(cells), separator)
        for separator, cells in splits
        if is_header(list(map(column_name, cells)))
    )
    return max(headers, key=lambda header: header[0], default=(0, None))[1]


def csv_rows(lines: Iterable[str], name: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: a quote is unclosed or misplaced ({error})."
        ) from error


def read_csv_file(path: Path, required: Sequence[str]) -> Iterator[Record]:
    try:
        with path.open("rb", SAMPLE_BYTES) as file, open_text(file, path.name, "") as lines:
            opening, is_header = list(islice(lines, HEADER_WITHIN)), set(required).issubset
            if not (separator := separator_of(opening, is_header)):
                expected = ", ".join(required)
                raise InputError(f"{path.name} has no header row with the columns {expected}.")
            rows = csv_rows(chain(opening, lines), path.name, separator)
            yield from records(rows, path.name, is_header)
    except UnicodeError as error:
        raise InputError(f"{path.name} mixes text encodings. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def xlsx_sheets(file: IO[bytes], name: str) -> Iterator[Iterator[Row]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def text(value: object) -> str:
        """A workbook spells a carriage return `_x000D_`, which openpyxl leaves."""
        return (
            unescape(value) if isinstance(value, str) and "_x00" in value else TypedCell.of(value)
        )

    def rows(sheet: Any) -> Iterator[Row]:
        with _refusing(f"{name} is a damaged workbook."):
            sheet.reset_dimensions()  # many programs write wrong ones
            yield from (list(map(text, row)) for row in sheet.values)

    with _refusing(f"{name} is a damaged workbook."):
        first, *rest = load_workbook(file, read_only=True, data_only=True).worksheets
        yield from map(rows, [first, *(s for s in rest if not _OWN_SHEET.fullmatch(s.title))])


def xls_sheets(content: bytes, name: str) -> Iterator[Iterator[Row]]:
    from xlrd import XL_CELL_DATE, open_workbook, xldate_as_datetime

    def text(cell: Any) -> str:
        is_date = cell.ctype == XL_CELL_DATE and 0 < cell.value < _LAST_DAY
        return TypedCell.of(
            xldate_as_datetime(cell.value, book.datemode) if is_date else cell.value
        )

    with _refusing(f"{name} is encrypted, damaged, or an old Word file. Save it as DOCX or XLSX."):
        book = open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True)
    for sheet in book.sheets():
        yield (list(map(text, row)) for row in sheet.get_rows())


@contextmanager
def _refusing(why: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # on a damaged file, these libraries raise all kinds
        raise InputError(why) from error


def records(rows: Iterable[Sequence[str]], name: str, is_header: IsHeader) -> Iterator[Record]:
    header: list[str] = []
    first_cell = None
    for number, cells in enumerate(rows, 1):
        if not header or cells[:1] == first_cell:
            names = list(map(column_name, cells))
            if is_header(names):
                header, first_cell = names, cells[:1]
                continue
        if header and any(cell.strip("` \t\r\n") for cell in cells):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{name}, row {number}: more cells than the header has. Is a quote missing?"
                )
            # Where two columns have one name, the first counts.
            record: dict[str, str] = {}
            for column, cell in zip(header, chain(cells, repeat("")), strict=False):
                record.setdefault(column, cell)
            yield number, record
