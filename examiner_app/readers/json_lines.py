"""One patent a line, as JSON: the corpus format."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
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
from examiner_app.readers.fields import columns_named

_TEXT_FIELDS = ("title", "abstract", "claims", "description", "text")
_OTHER_FIELDS = (
    "id",
    "cpc",
    "first",
    "inventive",
    "ipc",
    "ipc_first",
    "date",
    "independent_claims",
)
_NESTED = frozenset((*_TEXT_FIELDS, "cpc"))
_NO_DATA = re.compile(r"\s*(?:```|//|#|$)")
_YEAR = re.compile(r"(?:19|20)\d\d")


def read_json(lines: Iterable[str], name: str) -> Iterator[Patent | DocumentError]:
    """One value a line; or one indented object or list, of limited size."""
    filled = (pair for pair in enumerate(lines, 1) if not _NO_DATA.match(pair[1]))
    _, line = first = next(filled, (1, ""))
    if line.lstrip().startswith("[") or not line.rstrip().endswith("}"):
        following = next(filled, (0, ""))
        filled = (pair for pair in chain([following], filled) if pair[0])
        if line.lstrip().startswith("[") or not following[1].startswith("{"):
            value = _whole_value(chain([line], (text for _, text in filled)), name)
            for number, record in enumerate(value if isinstance(value, list) else [value], 1):
                yield from _patents(record, name, number, "object")
            return
    for number, text in chain([first], filled):
        try:
            yield from _patents(orjson.loads(text), name, number, "line")
        except orjson.JSONDecodeError as error:
            yield DocumentError(f"{name}, line {number}: not valid JSON ({error.msg}).")


def _patents(value: Any, name: str, number: int, unit: str) -> Iterator[Patent | DocumentError]:
    try:
        if not isinstance(value, dict) or _is_corpus_line(value):
            yield _patent(value, f"{name}:{number}")
            return
        from examiner_app.readers.json_records import patent_of_record, records_in

        if not (records := list(records_in(value))):
            raise InputError("the object has no title, abstract, claims or description.")
        for position, record in enumerate(records, 1):
            place = f"{number}.{position}" if records[1:] else number
            yield patent_of_record(record, f"{name}:{place}")
    except InputError as error:
        yield DocumentError(f"{name}, {unit} {number}: {error}")


def _is_corpus_line(record: dict[str, Any]) -> bool:
    """In our own format, whose texts are taken as they are."""
    if not _has_own_keys(tuple(record)):
        return False
    # A search's answer may have a title of its own, beside its list of records.
    values = (
        v for k, v in record.items() if k in _NESTED or ("id" not in record and isinstance(v, list))
    )
    firsts = (value[0] if isinstance(value, list) and value else value for value in values)
    return not any(isinstance(first, dict) for first in firsts)


@lru_cache(maxsize=64)
def _has_own_keys(keys: tuple[str, ...]) -> bool:
    names = {key.strip().lower() for key in keys}
    others = columns_named(tuple(names - {*_TEXT_FIELDS, *_OTHER_FIELDS}))
    adds = others.keys() - names - {"country", "kind", "date"}
    return bool(names & {*_TEXT_FIELDS}) and not adds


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


def _whole_value(lines: Iterable[str], name: str) -> Any:
    text = io.StringIO()
    for line in lines:
        if text.tell() + text.write(line) > 10 * MAX_CHARACTERS:
            raise InputError(
                f"{name} is over the limit for one JSON value. Put one patent on a line."
            )
    try:
        return orjson.loads(text.getvalue())
    except orjson.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON ({error.msg}).") from error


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
