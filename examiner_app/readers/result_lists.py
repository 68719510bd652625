"""Lists of patents, one a row or record, as search sites export them and people keep them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.patent import PARTS, ListedPatent, Patent, check_length
from examiner_app.readers.columns import columns_of, is_number, is_prose, mostly, names_of
from examiner_app.readers.fields import columns_named, fields_named, patent_from
from examiner_app.readers.patents_view import is_patents_view
from examiner_app.readers.tables import (
    HEADER_WITHIN,
    SEPARATORS,
    Row,
    TypedCell,
    column_name,
    separator_of,
)

SAMPLE_ROWS = 80
_SENTENCE = re.compile(
    r"(?:and|or|an?|the)_[^_]{2}|.*_(?:an?|is|are|has|its)_[^_]{3}|(?:[^_]+_){10}"
)
_TAGGED = re.compile(r"([A-Z][A-Z\d])\s{1,2}[-–](?:\s|$)(.*)")


def is_header(names: Sequence[str]) -> bool:
    """Two known headings, in a line that is no sentence about a "title, abstract, and claims"."""
    if len(names) < 2 or any(map(_SENTENCE.match, names)):
        return False
    return is_patents_view(names) or len(columns_named(tuple(names))) >= 2


def separator_in(opening: str, is_table: bool = False) -> str | None:
    """None if the text is no table. `is_table` is for a file whose name says that it is one."""
    lines = opening.splitlines(keepends=True)
    if separator := separator_of(lines, is_header):
        return separator
    tables = []
    for separator in SEPARATORS:
        rows: list[Row] = []
        with suppress(csv.Error):
            rows += islice(csv.reader(lines, delimiter=separator), SAMPLE_ROWS)
        rows = [row for row in rows if any(map(str.strip, row))]
        if not (body := _body(rows)) or len(body) < 0.6 * len(rows):
            continue
        # A quoted column alone is read the same with any separator.
        is_quoted = sum(line.startswith('"') for line in lines[:HEADER_WITHIN]) >= 2
        if is_table or (_is_list(body) and (len(body[0]) > 1 or is_quoted)):
            tables.append((len(body[0]) > 1, len(body), len(body[0]), separator))
    return max(tables, key=lambda table: table[:3])[-1] if tables else "\t" if is_table else None


def _body(rows: Sequence[Row]) -> list[Row]:
    """The rows of the usual width."""
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in rows if len(row) == width]


def _is_list(rows: Sequence[Row]) -> bool:
    """Rows of patents, unlike a form with a field on each line, or prose with commas."""
    head, *rest = rows
    if not rest or any(fields_named(row[0]) for row in rest):
        return False
    columns = list(zip(*rest, strict=True))
    if len(head) > 1 and any(mostly(is_number, column) for column in columns):
        return len(rest) > 1 or not any(map(is_number, head))
    is_short = all(len(cell) < 50 and not _SENTENCE.match(column_name(cell)) for cell in head)
    has_text = any(field in PARTS for cell in head for field, _ in fields_named(cell))
    return is_short and len(rest) > 1 and (has_text or _holds_prose(head, columns))


def _holds_prose(head: Row, columns: Sequence[Sequence[str]]) -> bool:
    whole = (c for c in columns if mostly(lambda cell: is_prose(cell) and cell[0].isupper(), c))
    return len(head) > 1 and all(len(cell.split()) < 4 for cell in head) and any(whole)


def header_in(sample: Sequence[Row]) -> int | None:
    """Its position; -1 for a table that has none; None where there are no rows."""
    for at, row in enumerate(sample[:HEADER_WITHIN]):
        if is_header(list(map(column_name, row))):
            return at
    widths = [sum(bool(cell.strip()) for cell in row) for row in sample]
    if not any(widths):
        return None
    least = min(max(widths), max(2, max(widths) / 2))
    first = next(at for at, width in enumerate(widths) if width >= least)
    if max(widths) == 1:  # a title may stand above the one heading
        first = next((at for at, row in enumerate(sample[:5]) if fields_named("".join(row))), first)
    is_data = any(is_number(cell) or len(cell) > 60 or is_prose(cell) for cell in sample[first])
    return -1 if is_data else first


def read_rows(
    rows: Iterable[Row],
    name: str,
    said: Mapping[str, str],
    keep_rows: bool = False,
    needs_text: bool = True,
) -> Iterator[Patent | DocumentError]:
    """`said` names the columns, where the user did."""
    rows = iter(rows)
    if (at := header_in(sample := list(islice(rows, SAMPLE_ROWS)))) is None:
        return
    headings = tuple(sample[at]) if at >= 0 else ("",) * max(map(len, sample))
    columns, notes = columns_of(name, headings, sample[at + 1 :], said, needs_text)
    names, named = names_of(headings), set(filter(None, headings))
    for number, row in enumerate(chain(sample[at + 1 :], rows), at + 2):
        if tuple(row) == headings or not any(cell.strip("` \t\r\n") for cell in row):
            continue
        # Lists that were pasted together may have their columns in another order.
        if len(named.intersection(row)) > 1 and is_header(list(map(column_name, row))):
            headings, names, named = tuple(row), names_of(row), set(filter(None, row))
            columns, notes = columns_of(name, row, [], {})
            continue
        try:
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError("more cells than the header has. Is a quote missing?")
            patent = patent_from(dict(zip(names, row, strict=False)), columns, f"{name}:{number}")
            patent = replace(patent, notes=(*patent.notes, *notes)) if notes else patent
            yield _with_row(patent, headings, row) if keep_rows else patent
        except InputError as error:
            yield DocumentError(f"{name}, row {number}: {error}")


def _with_row(patent: Patent, headings: tuple[str, ...], row: Row) -> ListedPatent:
    cells = [c.value if isinstance(c, TypedCell) else c for c in row[: len(headings)]]
    cells += [""] * (len(headings) - len(cells))
    return ListedPatent(**vars(patent), headings=tuple(map(str, headings)), cells=tuple(cells))


def read_ris(lines: Iterable[str], name: str) -> Iterator[Patent | DocumentError]:
    """Tagged records, as reference managers save them."""
    record, tag, size, count = dict[str, list[str]](), "", 0, 0
    for line in chain(lines, ["ER  -"]):
        if found := _TAGGED.match(line):
            tag = found[1]
        if found and tag in ("TY", "ER") and record:
            cells = {key: " ".join(filter(None, texts)) for key, texts in record.items()}
            # SN is the patent's number, and ID only the record's.
            columns = columns_named(tuple(key for key in cells if key != "ID"))
            yield patent_from(cells, columns, f"{name}:{(count := count + 1)}")
            record, size = {}, 0
        if tag not in ("", "ER"):
            check_length(size := size + len(line))
            record.setdefault(tag, []).append((found[2] if found else line).strip())
