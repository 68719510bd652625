"""Open a file of patents, telling its format from its content."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TextIO

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import MAX_CHARACTERS, Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.readers.json_lines import read_json_lines
from examiner_app.readers.plain_text import read_text

_GZIP = b"\x1f\x8b"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*(?:["}]|$)')
_MARKUP = re.compile(r"\s*(?:<[?!a-zA-Z]|%PDF-|\{\\rtf)")


def read_patents(
    *paths: str | PathLike[str],
    on_fault: Callable[[str], object] | None = None,
    progress: Progress = silent,
) -> Iterator[Patent]:
    """Stream plain text or JSON Lines, gzipped or not. `-` is standard input.

    A file that cannot be read raises `InputError`, or is told to `on_fault` and passed over.
    """
    for path in paths:
        try:
            yield from _read_file(path)
        except InputError as error:
            if on_fault is None:
                raise
            on_fault(str(error))


def _read_file(path: str | PathLike[str]) -> Iterator[Patent]:
    name = "stdin" if path == "-" else Path(path).name
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            peekable = io.BufferedReader(raw)  # type: ignore[type-var]
            stream = gzip.GzipFile(fileobj=peekable) if peekable.peek(2)[:2] == _GZIP else peekable
            for position, patent in enumerate(
                _read(io.TextIOWrapper(stream, "utf-8-sig"), name), 1
            ):
                yield replace(patent, source_file=name, position=position)
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8 plain text.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or cut-off gzip file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _read(stream: TextIO, name: str) -> Iterable[Patent]:
    opening = stream.read(4096)
    if "\0" in opening:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8 plain text.")
    if _MARKUP.match(opening):
        raise InputError(f"{name} is XML, HTML, RTF or PDF. Give plain text or JSON Lines.")
    if _JSON.match(opening):
        head = io.StringIO(opening + _line(stream, name))
        return read_json_lines(chain(head, iter(lambda: _line(stream, name), "")), name)
    text = opening + stream.read(MAX_CHARACTERS)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return [read_text(text, name)]


def _line(stream: TextIO, name: str) -> str:
    line = stream.readline(2 * MAX_CHARACTERS)
    if len(line) == 2 * MAX_CHARACTERS:
        raise InputError(f"{name} has a line over the limit of {2 * MAX_CHARACTERS:,} characters.")
    return line
