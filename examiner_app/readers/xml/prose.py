"""The running text of XML or HTML elements."""

import re
from collections.abc import Sequence

from lxml import etree

from examiner_app.domain.claims import numbered, split_claims

_BLOCKS = (
    *("p", "heading", "claim-text", "li", "br", "row", "dd", "div", "tr", "invention-title"),
    *("paragraph", "PARA", "H", "CLMSTEP", "P", "Heading", "ClaimText", "LI", "Br"),
    "Paragraphs",
)
_NOT_PROSE = ("maths", "math", "math-cwu", "CWU", "Math", "ClaimNumber", "ClaimTypeCategory")
_NUMBERED_LINE = re.compile(r"\n(?=[ \t]{0,40}\d{1,4} ?[.)] )")
_BREAK = "\x7f"


def line_of(element: etree._Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def lines_of(element: etree._Element, blocks: Sequence[str] = _BLOCKS) -> list[str]:
    """One a paragraph, led by its printed number. This marks the element, so call it once."""
    etree.strip_elements(element, *_NOT_PROSE, with_tail=False)
    for block in element.iter(*blocks):
        # An inline reference, in one old US format.
        if block.tag == "claim-text" and block.getparent().tag == "dependent-claim-reference":
            continue
        block.text, block.tail = _BREAK + (block.text or ""), _BREAK + (block.tail or "")
    text = etree.tostring(element, method="text", encoding=str, with_tail=False)
    return [line for piece in text.split(_BREAK) if (line := " ".join(piece.split()))]


def description_of(element: etree._Element) -> str:
    for paragraph in element.iter("p", "P"):
        number = paragraph.get("num") or paragraph.get("pNumber") or ""
        if number.isdecimal() and number.strip("0"):
            paragraph.text = f"[{number[-4:]:0>4}] {paragraph.text or ''}"
    return "\n\n".join(lines_of(element))


def claims_of(elements: Sequence[etree._Element]) -> tuple[str, ...]:
    for element in elements[0].iter() if len(elements) == 1 else ():
        element.text = element.text and _NUMBERED_LINE.sub(_BREAK, element.text)
    texts = [("\n".join(lines_of(element)), element.get("num", "")) for element in elements]
    if len(texts) == 1:  # OCR and full-text services put all the claims in one element
        return split_claims(texts[0][0])
    return tuple(
        numbered(text, int(number) if number.isdecimal() and len(number) < 7 else position)
        for position, (text, number) in enumerate(texts, 1)
        if text
    )
