"""A page saved from Google Patents."""

from copy import deepcopy
from typing import Any

from lxml import etree, html

from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.printed import Mark, find_symbols, printed, printed_ipc
from examiner_app.readers.languages import in_languages
from examiner_app.readers.xml.prose import claims_of, line_of, lines_of

_READERS = {
    "abstract": lambda part: "\n".join(lines_of(part)),
    "claims": lambda part: claims_of(part.xpath(".//claim|.//div[@class='claim'][@num]") or [part]),
    "description": lambda part: "\n\n".join(lines_of(part)),
}


def read_google_patents(text: str, name: str) -> Patent:
    page = html.document_fromstring(
        text.encode(), html.HTMLParser(encoding="utf-8", no_network=True)
    )
    if not (number := parse_id(page.xpath("string(//*[@itemprop='publicationNumber'])"))):
        raise InputError(f"{name} is a web page, but not of a patent on Google Patents.")
    if "</html>" not in text[-5000:].lower():
        raise InputError(f"{name} is cut off. Save the page again.")
    parts: dict[str, dict[str, Any]] = {part: {} for part in _READERS}
    for part, read in _READERS.items():
        for content in page.xpath(f"//section[@itemprop='{part}']//*[@itemprop='content']")[:1]:
            parts[part] = {
                code: found for code, version in _versions(content) if (found := read(version))
            }
    title = page.xpath("normalize-space(//span[@itemprop='title'])")
    translated = any(len(versions) > 1 for versions in parts.values())
    language = next((code for versions in parts.values() for code in versions), "")
    is_cpc = "(meta[@itemprop='IsCPC'] or @itemprop='cpcs')"
    date = page.xpath("substring(//*[@itemprop='publicationDate']/@datetime, 1, 4)")
    return Patent(
        number,
        year=int(date) if date.isdecimal() else None,
        **in_languages(language, title={"en" if translated else "": title}, **parts),
        **printed(_marks(page, is_cpc)),
        **printed_ipc(_marks(page, f"not{is_cpc}")),
    )


def _marks(page: etree._Element, condition: str) -> list[Mark]:
    return [
        Mark(symbol, _flag(entry, "FirstCode"), not _flag(entry, "Additional"))
        for entry in page.xpath(f"//li[meta[@itemprop='Leaf']][{condition}]")
        for symbol in find_symbols(line_of(entry.find("*[@itemprop='Code']")))
    ]


def _flag(entry: etree._Element, name: str) -> bool:
    return entry.find(f"meta[@itemprop='{name}']") is not None


def _versions(content: etree._Element) -> list[tuple[str, etree._Element]]:
    """A translated page has each original sentence hidden before its translation."""
    language = content.xpath("string(.//@lang)").lower()
    if not content.find_class("google-src-text"):
        return [(language, content)]
    original = deepcopy(content)
    for sentence in original.find_class("google-src-text"):
        sentence.tail, holder = "", sentence.getparent()
        holder[:] = [sentence]
    for sentence in content.find_class("google-src-text"):
        sentence.drop_tree()
    stated = content.xpath("string(../..//*[@itemprop='translatedLanguage'])")
    return [(language if language != "en" else stated.lower(), original), ("en", content)]
