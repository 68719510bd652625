"""What lists, JSON and RIS call a patent's fields, and the patent that such a record gives."""

import html
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from examiner_app.domain.claims import split_claims
from examiner_app.domain.numbers import parse_id, publication_id
from examiner_app.domain.patent import PARTS, Patent
from examiner_app.domain.printed import Mark, find_symbols, printed, printed_ipc
from examiner_app.readers.checks import checked
from examiner_app.readers.encoding import STRAY_BYTE
from examiner_app.readers.languages import in_languages

type Columns = Mapping[str, Sequence[str]]
"""For each field, the names of the columns that hold it, the best first."""

_CPC = r"(?:original|current|classifications)?(?:cpcs?|coop\w*patentclass\w*?)"
_IPC = (
    r"(?:original|current|classifications)?"
    r"(?:ipcr?s?|intcl|international(?:patent)?class\w*?|curintlpatentclassification\w*?)"
)
_LIST = r"(?:all\w*|codes?|class(?:es|ifications?)?|symbols?|current|dwpi|bag|flattened|分类号)*"
_FIRST = r"(?:current)?(?:main|primary|first)\w*"
_VARIANT = r"(?:text|html|en|de|fr|english|original|translated|dwpi|localized|lang\w*)*"
# Each field's names, the best first, in lower case and without spaces or marks.
_NAMES = {
    "id": (
        r"(?:pub(?:l|lication)?|patent|pat|doc(?:ument)?)(?:numbers?|num|no|nr|id)|displaykey|guid"
        r"|公开公告号|등록번호|veröffentlichungsnummer|numérodepublication",
        r"earliestpublicationnumber|공개번호\w*|공고번호|id|number|pn|sn|publication|patent",
    ),
    "country": (r"(?:publication)?country(?:code)?|jurisdiction|국가코드",),
    "kind": (r"(?:publication)?kind(?:code)?",),
    "date": (
        r"(?:publication|patent|grant|earliestpublication)?date|datepublished|publicationyear"
        r"|公开公告日|등록일|공개일|pd|py",
    ),
    "title": (
        rf"(?:patent|invention|article|document)?titles?{_VARIANT}|发明名称|标题\w*|발명의명칭"
        r"|発明の名称|titel|titre|bezeichnung|titleof(?:the)?invention|ti|ttl|t1",
    ),
    "abstract": (
        rf"(?:patent)?abstracts?{_VARIANT}|摘要\w*|요약|要約|zusammenfassung|abrégé|ab|abst?|n2",
    ),
    "claims": (
        rf"claims?{_VARIANT}|权利要求|(?:patent)?ansprüche|revendications|clms?|aclm",
        r"(?:independent|first|main)claims?|대표청구항",
    ),
    "description": (rf"(?:full|detailed)?description{_VARIANT}|(?:full)?text|beschreibung|desc",),
    "background": ("briefhtml",),
    "claim count": (r"num(?:berof)?claims|claims?count",),
    "first": (rf"{_CPC}{_FIRST}|(?:main|first){_CPC}|first",),
    "inventive": (r"cpcinventive(?:flattened)?|inventive(?:cpc)?",),
    "additional": (r"cpcadditional(?:flattened)?",),
    "cpc": (_CPC + _LIST,),
    "ipc_first": (rf"{_IPC}{_FIRST}|(?:main|first){_IPC}|ipc主分类号",),
    "ipc": (f"{_IPC}{_LIST}|ic",),
}
_LANGUAGE = re.compile(r"(english)|_(en|de|fr)$|@(\w+)$")
_BLOCK_TAG = re.compile(
    r"</?(?:p|br|div|h[1-6]|li|[uo]l|table|t[rdh]|abstract|claim[\w-]*)(?:[\s/][^<>]{0,300})?>",
    re.I,
)
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|su[bp]|span|font|mark|small|img|highlight|hit|figref|o)"
    r"(?:\s+[\w:-]+=[^<>]{0,300})?\s*/?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,30};")
_SOURCE_LINE = re.compile(r"\A(?:\([A-Z]{2}[\w/]{5,20}\)|[(\[]EN[)\]])\s")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?=\d{4}\b|\b)")


@lru_cache(maxsize=4096)
def fields_named(name: str) -> tuple[tuple[str, int], ...]:
    """The fields that a column's name stands for, each with the name's place among its names.
    `@de` after a name says the language."""
    squeezed = re.sub(r"@.*|[\W_]+", "", name.casefold())
    return tuple(
        (field, place)
        for field, patterns in _NAMES.items()
        for place, pattern in enumerate(patterns)
        if re.fullmatch(pattern, squeezed)
    )


@lru_cache(maxsize=64)
def columns_named(names: tuple[str, ...]) -> Columns:
    found = [(place, field, name) for name in names for field, place in fields_named(name)]
    found.sort(key=lambda entry: entry[0])
    return {f: [name for _, field, name in found if field == f] for f in {f for _, f, _ in found}}


def patent_from(cells: Mapping[str, str], columns: Columns, default_id: str) -> Patent:
    def filled(field: str) -> dict[str, str]:
        texts = {name: cells.get(name, "").strip() for name in columns.get(field, ())}
        return {name: text for name, text in texts.items() if text.strip("- ")}

    def value(field: str) -> str:
        return next(iter(filled(field).values()), "")

    def versions(field: str) -> dict[str, str]:
        return {_language(name): _plain(text) for name, text in reversed(filled(field).items())}

    def marks(field: str, first: bool = False, inventive: bool | None = None) -> list[Mark]:
        return [
            Mark(s, first, inventive) for s in find_symbols(value(field))[: 1 if first else None]
        ]

    parts, count = {part: versions(part) for part in PARTS}, value("claim count")[:6]
    if background := _plain(value("background")):
        parts["description"] = {"": "\n".join([background, *parts["description"].values()])}
    claims = {language: split_claims(text) for language, text in parts.pop("claims").items()}
    cpc = [*marks("first", True), *marks("cpc"), *marks("inventive", inventive=True)]
    patent = Patent(
        _id(value("id"), value("country"), value("kind")) or default_id,
        year=_year(value("date")),
        **in_languages("", claims=claims, **parts),
        **printed([*cpc, *marks("additional", inventive=False)]),
        **printed_ipc([*marks("ipc_first", True), *marks("ipc")]),
    )
    if any(STRAY_BYTE in value(part) for part in PARTS):
        return checked(patent, None, "Some letters are not in the file's encoding, and are lost.")
    return checked(patent, int(count)) if len(patent.claims) > 1 and count.isdecimal() else patent


def _language(name: str) -> str:
    found = _LANGUAGE.search(name)
    return found[found.lastindex or 0][:2].lower() if found else ""


def _year(date: str) -> int | None:
    if re.fullmatch(r"\d{5}(?:\.0)?", date):  # a spreadsheet's count of days
        return (datetime(1899, 12, 30) + timedelta(float(date))).year
    return int(found[0]) if (found := _YEAR.search(date)) else None


def _id(listed: str, country: str, kind: str) -> str:
    number = re.sub(
        r"(?<=[A-Z\d])[-_]\d{8}$(?<=[A-Z]\d.{9})", "", re.split(r"[;|\n]", listed)[0].strip()
    )
    number = _plain(number).removesuffix(".0")
    if re.fullmatch(r"[A-Za-z]{2}", country) and re.match(r"(?:RE|PP|[DH])?\d", number):
        needs_kind = number[-2:].isdecimal() and re.fullmatch(r"[A-Z]\d?", kind)
        return publication_id(country, number, kind if needs_kind else "")
    return parse_id(number) or number


def _plain(text: str) -> str:
    """Orbit starts a cell with the number of its source; many sites leave HTML in."""
    if "<" in text:
        lines = _BLOCK_TAG.sub("\n", _INLINE_TAG.sub("", text)).splitlines()
        text = "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return _SOURCE_LINE.sub("", text.replace("\r\n", "\n"))
