"""Tell a file's format from its content, and hand it to that format's reader."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, TextIO

from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.patent import MAX_CHARACTERS, Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.readers import result_lists
from examiner_app.readers.encoding import SAMPLE_BYTES, open_text
from examiner_app.readers.json_lines import read_json
from examiner_app.readers.patents_view import PatentsViewJoin, is_patents_view
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.tables import Record, read_csv, read_workbook, separator_of
from examiner_app.storage.locations import OUTPUT_PART

MAX_WHOLE_BYTES = 300 << 20
"""Of what cannot be streamed: a PDF, or a zip inside another file."""
MAX_UNZIPPED_BYTES = 50 << 30
MAX_COMPRESSION = 200
MAX_NESTING = 3
_OPENING = 1 << 16

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head)\b", re.I | re.S
)
_XML = re.compile(r"\s*<(?:[?!]|[\w:-]+(?:\s+[\w:-]+\s*=|>\s*<))")
_JSON = re.compile(r'\s*(?:(?:```|//|#).*\n\s*){0,9}(?:\[\s*)?\{\s*(?:["}]|$)')
_APS = re.compile(r"(?:.{0,100}\n){0,3}PATN *\nWKU ")
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is encrypted, or an old Word or Excel file. Save it as DOCX or XLSX",
    b"{\\rtf": "is RTF. Save it as DOCX or as plain text",
}

ReadResults = Iterator[Patent | DocumentError]


def _is_header(names: Sequence[str]) -> bool:
    return is_patents_view(names) or result_lists.is_header(names)


def _separator(opening: str) -> str | None:
    return separator_of(opening.splitlines(), _is_header)


def is_structured(text: str) -> bool:
    """Whether pasted text is really a file's content: XML, JSON, APS or a table."""
    opening = text[:_OPENING].replace("\r\n", "\n")
    return any(form.match(opening) for form in (_HTML, _XML, _JSON, _APS)) or bool(
        _separator(opening)
    )


@dataclass
class Reader:
    progress: Progress = silent
    tables: PatentsViewJoin = field(default_factory=PatentsViewJoin)

    def read_bytes(self, raw: IO[bytes], name: str, depth: int = 0) -> ReadResults:
        if depth > MAX_NESTING:
            raise InputError(f"{name} is packed deeper than the limit of {MAX_NESTING} archives.")
        stream = io.BufferedReader(_Filled(raw), SAMPLE_BYTES)
        if not (head := stream.peek()[:1024]):
            raise InputError(f"{name} is empty.")
        for magic, why in _UNREADABLE.items():
            if head.startswith(magic):
                raise InputError(f"{name} {why}.")
        if head.startswith(b"\x1f\x8b"):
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

            patent = read_pdf(_whole(stream, name), name, self.progress)
            yield replace(patent, pages=()) if depth else patent
        else:
            yield from self.read_characters(open_text(stream, name), name)

    def read_characters(self, stream: TextIO, name: str) -> ReadResults:
        opening = stream.read(_OPENING)

        def lines() -> Iterator[str]:
            rest = iter(lambda: _line(stream, name), "")
            return chain(io.StringIO(opening + _line(stream, name)), rest)

        if _HTML.match(opening):
            from examiner_app.readers.web_pages import read_google_patents

            yield read_google_patents(opening + stream.read(6 * MAX_CHARACTERS), name)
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
        elif _separator(opening):
            yield from self._read_table(
                read_csv(lines(), name, _is_header, result_lists.EXPECTED), name
            )
        elif (text := opening + stream.read(MAX_CHARACTERS)).strip():
            yield read_text(text)
        else:
            raise InputError(f"{name} is empty.")

    def _read_table(self, records: Iterable[Record], name: str) -> ReadResults:
        rows = iter(records)
        first = [row for row in [next(rows, None)] if row]
        if first and is_patents_view(list(first[0][1])):
            self.tables.add(chain(first, rows))
        else:
            yield from result_lists.read_result_list(chain(first, rows), name)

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
            yield from self._read_table(read_workbook(archive.fp, name, _is_header), name)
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
