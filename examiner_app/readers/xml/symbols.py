"""A document's own CPC symbols, from the elements that hold them."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree

from examiner_app.domain.printed import Mark, find_symbols, printed

_SYMBOLS = ("classification-cpc", "patent-classification", "CPCClassification")
_SETS = ("combination-set", "CPCCombinationSet")
_PARTS = ("section", "class", "subclass", "maingroup", "subgroup")
_ST8_FLAGS = re.compile(r"\d{8} ?([FL ])([IAN])")


def symbols_in(containers: Iterable[etree._Element]) -> dict[str, Any]:
    marks, combinations = [], []
    for holder in containers:
        sets = list(holder.iter(*_SETS))
        for group in sets:
            combinations.append([mark.symbol for mark in _marks(group)])
            group.clear()
        marks += _marks(holder)
    return printed(marks, combinations)


def _marks(holder: etree._Element) -> list[Mark]:
    marks = []
    for element in holder.iter(*_SYMBOLS):
        scheme = element.find("classification-scheme")
        if scheme is not None and not scheme.get("scheme", "CPC").startswith("CPC"):
            continue
        # ST.36 says "main-group" where ST.96 says "MainGroup".
        fields = {
            child.tag.lower().replace("-", "").removeprefix("cpc").removesuffix("code"): (
                child.text or ""
            ).strip()
            for child in element
        }
        whole = fields.get("text") or fields.get("classificationsymbol") or element.text or ""
        if "section" in fields:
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
