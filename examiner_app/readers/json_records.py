"""The JSON of patent offices and search services."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from examiner_app.domain.claims import numbered
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import PARTS, Patent
from examiner_app.readers.fields import columns_named, fields_named, patent_from
from examiner_app.readers.xml.offices import LAYOUTS, patent_in

MAX_DEPTH = 40
_FRONTS = ("biblio", "bibliographic_data", "applicationMetaData", "_source", "fields", "metadata")
"""Objects that hold some of a record's own fields."""
_VALUES = re.compile(
    r"text|\$|#text|value|claims?|claim_?text|p|paragraphs?|symbol|code|classifications"
    r"|cpc_(?:sub)?group(?:_id)?",
    re.IGNORECASE,
)
"""Within a field, the keys that lead to its content."""
_UNITED_STATES = ("applicationMetaData", "patent_title")
_XML_NAME = re.compile(r"@?(?:[\w-]+:)?([A-Za-z][A-Za-z\d-]*)")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def records_in(value: Any, depth: int = 0) -> Iterator[dict[str, Any] | etree._Element]:
    """Each patent, however the answer wraps it. OPS's JSON is its XML in other brackets."""
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested deeper than the limit of {MAX_DEPTH}.")
    if isinstance(value, list):
        for item in value:
            yield from records_in(item, depth + 1)
    elif isinstance(value, dict) and _is_record(value):
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            if (root := key.rpartition(":")[2]) in LAYOUTS:
                yield from _elements(root, inner, depth)
            else:
                yield from records_in(inner, depth + 1)


def patent_of_record(record: dict[str, Any] | etree._Element, default_id: str) -> Patent:
    if not isinstance(record, dict):
        return patent_in(record)
    cells: dict[str, str] = {}
    for key, value in _own_fields(record).items():
        for field, _ in fields_named(key)[:1]:
            for language, texts in _versions(value, field).items():
                claims = [numbered(text, at) for at, text in enumerate(texts, 1)]
                joined = "\n".join(claims if field == "claims" and len(texts) > 1 else texts)
                cells[f"{key}@{language}" if language and field in PARTS else key] = joined
    if any(key in record for key in _UNITED_STATES):
        cells.setdefault("country", "US")
    columns = dict(columns_named(tuple(cells)))
    if isinstance(record.get("id"), str) and not record["id"].isdecimal():
        columns["id"] = ["id", *columns.get("id", ())]
    return patent_from(cells, columns, default_id)


def _own_fields(record: dict[str, Any]) -> dict[str, Any]:
    fronts = (record[key] for key in _FRONTS if isinstance(record.get(key), dict))
    return {key: value for holder in (record, *fronts) for key, value in holder.items()}


def _is_record(value: dict[str, Any]) -> bool:
    """A wrapper may have a title or a description of its own, beside its list of records."""
    fields = {f for key, held in _own_fields(value).items() if held for f, _ in fields_named(key)}
    lists = (v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict))
    wraps = any("title" in columns_named(tuple(items[0])) for items in lists)
    return bool(fields & {*PARTS}) and bool(fields & {"id", "abstract", "claims"} or not wraps)


def _versions(value: Any, field: str, language: str = "", depth: int = 0) -> dict[str, list[str]]:
    """A field's texts by language."""
    if isinstance(value, dict):
        stated = value.get("lang") or value.get("language") or value.get("@lang")
        language = stated.lower() if isinstance(stated, str) and field in PARTS else language
        # Lens gives one claim as a list of its paragraphs.
        value = [
            "\n".join(map(str, inner)) if key == "claim_text" and isinstance(inner, list) else inner
            for key, inner in value.items()
            if _VALUES.fullmatch(key)
        ]
    if not isinstance(value, list):
        return {} if value is None or isinstance(value, bool) else {language: [str(value)]}
    found: dict[str, list[str]] = {}
    for item in value if depth < MAX_DEPTH else ():
        for code, texts in _versions(item, field, language, depth + 1).items():
            found.setdefault(code, []).extend(texts)
    return found


def _elements(tag: str, value: Any, depth: int) -> Iterator[etree._Element]:
    for item in value if isinstance(value, list) else [value]:
        element = etree.Element(tag)
        for key, inner in item.items() if isinstance(item, dict) else [("$", item)]:
            name = _XML_NAME.fullmatch(key)
            text = _NOT_XML.sub(" ", str(inner)) if isinstance(inner, str | int) else ""
            if key in ("$", "#text"):
                element.text = text
            elif name and key[0] == "@":
                element.set(name[1], text)
            elif name and depth < MAX_DEPTH:
                element.extend(_elements(name[1], inner, depth + 1))
        yield element
