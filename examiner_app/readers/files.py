"""Stream the patents in files, folders and pasted text."""

import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.patent import ListedPatent, Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.readers.encoding import NOT_TEXT
from examiner_app.readers.formats import Reader, ReadResults, may_hold_patents
from examiner_app.storage.locations import OUTPUT_MARK

FAULTS_LISTED = 8


@dataclass(frozen=True)
class Pasted:
    text: str


Source = str | PathLike[str] | Pasted


def read_patents(
    *sources: Source,
    on_fault: Callable[[InputError], object] | None = None,
    progress: Progress = silent,
    columns: Mapping[str, str] | None = None,
    on_preview: Callable[[Patent], object] | None = None,
    keep_rows: bool = False,
    needs_text: bool = True,
) -> Iterator[Patent]:
    """`-` is standard input.

    What cannot be read raises `InputError`, or is given to `on_fault` and passed over.
    `columns` gives a table's column for each field, by heading or by position from 1, and is
    remembered for tables with the same headings. `on_preview` gets a scan's first page while
    the rest is read. With `keep_rows`, each row of a table gives a `ListedPatent`, text or none;
    unless it `needs_text`, so does a table that has no column of text.
    """
    reader = Reader(progress, columns or {}, on_preview, keep_rows, needs_text)
    for source in sources:
        for found in _read_source(reader, source):
            if isinstance(found, Patent):
                yield found
            elif on_fault:
                on_fault(found)
            else:
                raise found
    yield from reader.tables.patents()


def summarise_faults(faults: list[str]) -> list[str]:
    more = len(faults) - FAULTS_LISTED
    return [*faults[:FAULTS_LISTED], *([f"And {more:,} more."] if more > 0 else [])]


def noting_bad_documents(faults: list[str]) -> Callable[[InputError], None]:
    """For `on_fault`: one bad document among many is passed over, but not a whole file."""

    def note(fault: InputError) -> None:
        if not isinstance(fault, DocumentError):
            raise fault
        faults.append(f"Left out: {fault}")

    return note


def _read_source(reader: Reader, source: Source) -> Iterator[Patent | InputError]:
    if isinstance(source, Pasted) or source == "-" or not Path(source).is_dir():
        yield from _read_file(reader, source)
        return
    inside = sorted(files_in(Path(source)))
    if not (files := [path for path in inside if may_hold_patents(path.relative_to(source).parts)]):
        yield InputError(f"The folder {_as_text(str(source))} holds no documents.")
    for file in files:
        for found in _read_file(reader, file):
            yield found if isinstance(found, Patent) else DocumentError(str(found))


def files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in folder.walk():
        folders[:] = [name for name in folders if not (parent / name / OUTPUT_MARK).exists()]
        yield from (parent / name for name in names if (parent / name).is_file())


def _read_file(reader: Reader, source: Source) -> Iterator[Patent | InputError]:
    name = (
        "clipboard"
        if isinstance(source, Pasted)
        else "stdin"
        if source == "-"
        else _as_text(Path(source).name)
    )
    try:
        for position, found in enumerate(_read_results(reader, source, name), 1):
            if not isinstance(found, Patent):
                yield found
            elif found.has_text or found.cpc or isinstance(found, ListedPatent):
                default = name if position == 1 else f"{name}:{position}"
                pdf = _whereabouts(source) if found.pages else None
                yield replace(
                    found, id=found.id or default, source_file=name, position=position, pdf=pdf
                )
            else:
                yield DocumentError(
                    f"{name}: {found.id or 'it'} has no title, abstract or other text."
                )
    except InputError as error:
        yield error
    except UnicodeError:
        yield InputError(f"{name} {NOT_TEXT}.")
    except gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError:
        yield InputError(f"{name} is damaged or cut off, or packed by an unknown method.")
    except OSError as error:
        yield InputError(f"Cannot read {_as_text(str(source))}: {error.strerror}.")


def _read_results(reader: Reader, source: Source, name: str) -> ReadResults:
    if isinstance(source, Pasted):
        yield from reader.read_characters(io.StringIO(source.text, None), name)
        return
    with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as raw:
        yield from reader.read_bytes(raw, name)


def _whereabouts(source: Source) -> tuple[str, int] | None:
    if isinstance(source, Pasted) or not (path := Path(source).resolve()).is_file():
        return None
    return _as_text(str(path)), path.stat().st_size


def _as_text(file_name: str) -> str:
    """Python keeps a name's bytes that are not UTF-8 in a form that SQLite and JSON refuse."""
    return os.fsencode(file_name).decode(errors="replace")
