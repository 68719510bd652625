"""The number and the symbols in the bibliographic part of a pasted or scanned page."""

import re
from dataclasses import replace
from typing import Any

from examiner_app.domain.numbers import parse_id, publication_id
from examiner_app.domain.plurals import counted
from examiner_app.domain.printed import (
    Mark,
    find_symbols,
    in_a_class,
    printed,
    printed_ipc,
    repair_symbol,
)

_OFFICES = "US|EP|WO|CN|JP|KR|DE|FR|GB|CA|AU|AT|CH|ES|IN|NL|RU|SE|TW"
_PUBLISHED = re.compile(
    rf"\b({_OFFICES}) ?[-/]?((?:RE|PP|D)? ?\d[\d ,/]{{4,20}}\d)(?:[ -]?\(?([ABCEPSTU] ?[\dlI]?))?\b"
)
_US_NUMBER = r"((?:RE|Re\.|PP|D|Des\.)? ?\d[\d,]{5,10})"
_WITHOUT_COUNTRY = re.compile(
    rf"United States\s+Patent(?: Application(?: Publication)?| Office)?:?\s*{_US_NUMBER}"
    r"(?:\s+Kind Code:?\s*([A-Z]\d?))?"
    rf"|(?:\(11\)\s*(?:Patent (?:Number|No\.):?)?|Patent Number:)\s*{_US_NUMBER}"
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
    """Field (10) or (11); else the first number with a kind code; else the first."""
    if "United States" in front and (us := _WITHOUT_COUNTRY.search(front)):
        return publication_id("US", (us[1] or us[3]).replace("Des", "D"), us[2] or "")
    own, numbers = _OWN_NUMBER.search(front), list(_PUBLISHED.finditer(front))
    found = (own and _PUBLISHED.search(front, own.end(), own.end() + 200)) or next(
        (number for number in [*filter(lambda n: n[3], numbers), *numbers] if _is_own(number)), None
    )
    if not found:
        return ""
    return parse_id(found[1] + found[2] + re.sub("[lI]", "1", found[3] or ""))


def _is_own(number: re.Match[str]) -> bool:
    """Applications and priorities have no kind code either."""
    line = number.string[: number.start()].rpartition("\n")[2]
    return bool(number[3]) or not re.search(r"(?i)PCT|appl|priority|docket|\((?:2|3|6|8)\d\)", line)


def symbols_in(front: str) -> dict[str, Any]:
    """A patent's fields, and a note on any symbol that was misread past repair."""
    cpc, ipc = _cpc_in(front), _ipc_in(front)
    subclasses = {mark.symbol[:4] for mark in (*cpc, *ipc) if in_a_class(mark.symbol)}

    def repaired(mark: Mark) -> Mark:
        """OCR misreads one digit of a subclass that is printed elsewhere on the page too."""
        near = [s for s in subclasses if sum(map(str.__ne__, s, mark.symbol[:4], strict=True)) == 1]
        is_clear = len(near) == 1 and not in_a_class(mark.symbol)
        return replace(mark, symbol=near[0] + mark.symbol[4:]) if is_clear else mark

    cpc, ipc = list(map(repaired, cpc)), list(map(repaired, ipc))
    lost = sum(not in_a_class(mark.symbol) for mark in (*cpc, *ipc))
    return {
        **printed([mark for mark in cpc if in_a_class(mark.symbol)]),
        **printed_ipc([mark for mark in ipc if in_a_class(mark.symbol)]),
        "notes": (f"Left out {counted(lost, 'printed symbol')} of no existing class.",)
        * bool(lost),
    }


def _ipc_in(front: str) -> list[Mark]:
    """Field (51), whose first symbol is printed first."""
    if not (heading := _IPC.search(front)):
        return []
    listed = front[heading.end() : heading.end() + _LONGEST_LIST]
    end = _IPC_END.search(listed)
    entries = _AFTER_A_SYMBOL.split(listed[: end.start() if end else None])
    return [Mark(symbol, first=True) for entry in entries for symbol in _read(entry)]


def _read(entry: str) -> list[str]:
    return (
        find_symbols(" ".join(entry.split()))
        or [symbol for line in entry.splitlines() if (symbol := repair_symbol(line.strip(" .:*")))]
        or [*filter(None, [repair_symbol(entry.strip(" \n.:*"))])]
    )


def _cpc_in(front: str) -> list[Mark]:
    """The first list headed CPC that is not the field of search. Bold type marks the inventive."""
    if not (heading := _CPC.search(front)) or _NOT_OWN.search(
        front, max(heading.start() - 60, 0), heading.start()
    ):
        return []
    listed = front[heading.end() : heading.end() + _LONGEST_LIST]
    end = _LIST_END.search(listed)
    entries = _AFTER_A_SYMBOL.split(listed[: end.start() if end else None])
    bold = any("**" in entry for entry in entries)
    return [
        Mark(symbol, first=True, inventive="**" in entry if bold else None)
        for entry in entries
        for symbol in _read(entry)
    ]
