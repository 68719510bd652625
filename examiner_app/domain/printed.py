"""The symbols that an office printed on a document."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from examiner_app.domain.symbol import is_additional_only

_LISTED = re.compile(
    r"\b([A-HY]\d\d[A-Z])(?:"
    r"[ -]{0,4}(\d{1,4}) ?[/-] {0,4}(\d{2,6})(?:/(\d{1,4}))?"  # Orbit has a second slash
    r"|(\d{4})(\d{2,6}))(?!\d)",
    re.ASCII | re.IGNORECASE,
)
_OLD_IPC = re.compile(r"([A-H]\d\d[A-Z])([ \d]{2}\d)(\d{2,4})", re.ASCII)
_SCANNED = re.compile(r"([A-HY])(\w\w)([A-Z.])([\w/]{3,11})", re.ASCII)
_CLASS = re.compile(
    r"A(?:01|2[1-4]|4[1-7]|6[1-3])|B(?:0[1-9]|2[1-9]|3[0-3]|4[1-4]|6[0-8]|8[12])"
    r"|C(?:0[1-9]|1[0-4]|2[1-35]|[34]0)|D(?:0[1-7]|10|21)|E(?:0[1-6]|21)"
    r"|F(?:0[1-5]|1[5-7]|2[1-8]|4[12])|G(?:0[1-9]|1[0-26]|21)|H(?:0[1-5]|10)|Y(?:0[24]|10)|[A-H]99"
)
_AS_DIGITS = str.maketrans("OoQDIlLiSsBZ", "000011115582")


@dataclass(frozen=True)
class Mark:
    symbol: str
    first: bool = False
    inventive: bool | None = None
    """None where the document does not say."""


def printed(marks: Sequence[Mark], combinations: Iterable[Sequence[str]] = ()) -> dict[str, Any]:
    """A patent's fields. The first symbol flagged first leads; without a flag, none is first."""
    first = next((m.symbol for m in marks if m.first and not is_additional_only(m.symbol)), None)
    symbols = tuple(dict.fromkeys([*([first] if first else []), *(m.symbol for m in marks)]))
    inventive = {mark.symbol for mark in marks if mark.inventive}
    valued = any(mark.inventive is not None for mark in marks)
    return {
        "cpc": symbols,
        "first": first,
        "inventive": tuple(symbol for symbol in symbols if symbol in inventive) if valued else None,
        "combinations": tuple(dict.fromkeys(tuple(group) for group in combinations if group)),
    }


def printed_ipc(marks: Sequence[Mark]) -> dict[str, Any]:
    fields = printed(marks)
    return {"ipc": fields["cpc"], "ipc_first": fields["first"]}


def fixed_width_ipc(text: str) -> list[str]:
    """As the USPTO wrote them until 2004: `H03M 1300` is H03M13/00."""
    found = _OLD_IPC.fullmatch(text.rstrip())
    return find_symbols(f"{found[1]} {found[2].strip()}/{found[3]}") if found else []


def find_symbols(text: str) -> list[str]:
    """Every group in a list, however it is spelled and whatever stands between."""
    symbols = []
    for subclass, group, subgroup, more, padded, rest in _LISTED.findall(text):
        digits = subgroup + more or rest.rstrip("0").ljust(2, "0")
        if number := int(group or padded):
            symbols.append(f"{subclass.upper()}{number}/{digits}")
    return symbols


def in_a_class(symbol: str) -> bool:
    """Whether the IPC or the CPC has its class."""
    return bool(_CLASS.match(symbol))


def repair_symbol(scanned: str) -> str | None:
    """One symbol as OCR read it: `GO6N 37063` is G06N3/063. None where that stays in doubt."""
    if not (found := _SCANNED.fullmatch("".join(scanned.split()))):
        return None
    letter = "J" if found[3] == "." else found[3]
    numbers = found[4].translate(_AS_DIGITS)
    readings = [numbers]
    if "/" not in numbers:
        readings = [
            f"{numbers[:at]}/{numbers[at + 1 :]}" for at, c in enumerate(numbers) if c in "7f"
        ]
    subclass = f"{found[1]}{found[2].translate(_AS_DIGITS)}{letter}"
    symbols = [symbol for reading in readings for symbol in find_symbols(f"{subclass} {reading}")]
    return symbols[0] if len(symbols) == 1 else None
