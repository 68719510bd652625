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


@dataclass(frozen=True)
class Definition:
    covers: str
    """The definition statement, one paragraph a line."""
    excludes: str
    """The limiting references, one a line."""


def read_definitions(path: Path, progress: Progress = silent) -> dict[str, Definition]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    definitions = {}
    for name, content in read_members(path, _SUBCLASS_FILE, "CPC definitions", progress):
        try:
            for item in etree.fromstring(content, parser).iter("definition-item"):
                statements = item.iterfind("definition-statement")
                covers = [line for part in statements for line in _paragraphs(part)]
                rows = item.iterfind(".//limiting-references//table-row")
                excludes = [" ".join(_paragraphs(row)) for row in rows]
                if covers or excludes:
                    symbol = parse_symbol(item.findtext("classification-symbol", ""))
                    definitions[symbol] = Definition("\n".join(covers), "\n".join(excludes))
        except (etree.XMLSyntaxError, InputError) as error:
            raise InputError(f"{path.name}, {name[0]}: {error}") from error
    return definitions


def _paragraphs(element: etree._Element) -> list[str]:
    texts = (" ".join("".join(found.itertext()).split()) for found in element.xpath(_PROSE))
    return [text for text in texts if text]
