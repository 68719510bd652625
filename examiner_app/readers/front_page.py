"""The number and the symbols in the bibliographic part of a pasted or scanned page."""

import re
from typing import Any

from examiner_app.domain.numbers import parse_id, publication_id
from examiner_app.domain.printed import Mark, find_symbols, printed, printed_ipc, repair_symbol

_PUBLISHED = re.compile(
    r"\b(US|EP|WO|CN|JP|KR|DE|FR|GB|CA|AU) ?-?((?:RE|PP|D)? ?\d[\d ,/]{4,20}\d)"
    r"[ -]?([ABCEPSTU] ?[\dlI]?)\b"
)
_PUBLIC_SEARCH = re.compile(
    r"United States\s+Patent(?: Application Publication)?:?\s*((?:RE|PP|D)?[\d,]{6,11})"
    r"(?:\s+Kind Code:?\s*([A-Z]\d?))?"
)
_OWN_NUMBER = re.compile(r"\(1[01]\)")
_CPC = re.compile(
    r"^[ \t*#]{0,12}(?:\(?52\).{0,20}?|current |u\.s\. cl\.:? )?"
    r"(?:CPC|cooperative|classifications)\b.{0,40}?(?=[\s*:.]*\b[A-HY][\dO])",
    re.I | re.M,
)
_IPC = re.compile(
    r"(?:\(51\) ?(?-i:[A-Z])[^\n:]{0,40}?|^[ \t*#]{0,12}(?:current )?"
    r"(?:int\.? ?cl|IPC\b|CIB\b|international (?:patent )?class)[^\n:]{0,30}?)"
    r"[\s*:.]{1,80}(?=(?-i:[A-H][\dO][\dOIl][A-Z.]))",
    re.I | re.M,
)
_IPC_END = re.compile(r"(?:\(|^)\d\d\) ?[A-Z]|CPC|\n[\s*]*(?![A-H][\dO][\dOIl])[^\W\d]{3}", re.M)
_NOT_OWN = re.compile(r"\(58\)|field of (?:classification )?search|references cited", re.I)
_LIST_END = re.compile(
    r"USPC|\(\d\d\)|field of|int\. ?cl|\n[\s*]*(?![A-HY][\dO][\dOIl])[A-Za-z#]{3}", re.I
)
_AFTER_A_SYMBOL = re.compile(r"[({] ?20\d\d[^()]{0,8}\)|[;,]")
_LONGEST_LIST = 6000


def number_in(front: str) -> str:
    if found := _PUBLIC_SEARCH.search(front):
        return publication_id("US", found[1], found[2] or "")
    own = _OWN_NUMBER.search(front)
    found = (own and _PUBLISHED.search(front, own.end(), own.end() + 200)) or _PUBLISHED.search(
        front
    )
    if not found:
        return ""
    return parse_id(found[1] + found[2] + found[3].replace("l", "1").replace("I", "1"))


def symbols_in(front: str) -> dict[str, Any]:
    return _cpc_in(front) | _ipc_in(front)


def _ipc_in(front: str) -> dict[str, Any]:
    """Field (51), whose first symbol is printed first."""
    if not (heading := _IPC.search(front)):
        return printed_ipc([])
    listed = front[heading.end() : heading.end() + _LONGEST_LIST]
    end = _IPC_END.search(listed)
    entries = _AFTER_A_SYMBOL.split(listed[: end.start() if end else None])
    return printed_ipc([Mark(symbol, first=True) for entry in entries for symbol in _read(entry)])


def _read(entry: str) -> list[str]:
    return (
        find_symbols(" ".join(entry.split()))
        or [symbol for line in entry.splitlines() if (symbol := repair_symbol(line.strip(" .:*")))]
        or [*filter(None, [repair_symbol(entry.strip(" \n.:*"))])]
    )


def _cpc_in(front: str) -> dict[str, Any]:
    """The first list headed CPC that is not the field of search. Bold type marks the inventive."""
    if not (heading := _CPC.search(front)) or _NOT_OWN.search(
        front, max(heading.start() - 60, 0), heading.start()
    ):
        return printed([])
    listed = front[heading.end() : heading.end() + _LONGEST_LIST]
    end = _LIST_END.search(listed)
    entries = _AFTER_A_SYMBOL.split(listed[: end.start() if end else None])
    bold = any("**" in entry for entry in entries)
    marks = [
        Mark(symbol, first=True, inventive="**" in entry if bold else None)
        for entry in entries
        for symbol in _read(entry)
    ]
    return printed(marks)
