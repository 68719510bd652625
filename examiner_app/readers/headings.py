"""The headings of a patent's parts, and the lines that belong to none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADINGS = {
    "title": (
        r"title(?: of(?: the)? (?:invention|device))?|invention title",
        r"titel|bezeichnung(?: der erfindung)?",
        r"titre(?: de l['’]invention)?",
        r"发明名称|発明の名称",
    ),
    "abstract": (
        r"abstract(?: of(?: the)? (?:disclosure|invention))?",
        r"zusammenfassung|kurzfassung",
        r"abr[ée]g[ée](?: descriptif)?|r[ée]sum[ée]",
        r"(?:说明书)?摘要|要約書?",
    ),
    "claims": (
        r"(?:patent |the |scope of |amended |(?:complete )?listing of(?: the)? |in the "
        r"|amendments? to the )?claims(?: \(\d+\)| listing)?|claim\(s\)|(?:i|we|i/we) claim"
        r"|(?:what|that which) (?:is claimed|(?:i|we) claim)[^:]{0,140}?"
        r"|(?:the invention|it is) claimed(?: is)?"
        r"|having (?:thus )?described[^:\n]{0,120}?claim[^:\n]{0,80}?"
        r"|the (?:claims defining the invention|embodiments of the invention in which)[^:]{0,140}?",
        r"(?:patent|schutz)?anspr(?:ü|ue?|u\u0308)che(?: \(\d+\))?",
        r"revendications(?: \(\d+\))?",
        r"权利要求书|(?:特許)?請求の範囲",
    ),
    "description": (
        r"(?:(?:detailed )?description|specification|(?:technical )?field"
        r"|background(?: art|/summary)?|(?:brief )?summary)"
        r"(?: of(?: the)? (?:invention|disclosure))?"
        r"|(?:cross[- ]references? to )?related applications?(?:\(s\))?",
        r"beschreibung|technisches gebiet|stand der technik|(?:gebiet|hintergrund) der erfindung",
        r"domaine (?:technique|de l['’]invention)|[ée]tat de la technique|art ant[ée]rieur",
        r"说明书|技术领域|明細書|技術分野|発明の詳細な説明",
    ),
    # What follows these is not the patent's.
    "end": (
        r"(?:international|european) search report|references cited in the description"
        r"|similar documents|legal events|certificate of correction"
        r"|(?:(?:non-)?patent citations|cited by|families citing this family) \(\d+\)",
        r"in der beschreibung aufgef[üu]hrte dokumente|(?:\w+ )?recherchenbericht",
        r"r[ée]f[ée]rences cit[ée]es dans la description|rapport de recherche(?: \w+)?",
    ),
    # These end a title, an abstract or the claims; a description may hold them.
    "aside": (
        r"sequence listing|drawings?|(?:representative|selected) (?:drawing|figure)s?"
        r"|references cited|remarks|related u\.s\. patent documents|parent case text"
        r"|\* \* \* \* \*|選択図|図面",
    ),
}
"""Each kind's: in English, German and French, and in Chinese or Japanese."""
_HEADING = re.compile(
    r"^[ \t#*_\ufeff]{0,12}(?:(?:\[(?:document name|name of document)\]|【書類名】)\s{0,3})?"
    r"(?P<bracket>[\[【])?(?:\(\d\d\)[ \t]{0,4}|(?:\d|[IVX]{1,3})\.[ \t])?(?:"
    + "|".join(
        f"(?P<{kind}_{number}>{pattern})"
        for kind, patterns in _HEADINGS.items()
        for number, pattern in enumerate(patterns)
    )
    + r")(?(bracket)[\]】][ \t:*]*|[ \t*_]{0,12}(?:[:：][ \t*_]*|\r?$))",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL = (
    r"inventors?(?:\(s\))?|applicants?(?:\(s\))?|(?:current |original )?assignees?|family id|filed"
    r"|appl(?:ication|\.) n\w+\.?|kind code|(?:publication|filing|priority) date|date of patent"
    r"|(?:attorney )?docket(?: n\w+\.?)?|patent(?: application publication| n\w+\.?)|int\. cl\.?"
    r"|u\.s\. cl\.?|(?:current )?[ci]pc|classifications|publication (?:classification|n\w+\.?)"
    r"|(?:images|landscapes)(?: \(\d+\))?|united states(?: patent(?: application)?)?"
    r"|international (?:application n\w+\.?|filing date)|current [\w. ]{3,14} class"
    r"|agents?|priority data"
)
# Capitals tell these from a wrapped line that starts "(12) is" or "images 10".
FURNITURE = re.compile(
    rf"^[ \t#*]{{0,12}}(?:(?:{_LABEL})[ \t*]*(?::[ \t*\r]*\n\s*.*|:.*)"
    rf"|(?=(?-i:[A-Z]))(?:{_LABEL})(?:[ \t.]+(?-i:[A-Z]{{0,3}}[ /]?\d[^a-z\n]*)|[ \t*\r]*)$"
    r"|(?-i:\(\d\d\) [A-Z].*|[A-Z]{2} ?-?(?:RE|PP|D)?[\d ,/-]{6,20}[A-Z]?\d?[ \t*]*\r?$))",
    re.IGNORECASE | re.MULTILINE,
)
"""Names, numbers and dates under their labels."""


class Heading(NamedTuple):
    start: int
    end: int
    kind: str
    language: int = 0
    """Its place in `_HEADINGS`, so 0 for English."""


def headings_in(text: str) -> Iterator[Heading]:
    for found in _HEADING.finditer(text):
        kind, language = str(found.lastgroup).split("_")
        yield Heading(*found.span(), kind, int(language))
