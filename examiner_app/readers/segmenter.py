"""Find title, abstract, claims and description in typed or pasted text."""

import re
from itertools import pairwise

from examiner_app.domain.claims import split_claims
from examiner_app.domain.patent import Patent, check_length
from examiner_app.readers.front_page import number_in, symbols_in

MAX_TITLE = 250
MAX_ABSTRACT = 2600
MAX_FRONT = 20_000

_HEADINGS = {
    "title": (
        r"title(?: of(?: the)? invention)?",
        r"titel|bezeichnung(?: der erfindung)?",
        r"titre(?: de l['’]invention)?",
    ),
    "abstract": (
        r"abstract(?: of(?: the)? (?:disclosure|invention))?",
        r"zusammenfassung|kurzfassung",
        r"abr[ée]g[ée](?: descriptif)?|r[ée]sum[ée]",
    ),
    "claims": (
        r"(?:patent |the )?claims(?: \(\d+\))?|(?:i|we|i/we) claim|listing of claims"
        r"|(?:what|that which) (?:is claimed|(?:i|we) claim)[^:.]{0,140}?"
        r"|(?:the invention|it is) claimed(?: is)?",
        r"(?:patent|schutz)?anspr(?:ü|ue?|u\u0308)che(?: \(\d+\))?",
        r"revendications(?: \(\d+\))?",
    ),
    "description": (
        r"(?:(?:detailed )?description|specification|(?:technical )?field"
        r"|background(?: art|/summary)?|(?:brief )?summary)"
        r"(?: of(?: the)? (?:invention|disclosure))?"
        r"|(?:cross[- ]references? to )?related applications?(?:\(s\))?",
        r"beschreibung|technisches gebiet|stand der technik|(?:gebiet|hintergrund) der erfindung",
        r"domaine (?:technique|de l['’]invention)|[ée]tat de la technique|art ant[ée]rieur",
    ),
    "end": (
        r"international search report|references cited in the description|similar documents"
        r"|legal events|(?:(?:non-)?patent citations|cited by|families citing this family) \(\d+\)",
        r"in der beschreibung aufgef[üu]hrte dokumente|(?:\w+ )?recherchenbericht",
        r"r[ée]f[ée]rences cit[ée]es dans la description|rapport de recherche(?: \w+)?",
    ),
}
"""Each kind's, in English, German and French."""
_HEADING = re.compile(
    r"^[ \t#*_\[\ufeff]{0,12}(?:\(\d\d\)[ \t]{0,4}|(?:\d|[IVX]{1,3})\.[ \t])?(?:"
    + "|".join(
        f"(?P<{kind}_{number}>{pattern})"
        for kind, patterns in _HEADINGS.items()
        for number, pattern in enumerate(patterns)
    )
    + r")[ \t*_\]]{0,12}(?::[ \t*_]*|\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_CLAIM = re.compile(
    r"^[ \t*]{0,12}1[ \t*]{0,2}[.)][ \t]+"
    r"(?:(?:An?|Use|Method)\b|(?=(?s:.){0,1500}?(?:gekennzeichnet|caract[ée]ris[ée])))",
    re.MULTILINE,
)
_LABEL = (
    r"inventors?(?:\(s\))?|applicants?(?:\(s\))?|(?:current |original )?assignees?|family id|filed"
    r"|appl(?:ication|\.) n\w+\.?|kind code|(?:publication|filing|priority) date|date of patent"
    r"|(?:attorney )?docket(?: n\w+\.?)?|patent(?: application publication| n\w+\.?)|int\. cl\.?"
    r"|u\.s\. cl\.?|(?:current )?[ci]pc|classifications|publication classification"
    r"|references cited|(?:images|landscapes)(?: \(\d+\))?|united states(?: patent)?"
)
# Capitals tell these from a wrapped line that starts "(12) is" or "images 10".
_FURNITURE = re.compile(
    rf"^[ \t#*]{{0,12}}(?:(?:{_LABEL})[ \t*]*(?::[ \t*\r]*\n\s*.*|:.*)"
    rf"|(?=(?-i:[A-Z]))(?:{_LABEL})(?:[ \t.]+(?-i:[A-Z]?\d[^a-z\n]*)|[ \t*\r]*)$"
    r"|(?-i:\(\d\d\) [A-Z].*|[A-Z]{2} ?-?(?:RE|PP|D)?[\d ,/-]{6,20}[A-Z]?\d?[ \t*]*\r?$))",
    re.IGNORECASE | re.MULTILINE,
)
_IN_VERSIONS = ("title", "abstract", "claims")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_SHORTEST_SECTION = 12
"""Tabs and tables of contents repeat the headings with nothing under them."""
_SHORTEST_PROSE = 150
_STRAY_PROSE = 600


def read_text(text: str, name: str = "") -> Patent:
    """Each part is a verbatim stretch of the text, so that offsets point into the original."""
    check_length(len(text))
    text = text.replace("\u00a0", " ")
    front, parts = _cut_at_headings(text)
    abstract, after_abstract = _before_furniture(parts.get("abstract", ""))
    title, body = _title_and_body(parts.get("title", ""), front, bool(parts))
    description, notes = parts.get("description", ""), ()
    if not abstract:
        abstract, body = (body, "") if description else _first_paragraph(body)
    elif not (description or body):
        abstract, body = _first_paragraph(abstract)
    if not description and len(after_abstract) > len(body) + _STRAY_PROSE:
        body = _main_stretch(after_abstract)
    if description and len(body) > _STRAY_PROSE:
        notes = ("The text above the first heading was not read. Correct the sections to use it.",)  # type: ignore[assignment]
    bibliography = f"{front[:MAX_FRONT]}\n{after_abstract[:MAX_FRONT]}"
    return Patent(
        id=number_in("\n".join(_FURNITURE.findall(front[:MAX_FRONT]))) or name,
        title=title,
        abstract=abstract,
        claims=split_claims(parts.get("claims", "")),
        description=description or body,
        source=text,
        notes=notes,
        **symbols_in(f"{bibliography}\n{text[-2000:]}"),
    )


def _cut_at_headings(text: str) -> tuple[str, dict[str, str]]:
    """The text before any heading, and each part's. A repeated heading is just text.
    Of a part that is there in several languages, the English version is taken, else the first."""
    marks: dict[str, tuple[int, int]] = {}
    headings = [*_HEADING.finditer(text), None]
    for heading, following in pairwise(headings):
        assert heading
        version, end = str(heading.lastgroup), following.start() if following else len(text)
        kind = version[:-2]
        has_text = len(text[heading.end() : end].strip()) >= (
            1 if kind == "title" else _SHORTEST_SECTION
        )
        leads_on = following and following.lastgroup == version
        if kind == "end" and len(marks) < 2:
            continue
        if has_text or leads_on or kind == "end":
            marks.setdefault(version if kind in _IN_VERSIONS else f"{kind}_0", heading.span())
    has_claims = any(version.startswith("claims") for version in marks)
    if not has_claims and (claims := list(_FIRST_CLAIM.finditer(text))):
        marks["claims_0"] = claims[-1].start(), claims[-1].start()
    ordered = sorted(marks, key=marks.__getitem__)
    starts = [marks[part][0] for part in ordered] + [len(text)]
    parts: dict[str, str] = {}
    for version, end in zip(ordered, starts[1:], strict=True):
        if version.endswith("_0") or version[:-2] not in parts:
            parts[version[:-2]] = text[marks[version][1] : end].strip()
    return text[: starts[0]].strip(), parts


def _title_and_body(titled: str, front: str, headed: bool) -> tuple[str, str]:
    """From the text under a title heading, else from that above all headings."""
    text = titled or front
    stretches = [s.strip() for s in _FURNITURE.split(text) if s.strip()] or [""]
    line, _, rest = stretches[0].partition("\n")
    title = line.strip("#*_ \t\r\ufeff")
    if not (titled or _is_title(title, rest.strip(), headed or len(stretches) > 1)):
        return "", _main_stretch(text)
    below = text[text.index(line) + len(line) :].lstrip("=-\r\n")
    return title, max(_main_stretch(below), _main_stretch(front) if titled else "", key=len)


def _before_furniture(text: str) -> tuple[str, str]:
    """Search sites list names and symbols right after the abstract."""
    found = _FURNITURE.search(text, 1)
    return (text[: found.start()].strip(), text[found.start() :]) if found else (text, "")


def _main_stretch(text: str) -> str:
    """From the first prose to the last, without the names and numbers around it."""
    stretches = _FURNITURE.split(text)
    prose = [s for s in stretches if len(s) > _SHORTEST_PROSE] or [max(stretches, key=len)]
    return text[text.index(prose[0]) : text.rindex(prose[-1]) + len(prose[-1])].strip()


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
