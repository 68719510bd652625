"""Lists of patents, one a row, as search sites export them."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from examiner_app.domain.claims import split_claims
from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.numbers import parse_id, publication_id
from examiner_app.domain.patent import PARTS, Patent
from examiner_app.domain.printed import Mark, find_symbols, printed, printed_ipc
from examiner_app.readers.languages import in_languages
from examiner_app.readers.tables import Record

EXPECTED = "a column for the title, the abstract or the claims"
_CPC = r"(?:(?:original|current)_)?(?:cpcs?|coop\w*_patent_class\w*)"
_IPC = r"(?:(?:original|current)_)?(?:ipcr?s?|i_p_c|international_(?:patent_)?class\w*)"
_VARIANT = r"(?:_(?:text|en|english|original|dwpi|localized|lang\w*))*"
# Each field's headings, the best first, as `column_name` spells them.
_HEADINGS = {
    "id": (
        r"(?:publication|patent|document)_(?:numbers?|no|id)|display_key|公开_公告_号|등록번호",
        r"공개번호\w*|공고번호|id|number|pn",
    ),
    "country": (r"(?:publication_)?country(?:_code)?|jurisdiction|국가코드",),
    "date": (r"(?:publication_|patent_|grant_)?date|publication_year|公开_公告_日|등록일|공개일",),
    "title": (
        rf"(?:patent_|invention_)?titles?{_VARIANT}|发明名称|标题\w*|발명의_명칭|titel|titre",
    ),
    "abstract": (rf"(?:patent_)?abstracts?{_VARIANT}|摘要\w*|요약|zusammenfassung|abrégé",),
    "claims": (rf"claims?{_VARIANT}|权利要求", r"(?:independent|first|main)_?claims?|대표청구항"),
    "description": (rf"description{_VARIANT}|(?:full_)?text",),
    "first": (rf"{_CPC}_(?:current_)?(?:main|primary|first)\w*|(?:main|first)_{_CPC}|first",),
    "cpc": (rf"{_CPC}(?:_(?:all\w*|codes?|classifications?|symbols?|current|dwpi)|分类号)*",),
    "ipc_first": (
        rf"{_IPC}_(?:current_)?(?:main|primary|first)\w*|(?:main|first)_{_IPC}|ipc主分类号",
    ),
    "ipc": (rf"{_IPC}(?:_(?:all\w*|codes?|classifications?|symbols?|current|dwpi)|分类号)*",),
}
_SENTENCE = re.compile(
    r"(?:and|or|an?|the)_[^_]{2}|.*_(?:an?|is|are|has|its)_[^_]{3}|(?:[^_]+_){10}"
)
_ENGLISH = re.compile(r"english|_en$")
_TAG = re.compile(
    r"</?(?:p|br|b|i|u|su[bp]|div|span|img|abstract|claim[\w-]*)\b[^<>]{0,300}>", re.I
)
_SOURCE_LINE = re.compile(r"\A\([A-Z]{2}[\w/]{5,20}\)\s")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?=\d{4}\b|\b)")


@lru_cache(maxsize=16)
def _columns(names: tuple[str, ...]) -> dict[str, list[str]]:
    return {
        field: [name for pattern in patterns for name in names if re.fullmatch(pattern, name)]
        for field, patterns in _HEADINGS.items()
    }


def is_header(names: Sequence[str]) -> bool:
    """Two known headings, in a line that is no sentence about a "title, abstract, and claims"."""
    if len(names) < 2 or any(map(_SENTENCE.match, names)):
        return False
    return sum(map(bool, _columns(tuple(names)).values())) >= 2


def read_result_list(records: Iterable[Record], name: str) -> Iterator[Patent | DocumentError]:
    number = 0
    for number, cells in records:
        columns = _columns(tuple(cells))
        try:
            yield _patent(cells, columns, f"{name}:{number}")
        except InputError as error:
            yield DocumentError(f"{name}, row {number}: {error}")
    if not number:
        raise InputError(f"{name} has no rows under a header with {EXPECTED}.")


def _patent(cells: dict[str, str], columns: dict[str, list[str]], default_id: str) -> Patent:
    def filled(field: str) -> dict[str, str]:
        return {name: cells[name].strip() for name in columns[field] if cells[name].strip("- \r\n")}

    def value(field: str) -> str:
        return next(iter(filled(field).values()), "")

    def versions(field: str) -> dict[str, str]:
        texts = reversed(filled(field).items())
        return {"en" if _ENGLISH.search(name) else "": _plain(text) for name, text in texts}

    def marks(listed: str, first: str) -> list[Mark]:
        leading = [Mark(symbol, first=True) for symbol in find_symbols(value(first))[:1]]
        return [*leading, *map(Mark, find_symbols(value(listed)))]

    parts = {part: versions(part) for part in PARTS}
    claims = {language: split_claims(text) for language, text in parts.pop("claims").items()}
    return Patent(
        _id(value("id"), value("country")) or default_id,
        year=_year(value("date")),
        **in_languages("", claims=claims, **parts),
        **printed(marks("cpc", "first")),
        **printed_ipc(marks("ipc", "ipc_first")),
    )


def _year(date: str) -> int | None:
    if re.fullmatch(r"\d{5}(?:\.0)?", date):  # a spreadsheet's count of days
        return (datetime(1899, 12, 30) + timedelta(float(date))).year
    return int(found[0]) if (found := _YEAR.search(date)) else None


def _id(listed: str, country: str) -> str:
    number = re.split(r"[;|\n]", listed)[0].strip()
    if re.fullmatch(r"[A-Za-z]{2}", country) and number[:1].isdigit():
        return publication_id(country, number)
    return parse_id(number) or number


def _plain(text: str) -> str:
    """Orbit starts a cell with the number of its source; PATENTSCOPE leaves tags in."""
    text = html.unescape(_TAG.sub(" ", text)).strip() if _TAG.search(text) else text
    return _SOURCE_LINE.sub("", text.replace("\r\n", "\n"))
