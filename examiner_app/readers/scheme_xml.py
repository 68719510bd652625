"""The official scheme XML: one file per section and subclass, zipped."""

import re
from pathlib import Path

from lxml import etree

from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import LINE_BREAK, Annotation, SchemeXml, Status
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.symbol import parse_symbol
from examiner_app.readers.archive import read_members

_FILE = re.compile(r"cpc-scheme-\w+\.xml", re.IGNORECASE)
_DATE = re.compile(r"(\d{4})-(\d\d)")
_MARKS = {
    ("status", "frozen"): Status.FROZEN.value,
    ("not-allocatable", "true"): Status.NOT_ALLOCATABLE.value,
    ("additional-only", "true"): Status.ADDITIONAL_ONLY.value,
    ("c-set-base-allowed", "true"): Status.C_SET_BASE.value,
    ("c-set-subsequent-allowed", "true"): Status.C_SET_MEMBER.value,
}
_WORDING = etree.XPath("class-title//text[not(ancestor::reference)]//text()", smart_strings=False)


def read_scheme_xml(path: Path, progress: Progress = silent) -> SchemeXml:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    places, releases = dict[str, Annotation](), set[str]()
    for name, content in read_members(path, _FILE, "CPC scheme XML", progress):
        try:
            root = etree.fromstring(content, parser)
            if date := _DATE.match(root.get("publication-date", "")):
                releases.add(f"{date[1]}.{date[2]}")
            for item in root.iter("classification-item"):
                symbol = parse_symbol(item.findtext("classification-symbol", ""))
                places[symbol] = _annotation(item, places.get(symbol))
        except (etree.XMLSyntaxError, InputError) as error:
            raise InputError(f"{path.name}, {name[0]}: {error}") from error
    if not (places and releases):
        raise InputError(f"{path.name} has no places, or does not say of which release they are.")
    return SchemeXml(max(releases), places)


def _annotation(item: etree._Element, heading: Annotation | None) -> Annotation:
    """A guidance heading has the symbol of the first place beneath it, which takes its notes."""
    texts = {"note": heading.notes, "warning": heading.warnings} if heading else {}
    for paragraph in item.iterfind("notes-and-warnings/note/note-paragraph"):
        kind, text = paragraph.getparent().get("type"), _text_of(paragraph)
        if text not in (earlier := texts.get(kind, "")):
            texts[kind] = f"{earlier}\n{text}".lstrip()
    status = Status.IN_XML.value + sum(_MARKS.get(pair, 0) for pair in item.items())
    said = item.get("ipc-concordant", ""), texts.get("note", ""), texts.get("warning", "")
    return Annotation(" ".join(_WORDING(item)), status, *said)


def _text_of(paragraph: etree._Element) -> str:
    for part in paragraph.iterdescendants("note-paragraph", "br", "row", "entry"):
        opening = {"note-paragraph": f"{LINE_BREAK}– ", "entry": " "}.get(part.tag, LINE_BREAK)
        part.text = opening + (part.text or "")
    lines = (" ".join(line.split()) for line in "".join(paragraph.itertext()).split(LINE_BREAK))
    return LINE_BREAK.join(filter(None, lines))
