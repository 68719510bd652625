"""CPC symbols: every spelling in, one spelling out."""

import re

from examiner_app.domain.errors import InputError

_SUBCLASS = r"[A-HY]\d\d[A-Z]"
_CANONICAL = re.compile(rf"{_SUBCLASS}[1-9]\d{{0,3}}/\d{{2,6}}", re.ASCII)
_ABOVE_GROUPS = re.compile(r"[A-HY](\d\d[A-Z]?)?", re.ASCII)
_FIXED_WIDTH = re.compile(rf"({_SUBCLASS})(\d{{4}})(\d{{6}})", re.ASCII)
_GROUP = re.compile(
    rf"({_SUBCLASS})\s*(\d{{1,4}})\s*(?:[/-]\s*(\d{{2,6}}))?"
    r"(?:\s*\(\d{4}\.\d\d\)|\s+\d{8}.*)?",  # a version date, printed or as in ST.8
    re.ASCII,
)
_SEPARATOR = re.compile(rf"[;,|+\n]+|(?<=[\d)])\s+(?={_SUBCLASS})", re.ASCII | re.I)
_NOT_IN_THE_IPC = ("Y", "C12Y")
_IPC_INDEXING = ("B29K", "B29L", "C10N", "C12R")
PRINTED_SYMBOL = re.compile(rf"\b{_SUBCLASS} {{0,4}}\d{{1,4}} ?/ ?\d{{2,6}}\b", re.ASCII | re.I)
"""A group's symbol in running text."""


def parse_symbol(text: str) -> str:
    """The symbol without spaces or padding: `h04l 0009/32` gives `H04L9/32`."""
    if _CANONICAL.fullmatch(text):
        return text
    spelled = " ".join(text.upper().split())
    if _ABOVE_GROUPS.fullmatch(spelled):
        return spelled
    if match := _FIXED_WIDTH.fullmatch(spelled):
        return f"{match[1]}{int(match[2])}/{match[3].rstrip('0').ljust(2, '0')}"
    if match := _GROUP.fullmatch(spelled):
        return f"{match[1]}{int(match[2])}/{match[3] or '00'}"
    raise InputError(f"{text[:40]!r} is not a CPC symbol; one looks like H04L9/32.")


def spaced(symbol: str) -> str:
    """The symbol as offices print it: `H04L 9/32`."""
    return f"{symbol[:4]} {symbol[4:]}" if _CANONICAL.fullmatch(symbol) else symbol


def is_additional_only(symbol: str) -> bool:
    """Section Y and the 2000 series are never first and never inventive."""
    number = symbol[4:].partition("/")[0]
    return symbol.startswith("Y") or (number.isdigit() and int(number) >= 2000)


def as_ipc(symbol: str) -> str:
    """Of a group that the CPC did not add. It numbers the IPC's indexing codes 2000 higher."""
    number, _, subgroup = symbol[4:].partition("/")
    if not subgroup or symbol.startswith(_NOT_IN_THE_IPC):
        return ""
    if int(number) < 2000:
        return symbol
    is_code = symbol.startswith(_IPC_INDEXING) or 2101 <= int(number) < 2200
    return f"{symbol[:4]}{int(number) - 2000}/{subgroup}" if is_code else ""


def parse_symbols(text: str) -> list[str]:
    """A list, in order and with any repeats. Between whole groups a space is separator enough."""
    return [parse_symbol(spelling) for spelling in _SEPARATOR.split(text) if spelling.strip()]
