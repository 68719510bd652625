"""Find title, abstract, claims and description in typed or pasted text."""

import re

from examiner_app.domain.claims import split_claims
from examiner_app.domain.patent import Patent, check_length
from examiner_app.domain.symbol import PRINTED_SYMBOL, parse_symbol

MAX_TITLE = 250
MAX_ABSTRACT = 2600
_HEADING = re.compile(
    r"^[ \t#*]{0,12}(?:\(\d\d\)[ \t]{0,4})?(?:"
    r"(?P<title>title(?: of(?: the)? invention)?)"
    r"|(?P<abstract>abstract(?: of(?: the)? (?:disclosure|invention))?)"
    r"|(?P<claims>(?:patent |the )?claims(?: \(\d+\))?|what is claimed(?: is)?|(?:i|we) claim"
    r"|the invention claimed is)"
    r"|(?P<description>(?:detailed )?description|specification|(?:technical )?field"
    r"|background(?: art)?|(?:brief )?summary)(?: of the (?:invention|disclosure))?"
    r")[ \t*]{0,12}(?::[ \t*]*|\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_CLAIM = re.compile(r"^[ \t]{0,12}1[ \t]?[.)][ \t]+(?:An?|Use|Method)\b", re.MULTILINE)
_CPC_LINE = re.compile(r"^[ \t*]{0,12}(?:\(52\)|(?:current )?CPC\b).*", re.I | re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


def read_text(text: str, name: str = "") -> Patent:
    """Each part is a verbatim stretch of the text, so that offsets point into the original."""
    check_length(len(text))
    front, parts = _cut_at_headings(text)
    title = parts.get("title", "")
    if title:
        title, rest = _first_line(title)
        front = rest or front
    elif front:
        line, rest = _first_line(front)
        if _is_title(line, rest, bool(parts)):
            title, front = line, rest
    abstract, description = parts.get("abstract", ""), parts.get("description", "")
    if front and not abstract:
        abstract, front = _first_paragraph(front) if not description else (front, "")
    if not description:
        abstract, overflow = _first_paragraph(abstract) if not front else (abstract, "")
        description = overflow or (
            front if "abstract" not in parts or len(front) > MAX_ABSTRACT else ""
        )
    printed = (found for line in _CPC_LINE.findall(text) for found in PRINTED_SYMBOL.findall(line))
    return Patent(
        id=name,
        title=title,
        abstract=abstract,
        claims=split_claims(parts.get("claims", "")),
        description=description,
        cpc=tuple(dict.fromkeys(map(parse_symbol, printed))),
        source=text,
    )


def _cut_at_headings(text: str) -> tuple[str, dict[str, str]]:
    """The text before any heading, and each part's. A repeated heading is just text."""
    marks: dict[str, tuple[int, int]] = {}
    for heading in _HEADING.finditer(text):
        marks.setdefault(str(heading.lastgroup), heading.span())
    if "claims" not in marks and (claim := _FIRST_CLAIM.search(text)):
        marks["claims"] = claim.start(), claim.start()
    ordered = sorted(marks, key=marks.__getitem__)
    starts = [marks[part][0] for part in ordered] + [len(text)]
    parts = {
        part: text[marks[part][1] : end].strip()
        for part, end in zip(ordered, starts[1:], strict=True)
    }
    return text[: starts[0]].strip(), parts


def _first_line(text: str) -> tuple[str, str]:
    line, _, rest = text.partition("\n")
    return line.strip().lstrip("# "), rest.strip()


def _is_title(line: str, rest: str, headed: bool) -> bool:
    """A short first line, unless it is the start of a hard-wrapped sentence."""
    if len(line) > MAX_TITLE:
        return False
    return not rest[:1].islower() if rest else headed or not line.endswith(".")


def _first_paragraph(text: str) -> tuple[str, str]:
    """All of a text that is short enough for an abstract; else its opening, and the rest."""
    if len(text) <= MAX_ABSTRACT:
        return text, ""
    gap = _BLANK_LINE.search(text, 200, MAX_ABSTRACT)
    cut = gap.start() if gap else max(text.rfind(". ", 0, MAX_ABSTRACT // 2) + 1, 0)
    return text[:cut].strip(), text[cut:].strip()
