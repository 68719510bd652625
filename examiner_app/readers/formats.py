"""Tell a file's format from its content, and hand it to that format's reader."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO, TextIO

from examiner_app.domain.errors import DocumentError, InputError, NoSuchColumn, UnclearColumns
from examiner_app.domain.patent import MAX_CHARACTERS, Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.readers.columns import is_number
from examiner_app.readers.encoding import SAMPLE_BYTES, open_text
from examiner_app.readers.json_lines import read_json
from examiner_app.readers.patents_view import PatentsViewJoin, is_patents_view
from examiner_app.readers.result_lists import is_header, read_ris, read_rows, separator_in
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.tables import (
    HEADER_WITHIN,
    Row,
    column_name,
    csv_rows,
    records,
    xls_sheets,
    xlsx_sheets,
)
from examiner_app.storage.locations import OUTPUT_PART

MAX_WHOLE_BYTES = 300 << 20
"""Of what cannot be streamed: a PDF, or a zip inside another file."""
MAX_UNZIPPED_BYTES = 50 << 30
MAX_COMPRESSION = 200
MAX_NESTING = 3
_OPENING = 1 << 16

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*){0,3}"
    r"<(?:!doctype html|html|head|body|meta|table)[\s>]",
    re.I | re.S,
)
_XML = re.compile(r"\s*<(?:[?!]|[\w:-]+(?:\s+[\w:-]+\s*=|>\s*<))")
_JSON = re.compile(r'\s*(?:(?:```|//|#).*\n\s*){0,9}(?:\[\s*)?\{\s*(?:["}]|$)')
_APS = re.compile(r"(?:.{0,100}\n){0,3}PATN *\nWKU ")
_RIS = re.compile(r"(?:.{0,200}\n){0,9}TY\s{1,2}[-–]\s\w+\s*\n[A-Z][A-Z\d]\s{1,2}[-–]")
_RTF = re.compile(r"\s*\{\\rtf")
_TABLE_FILE = re.compile(r"\.[ct]sv(?:\.gz)?$", re.IGNORECASE)

ReadResults = Iterator[Patent | DocumentError]


def is_structured(text: str) -> bool:
    """Whether pasted text is really a file's content, such as XML, JSON or a table."""
    opening = text[:_OPENING].replace("\r\n", "\n")
    forms = _HTML, _XML, _JSON, _APS, _RIS, _RTF
    return any(form.match(opening) for form in forms) or bool(separator_in(opening))


@dataclass
class Reader:
    progress: Progress = silent
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's word on which column of a table holds each field."""
    on_preview: Callable[[Patent], object] | None = None
    keep_rows: bool = False
    needs_text: bool = True
    tables: PatentsViewJoin = field(default_factory=PatentsViewJoin)

    def read_bytes(self, raw: IO[bytes], name: str, depth: int = 0) -> ReadResults:
        if depth > MAX_NESTING:
            raise InputError(f"{name} is packed deeper than the limit of {MAX_NESTING} archives.")
        stream = io.BufferedReader(_Filled(raw), SAMPLE_BYTES)
        if not (head := stream.peek()[:1024]):
            raise InputError(f"{name} is empty.")
        if head.startswith(b"\xd0\xcf\x11\xe0"):
            yield from self._read_sheets(xls_sheets(_whole(stream, name), name), name)
        elif head.startswith(b"\x1f\x8b"):
            yield from self.read_bytes(
                io.BufferedReader(gzip.GzipFile(fileobj=stream)), name, depth + 1
            )
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with zipfile.ZipFile(
                raw if not depth and raw.seekable() else io.BytesIO(_whole(stream, name))
            ) as archive:
                yield from self._read_zip(archive, name, depth)
        elif head.lstrip().startswith(b"%PDF-"):
            from examiner_app.readers.pdf.document import read_pdf

            patent = read_pdf(_whole(stream, name), name, self.progress, self.on_preview)
            yield replace(patent, pages=()) if depth else patent
        else:
            yield from self.read_characters(open_text(stream, name, errors="replace"), name)

    def read_characters(self, stream: TextIO, name: str) -> ReadResults:
        opening = stream.read(_OPENING)

        def lines() -> Iterator[str]:
            rest = iter(lambda: _line(stream, name), "")
            return chain(io.StringIO(opening + _line(stream, name)), rest)

        if _HTML.match(opening):
            yield from self._read_page(opening + stream.read(6 * MAX_CHARACTERS), name)
        elif _RTF.match(opening):
            from examiner_app.readers.word import rtf_text

            yield read_text(rtf_text(opening + stream.read(10 * MAX_CHARACTERS), name))
        elif _XML.match(opening):
            from examiner_app.readers.xml.offices import read_office_xml

            yield from read_office_xml(
                chain([opening], iter(lambda: stream.read(1 << 20), "")), name
            )
        elif _JSON.match(opening):
            yield from read_json(lines(), name)
        elif _APS.match(opening):
            from examiner_app.readers.aps import read_aps

            yield from read_aps(lines(), name)
        elif _RIS.match(opening):
            yield from read_ris(lines(), name)
        elif opening.strip() and (
            separator := separator_in(opening, bool(_TABLE_FILE.search(name)))
        ):
            yield from self._read_sheets([csv_rows(lines(), name, separator)], name)
        elif (text := opening + stream.read(MAX_CHARACTERS)).strip():
            yield read_text(text)
        else:
            raise InputError(f"{name} is empty.")

    def _read_page(self, text: str, name: str) -> ReadResults:
        from examiner_app.readers.web_pages import largest_table, parse_page, read_page

        rows = largest_table(page := parse_page(text, name))
        headers = (row for row in rows[:HEADER_WITHIN] if is_header(list(map(column_name, row))))
        if (
            any(headers)
            and sum(len(cell) for row in rows for cell in row) > len(page.text_content()) / 2
        ):
            yield from self._read_sheets([iter(rows)], name)
        else:
            yield read_page(page, name)

    def _read_sheets(self, sheets: Iterable[Iterator[Row]], name: str) -> ReadResults:
        """A workbook's other sheets may hold the query or a chart."""
        found, unclear = 0, list[UnclearColumns | NoSuchColumn]()
        for rows in sheets:
            opening = list(islice(rows, HEADER_WITHIN))
            if any(is_patents_view(list(map(column_name, row))) for row in opening):
                self.tables.add(records(chain(opening, rows), name, is_patents_view))
                found += 1
                continue
            try:
                for patent in read_rows(
                    chain(opening, rows), name, self.columns, self.keep_rows, self.needs_text
                ):
                    found += 1
                    yield patent
            except (UnclearColumns, NoSuchColumn) as error:
                unclear.append(error)
        if not found:
            raise unclear[0] if unclear else InputError(f"{name} has no rows of patents.")
        for sheet in unclear:
            if any(map(is_number, sheet.examples)):
                yield DocumentError(f"One sheet was not read. {sheet}")

    def _read_zip(self, archive: zipfile.ZipFile, name: str, depth: int) -> ReadResults:
        members = archive.infolist()
        size, packed = (
            sum(getattr(m, side) for m in members) for side in ("file_size", "compress_size")
        )
        if size > min(MAX_UNZIPPED_BYTES, max(MAX_COMPRESSION * packed, 100 << 20)):
            raise InputError(
                f"{name} unzips to over 50 GiB or {MAX_COMPRESSION} times its size, the limit."
            )
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{name} is encrypted. Unzip it first.")
        if "word/document.xml" in archive.namelist():
            from examiner_app.readers.word import word_text

            yield read_text(word_text(archive, name))
        elif "xl/workbook.xml" in archive.namelist():
            assert archive.fp
            yield from self._read_sheets(xlsx_sheets(archive.fp, name), name)
        elif documents := [
            m
            for m in members
            if not m.is_dir() and may_hold_patents(PurePosixPath(m.filename).parts)
        ]:
            for member in documents:
                try:
                    with archive.open(member) as raw:
                        yield from self.read_bytes(raw, f"{name}/{member.filename}", depth + 1)
                except InputError as error:
                    yield DocumentError(str(error))
        else:
            raise InputError(f"{name} holds no documents.")


_COMPANIONS = re.compile(
    r"\.(?:tiff?|png|jpe?g|gif|dtd|xsd|xsl|ent|mol|cdx|nb|css|js|db|ini)$", re.I
)


def may_hold_patents(path: Sequence[str]) -> bool:
    """In a folder or zip, drawings, schemas, hidden files and our own results are passed over."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path)
    return not (hidden or _COMPANIONS.search(path[-1]) or OUTPUT_PART.fullmatch(path[-1]))


class _Filled(io.RawIOBase):
    """Gives as many bytes as are asked for, so that a peek sees a whole sample."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        content = self._stream.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)


def _whole(stream: IO[bytes], name: str) -> bytes:
    if len(content := stream.read(MAX_WHOLE_BYTES + 1)) > MAX_WHOLE_BYTES:
        raise InputError(f"{name} is larger than the limit of 300 MiB.")
    return content


def _line(stream: TextIO, name: str) -> str:
    line = stream.readline(2 * MAX_CHARACTERS)
    if len(line) == 2 * MAX_CHARACTERS:
        raise InputError(f"{name} has a line over the limit of {2 * MAX_CHARACTERS:,} characters.")
    return line
