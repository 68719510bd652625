"""Write the user's own table back, with the classes of each row."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import numpy as np

from examiner_app.domain.errors import InputError
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.spreadsheet import OWN_PREFIX, Cell, as_cell, without_formula
from examiner_app.own_schemes.answer.audit import AuditReport
from examiner_app.own_schemes.answer.counts import count_by, dimensions_of
from examiner_app.own_schemes.answer.tags import Tags
from examiner_app.storage.atomic import replacing

CLASSES, DECIDED_BY, PROBABILITY = (
    f"{OWN_PREFIX}: {name}" for name in ("classes", "decided by", "probability of ")
)
NONE = "none"
SUFFIXES = (".xlsx", ".csv")
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767
"""Of a workbook."""


def check_target(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Name the table {path.stem}.xlsx or {path.stem}.csv.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def write_tagged_table(
    tags: Tags, path: Path, audit: AuditReport | None = None, progress: Progress = silent
) -> str:
    """As XLSX or CSV, by the file's name. Return a sentence on what was written."""
    check_target(path)
    progress("Finding the supporting words", 0, 0)
    rows, cut = _rows(tags, progress), 0
    with replacing(path, "utf-8-sig") as file:
        if path.suffix.lower() == ".csv":
            csv.writer(file).writerows(map(_as_csv, row) for row in rows)
        else:
            cut = _write_workbook(file.buffer, rows, tags, audit)
    loss = f" XLSX cut {counted(cut, 'cell')} at {LONGEST_CELL:,} characters; CSV would not."
    return f"Wrote {counted(len(tags), 'row')} to {path.name}.{loss * bool(cut)}"


class _Symbols(str):
    """A symbol such as 1.10 must not become a number."""


def _rows(tags: Tags, progress: Progress) -> Iterator[Sequence[Cell]]:
    """The header first. The columns of an earlier tagging give way to the new ones."""
    listing, scheme, words = tags.pool.listing, tags.definition.scheme, tags.words
    kept = [at for at, name in enumerate(listing.headings) if not name.startswith(f"{OWN_PREFIX}:")]
    added = CLASSES, f"{OWN_PREFIX}: class titles", DECIDED_BY, f"{OWN_PREFIX}: supporting words"
    yield [
        *(listing.headings[at] for at in kept),
        *added,
        *(PROBABILITY + s for s in scheme.symbols),
    ]
    # Rounding must not lift a probability to the cut.
    rounded = tags.probabilities.astype(float).round(3)
    rounded = np.where(tags.given, rounded, rounded.clip(max=0.499))
    for row, cells in enumerate(listing.rows()):
        progress("Writing the table", row, len(tags))
        titles = (scheme.titles[node] for node in tags.deepest[row].nonzero()[0].tolist())
        yield [
            *(cells[at] for at in kept),
            _Symbols("; ".join(tags.classes(row)) or NONE),
            "; ".join(titles),
            "; ".join(tags.decided_by(row)),
            words.get(row, ""),
            *rounded[row].tolist(),
        ]


def _as_csv(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return as_cell(cell) if isinstance(cell, _Symbols) else without_formula(cell)
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else cell


def _write_workbook(
    file: IO[bytes], rows: Iterator[Sequence[Cell]], tags: Tags, audit: AuditReport | None
) -> int:
    """Return how many cells were too long."""
    from xlsxwriter import Workbook

    header = next(rows)
    if len(tags) > MOST_ROWS or len(header) > MOST_COLUMNS:
        raise InputError("The table is larger than a workbook may be. Save it as CSV.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "nan_inf_to_errors": True}
        book = Workbook(file, options | {"use_zip64": len(tags) > 100_000})
        sheet, bold = book.add_worksheet("Patents"), book.add_format({"bold": True})
        days, moments = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm"))

        def write(sheet: Any, row: int, cells: Sequence[Cell], style: Any = None) -> int:
            cut = 0
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    if cell:
                        cut += len(cell) > LONGEST_CELL
                        sheet.write_string(row, column, _as_plain(cell), style)
                elif isinstance(cell, datetime):
                    sheet.write_datetime(
                        row, column, cell, moments if cell.hour or cell.minute else days
                    )
                else:
                    (sheet.write_boolean if isinstance(cell, bool) else sheet.write_number)(
                        row, column, cell
                    )
            return cut

        for column, heading in enumerate(header):
            sheet.set_column(column, column, min(max(len(str(heading)) + 4, 16), 34))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(tags), len(header) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        write(sheet, 0, header, bold)
        cut = sum(write(sheet, row, cells) for row, cells in enumerate(rows, 1))
        for name, table in _summaries(tags, audit).items():
            (summary := book.add_worksheet(f"{OWN_PREFIX} {name}")).set_column(0, 0, 44)
            summary.set_column(1, len(table[0]), 14)
            for row, cells in enumerate(table):
                write(summary, row, cells, None if row else bold)
        book.close()
    return cut


def _as_plain(text: str) -> str:
    """XlsxWriter takes a text between these tags for XML of its own."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _summaries(tags: Tags, audit: AuditReport | None) -> dict[str, list[Sequence[Cell]]]:
    tables: dict[str, list[Sequence[Cell]]] = {}
    for by in dimensions_of(tags):
        counts = count_by(tags, by)
        tables[f"by {by}"] = [(by, counts.unit), *((bar.label, bar.count) for bar in counts.bars)]
    if audit and audit.classes:
        tables["audit"] = [*audit.table(), [], [audit.verdict]]
    return tables
