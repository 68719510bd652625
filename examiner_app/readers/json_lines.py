"""One patent a line, as JSON: the corpus format."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from examiner_app.domain.claims import split_claims
from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.patent import MAX_CHARACTERS, Patent
from examiner_app.domain.printed import find_symbols
from examiner_app.domain.symbol import parse_symbols
from examiner_app.readers.encoding import SAMPLE_BYTES, open_text

_TEXT_FIELDS = ("title", "abstract", "claims", "description", "text")
_NO_DATA = re.compile(r"\s*(?:```|//|#|$)")
_YEAR = re.compile(r"(?:19|20)\d\d")


def read_json(lines: Iterable[str], name: str) -> Iterator[Patent | DocumentError]:
    """One object a line; or one indented object or list, of limited size."""
    filled = (pair for pair in enumerate(lines, 1) if not _NO_DATA.match(pair[1]))
    first = next(filled)
    if first[1].strip() == "{" or first[1].lstrip().startswith("["):
        records = _records_in((line for _, line in chain([first], filled)), name)
        numbered, unit = enumerate(map(orjson.dumps, records), 1), "object"
    else:
        numbered, unit = chain([first], filled), "line"  # type: ignore[assignment]
    for number, line in numbered:
        try:
            yield _patent(orjson.loads(line), f"{name}:{number}")
        except orjson.JSONDecodeError as error:
            yield DocumentError(f"{name}, line {number}: not valid JSON ({error.msg}).")
        except InputError as error:
            yield DocumentError(f"{name}, {unit} {number}: {error}")


def patent_of(line: str | bytes, default_id: str) -> Patent:
    return _patent(orjson.loads(line), default_id)


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, with keys in lower case. The file may be gzipped."""
    try:
        with path.open("rb") as file:
            raw = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            for number, line in enumerate(
                open_text(io.BufferedReader(raw, SAMPLE_BYTES), path.name), 1
            ):
                try:
                    if line.strip():
                        yield number, {k.strip().lower(): v for k, v in orjson.loads(line).items()}
                except (orjson.JSONDecodeError, AttributeError) as error:
                    raise InputError(
                        f"{path.name}, line {number}: expected one JSON object."
                    ) from error
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error


def _records_in(lines: Iterable[str], name: str) -> list[Any]:
    text = io.StringIO()
    for line in lines:
        if text.tell() + text.write(line) > 10 * MAX_CHARACTERS:
            raise InputError(
                f"{name} is over the limit for one JSON value. Put one patent on a line."
            )
    try:
        value = orjson.loads(text.getvalue())
    except orjson.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON ({error.msg}).") from error
    return value if isinstance(value, list) else [value]


def _patent(record: Any, default_id: str) -> Patent:
    if not isinstance(record, dict):
        raise InputError("expected one JSON object on each line.")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    if not any(key in fields for key in _TEXT_FIELDS):
        raise InputError(f"the object has none of the fields {', '.join(_TEXT_FIELDS)}.")
    if isinstance(english := fields.get("english"), dict):  # as `examiner read` writes it
        fields |= english
    claims = _strings(fields, "claims")
    year = _YEAR.search(str(fields.get("date", "")))
    return Patent(
        id=str(fields.get("id", "")).strip() or default_id,
        title=_text(fields, "title"),
        abstract=_text(fields, "abstract"),
        claims=split_claims(claims[0]) if len(claims) == 1 else claims,
        description=_text(fields, "description") or _text(fields, "text"),
        cpc=_symbols(fields, "cpc"),
        first=next(iter(_symbols(fields, "first")), None),
        inventive=_symbols(fields, "inventive") if "inventive" in fields else None,
        year=int(year[0]) if year else None,
        ipc=_ipc_symbols(fields.get("ipc", ())),
        ipc_first=next(iter(_ipc_symbols(fields.get("ipc_first"))), None),
    )


def _strings(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    value = fields.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f'"{key}" must be text, or a list of texts.')
    return tuple(text for item in items if (text := item.strip()))


def _text(fields: dict[str, Any], key: str) -> str:
    return "\n".join(_strings(fields, key))


def _symbols(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(parse_symbols(";".join(_strings(fields, key)))))


def _ipc_symbols(listed: object) -> tuple[str, ...]:
    """Early editions of the IPC have symbols of other forms, which are no fault of the file."""
    return tuple(dict.fromkeys(find_symbols(str(listed)))) if listed else ()


def json_line(patent: Patent) -> bytes:
    """The line that reads back as this patent."""
    names = ("id", "title", "abstract", "claims", "description", "cpc", "first", "inventive")
    record = {name: getattr(patent, name) for name in names} | {"date": patent.year}
    record |= {"ipc": patent.ipc, "ipc_first": patent.ipc_first} if patent.ipc else {}
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
