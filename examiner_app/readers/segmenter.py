"""Find title, abstract, claims and description in running text, whatever format it came from."""

import re
from dataclasses import replace
from itertools import pairwise

from examiner_app.domain.claims import split_claims, starts_a_listing, unheaded_listing
from examiner_app.domain.patent import Patent, check_length
from examiner_app.readers.checks import checked, stated_claims
from examiner_app.readers.front_page import number_in, symbols_in
from examiner_app.readers.headings import FURNITURE, Heading, headings_in
from examiner_app.readers.titles import title_in
from examiner_app.readers.typography import mend_text

MAX_ABSTRACT = 2600
MAX_FRONT = 20_000

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_PARAGRAPH_NUMBER = re.compile(r"\A[\[【(]\d{4,5}[\]】)]\s*")
_LANGUAGE_MARK = re.compile(r"^[ \t]*[(\[](EN|DE|FR|ES|PT|RU|ZH|JA|KO|AR)[)\]]\s*", re.MULTILINE)
_SHORTEST_SECTION = 12
"""Tabs and tables of contents repeat the headings with nothing under them."""
_SHORTEST_PROSE = 150
_STRAY_PROSE = 600


def read_text(text: str, name: str = "", stated: int | None = None) -> Patent:
    """Undo what printing and copying did to the text, and segment it."""
    check_length(len(text))
    patent = segment(mend_text(text), name, stated)
    if "\n" not in patent.title:
        return patent
    title = " ".join(patent.title.split())
    return replace(patent, title=title, source=patent.source.replace(patent.title, title, 1))


def segment(text: str, name: str = "", stated: int | None = None) -> Patent:
    """Each part is a verbatim stretch of the text, so that offsets point into the original.
    `stated` is the number of claims, where a front page gave it."""
    check_length(len(text))
    text = text.replace("\u00a0", " ")
    front, parts = _cut_at_headings(text)
    abstract, after_abstract = _before_furniture(parts.get("abstract", ""))
    title, body = _title_and_body(front, parts)
    description = parts.get("description", "")
    if not abstract:
        abstract, body = (body, "") if description else _first_paragraph(body)
    elif not (description or body):
        abstract, body = _first_paragraph(abstract)
    if not description and len(after_abstract) > len(body) + _STRAY_PROSE:
        body = _main_stretch(after_abstract)
    bibliography = f"{front[:MAX_FRONT]}\n{after_abstract[:MAX_FRONT]}"
    stated = stated or stated_claims(text[:MAX_FRONT], text)
    patent = Patent(
        id=number_in("\n".join(FURNITURE.findall(front[:MAX_FRONT]))) or name,
        title=title,
        abstract=_one_version(abstract),
        claims=split_claims(parts.get("claims", ""), stated),
        description=description or body,
        source=text,
        **symbols_in(f"{bibliography}\n{parts.get('aside', '')[:MAX_FRONT]}\n{text[-2000:]}"),
    )
    unread = "The text above the first heading was not read. Correct the sections to use it."
    return checked(patent, stated, *[unread] * bool(description and len(body) > _STRAY_PROSE))


def _cut_at_headings(text: str) -> tuple[str, dict[str, str]]:
    """The text before any heading, and each part's. Of a part that is there in several
    languages, the English version is taken, else the first."""
    headings, parts = _section_headings(text), dict[str, str]()
    starts = [heading.start for heading in headings] + [len(text)]
    for heading, end in zip(headings, starts[1:], strict=True):
        if heading.kind not in parts or (heading.language == 0 and heading.kind != "aside"):
            parts[heading.kind] = text[heading.end : end].strip()
    return text[: starts[0]].strip(), parts


def _section_headings(text: str) -> list[Heading]:
    """Those that start a section, in order. Any other line that equals a heading is text."""
    found = list(headings_in(text))
    listing = {h for h in found if h.kind == "claims" and starts_a_listing(text, h.end)}
    if not listing and (start := unheaded_listing(text)) is not None:
        near = (h for h in found if h.kind == "claims" and 0 <= start - h.end < _SHORTEST_PROSE)
        listing = {next(near, Heading(start, start, "claims"))}
        found = sorted({*found, *listing})
    chosen: list[Heading] = []
    seen: set[tuple[str, int]] = set()
    for heading, following in pairwise([*found, Heading(len(text), len(text), "")]):
        kind, last = heading.kind, chosen[-1].kind if chosen else ""
        version = kind, heading.language * (kind in ("title", "abstract", "claims"))
        size = len(text[heading.end : following.start].strip())
        if kind == "aside":
            starts = last in ("title", "abstract", "claims")
        elif version in seen:
            starts = False
        elif kind == "end":
            starts = len(chosen) >= 2 or last == "claims"
        elif kind == "claims" and listing:
            starts = heading in listing
        else:
            leads_on = following[2:] == heading[2:]
            starts = leads_on or size >= (1 if kind == "title" else _SHORTEST_SECTION)
        if starts:
            chosen.append(heading)
            seen.add(version)
    return chosen


def _title_and_body(front: str, parts: dict[str, str]) -> tuple[str, str]:
    """From the text under a title heading, else from that above all headings."""
    if titled := parts.get("title"):
        title, below = title_in(_one_version(titled), "", certain=True)
        return title, max(_main_stretch(below), _main_stretch(front), key=len)
    title, below = title_in(front, " ".join(part[:MAX_FRONT] for part in parts.values()))
    return title, _main_stretch(below)


def _one_version(text: str) -> str:
    """Without a paragraph number. PATENTSCOPE prints every language, each after its mark."""
    opening, *marked = _LANGUAGE_MARK.split(_PARAGRAPH_NUMBER.sub("", text))
    versions = dict(zip(marked[::2], marked[1::2], strict=True))
    readable = (versions[code] for code in ("EN", "DE", "FR", *versions) if code in versions)
    return (opening.strip() or next(readable, "")).strip()


def _before_furniture(text: str) -> tuple[str, str]:
    """Search sites list names and symbols right after the abstract."""
    found = FURNITURE.search(text, 1)
    return (text[: found.start()].strip(), text[found.start() :]) if found else (text, "")


def _main_stretch(text: str) -> str:
    """From the first prose to the last, without the names and numbers around it."""
    stretches = FURNITURE.split(text)
    prose = [s for s in stretches if len(s) > _SHORTEST_PROSE] or [max(stretches, key=len)]
    return text[text.index(prose[0]) : text.rindex(prose[-1]) + len(prose[-1])].strip()


def _first_paragraph(text: str) -> tuple[str, str]:
    """All of a text that is short enough for an abstract; else its opening, and the rest."""
    if len(text) <= MAX_ABSTRACT:
        return text, ""
    gap = _BLANK_LINE.search(text, 200, MAX_ABSTRACT)
    cut = gap.start() if gap else max(text.rfind(". ", 0, MAX_ABSTRACT // 2) + 1, 0)
    return text[:cut].strip(), text[cut:].strip()
