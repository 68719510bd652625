"""A document's own symbols, from the elements that hold them."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from examiner_app.domain.printed import Mark, find_symbols, fixed_width_ipc, printed, printed_ipc

_SYMBOLS = ("classification-cpc", "patent-classification", "CPCClassification")
_IPC_SYMBOLS = ("classification-ipcr", "IPCRClassification", "ClassificationIPCR")
_OLDER_LISTS = ("classification-ipc", "B510")
_OLDER_IPC = {
    **dict.fromkeys(
        ("main-classification", "main-clsf", "classification-ipc-primary", "B511"), True
    ),
    **dict.fromkeys(
        ("further-classification", "further-clsf", "classification-ipc-secondary", "B512"), False
    ),
    "text": False,
}
"""Each element, and whether its symbol is the first."""
_SETS = ("combination-set", "CPCCombinationSet")
_PARTS = ("section", "class", "subclass", "maingroup", "subgroup")
_DECORATION = re.compile(r"^(?:cpc|ipc)|code$|-")
_ST8_FLAGS = re.compile(r"\d{8}[ ACS]?([FL ])([IAN])")


def symbols_in(containers: Iterable[etree._Element]) -> dict[str, Any]:
    marks, combinations = [], []
    for holder in containers:
        sets = list(holder.iter(*_SETS))
        for group in sets:
            combinations.append([mark.symbol for mark in _marks(group)])
            group.clear()
        marks += _marks(holder)
    return printed(marks, combinations)


def ipc_in(containers: Iterable[etree._Element]) -> dict[str, Any]:
    """Where a document has both, the reclassified symbols come before those of an old edition."""
    marks, older = [], []
    for holder in containers:
        marks += _marks(holder, _IPC_SYMBOLS)
        for element in holder.iter(*_OLDER_IPC) if holder.tag in _OLDER_LISTS else ():
            text = "".join(element.itertext()).strip("\r\n")
            first = _OLDER_IPC[element.tag]
            older += [Mark(s, first) for s in find_symbols(text) or fixed_width_ipc(text)]
    return printed_ipc(marks or older)


def _marks(holder: etree._Element, tags: tuple[str, ...] = _SYMBOLS) -> list[Mark]:
    marks = []
    for element in holder.iter(*tags):
        scheme = element.find("classification-scheme")
        if scheme is not None and not scheme.get("scheme", "CPC").startswith("CPC"):
            continue
        # ST.36 says "main-group" where ST.96 says "MainGroup".
        fields = {
            _DECORATION.sub("", child.tag.lower()): (child.text or "").strip() for child in element
        }
        whole = fields.get("text") or fields.get("classificationsymbol") or element.text or ""
        if "section" in fields and "class" in fields:
            whole = "{}{}{} {}/{}".format(*(fields.get(part, "") for part in _PARTS))
        flags = _ST8_FLAGS.search(whole)
        position, value = (
            flags.groups()
            if flags
            else (fields.get("symbolposition"), fields.get("classificationvalue"))
        )
        first = position == "F" or element.getparent().tag in ("main-cpc", "MainCPC")
        marks += [Mark(s, first, value == "I" if value else None) for s in find_symbols(whole)[:1]]
    return marks
