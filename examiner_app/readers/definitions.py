"""The official CPC definitions: one XML file per subclass, zipped."""

import re
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.symbol import parse_symbol
from examiner_app.readers.archive import read_members

_SUBCLASS_FILE = re.compile(r"cpc-definition-\w+\.xml", re.IGNORECASE)
_PROSE = ".//paragraph-text[not(@type='preamble')][not(ancestor::paragraph-text)]"
_PARTS = ("definition-statement", ".//limiting-references", "special-rules", "glossary-of-terms")
_JOINTS = {"limiting-references": " ", "glossary-of-terms": ": "}


@dataclass(frozen=True)
class Definition:
    covers: str
    """The definition statement, one paragraph a line."""
    excludes: str
    """The limiting references, one a line."""
    special_rules: str = ""
    glossary: str = ""


def read_definitions(path: Path, progress: Progress = silent) -> dict[str, Definition]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    definitions = {}
    for name, content in read_members(path, _SUBCLASS_FILE, "CPC definitions", progress):
        try:
            for item in etree.fromstring(content, parser).iter("definition-item"):
                parts = [
                    "\n".join(line for part in item.iterfind(path) for line in _lines(part))
                    for path in _PARTS
                ]
                if any(parts):
                    symbol = parse_symbol(item.findtext("classification-symbol", ""))
                    definitions[symbol] = Definition(*parts)
        except (etree.XMLSyntaxError, InputError) as error:
            raise InputError(f"{path.name}, {name[0]}: {error}") from error
    return definitions


def _lines(part: etree._Element) -> list[str]:
    """A table's row is one line, where it is a reference or a term with its meaning."""
    if part.tag not in _JOINTS:
        return _paragraphs(part)
    rows = [_paragraphs(row) for row in part.iter("table-row")]
    lines = [f"{row[0]}{_JOINTS[part.tag]}{' '.join(row[1:])}".rstrip(": ") for row in rows if row]
    return lines or _paragraphs(part)


def _paragraphs(element: etree._Element) -> list[str]:
    texts = (" ".join("".join(found.itertext()).split()) for found in element.xpath(_PROSE))
    return [text for text in texts if text]
