"""A saved web page: Google Patents as it is served, or any other with a patent's headings."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from lxml import etree, html

from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.printed import Mark, find_symbols, printed, printed_ipc
from examiner_app.readers.front_page import number_in
from examiner_app.readers.headings import headings_in
from examiner_app.readers.languages import in_languages
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.xml.markup import CONTROLS
from examiner_app.readers.xml.prose import claims_of, line_of, lines_of

_READERS = {
    "abstract": lambda part: "\n".join(lines_of(part)),
    "claims": lambda part: claims_of(part.xpath(".//claim|.//div[@class='claim'][@num]") or [part]),
    "description": lambda part: "\n\n".join(lines_of(part)),
}


_BLOCKS = (
    *("p", "div", "br", "hr", "li", "tr", "dt", "center", "section", "pre", "blockquote", "claim"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "heading", "caption", "table", "ul", "ol", "dl"),
)
_UNSEEN = etree.XPath(
    "//script|//style|//nav|//footer|//form[not(.//p)]|//select|//button|//template|//noscript"
    "|//s|//del|//strike|//*[@hidden]|//*[contains(@class, 'google-src-text')]"
    "|//*[contains(translate(@style, ' ', ''), 'display:none') or contains(@style, 'line-through')]"
)
_NUMBERS = "//*[@id='pubnum']/text()|//link[@rel='canonical']/@href|//title/text()"
_TITLE = "normalize-space(//meta[@name='DC.title' or @name='citation_title']/@content)"


def parse_page(text: str, name: str) -> etree._Element:
    if "<html" in text[:5000].lower() and "</html>" not in text[-20_000:].lower():
        raise InputError(f"{name} is cut off. Save the page again.")
    try:
        parser = html.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
        return html.document_fromstring(CONTROLS.sub(" ", text).encode(), parser)
    except etree.LxmlError as error:
        raise InputError(f"{name} is an empty web page.") from error


def largest_table(page: etree._Element) -> list[list[str]]:
    """Some search sites save a result list as HTML, and call it a workbook."""
    tables = (table.xpath("tr|*/tr") for table in page.iter("table"))
    rows: list[etree._Element] = max(tables, key=len, default=[])
    return [[line_of(cell) for cell in row.xpath("td|th")] for row in rows]


def read_page(page: etree._Element, name: str) -> Patent:
    if number := parse_id(page.xpath("string(//*[@itemprop='publicationNumber'])")):
        return _served_by_google(page, number)
    number = number_in("\n".join(page.xpath(_NUMBERS)).replace("/patent/", " "))
    title, text = page.xpath(_TITLE), _visible_text(page)
    if not {"abstract", "claims"} & {heading.kind for heading in headings_in(text)}:
        raise InputError(
            f"{name} is a web page, but not of a patent: it has no abstract or claims."
        )
    patent = read_text(text)
    # Menus and tables stand between a page's parts, so the page itself is not shown.
    return replace(patent, id=number or patent.id, title=title or patent.title, source="")


def _visible_text(page: etree._Element) -> str:
    for element in [*_UNSEEN(page), *page.iter("head")]:
        if element.getparent() is not None:
            element.drop_tree()
    for listing in page.xpath("//ol[not(ancestor::ol)]"):
        start = listing.get("start", "")
        for number, item in enumerate(
            listing.findall("li"), int(start[:4]) if start.isdecimal() else 1
        ):
            if not item.text_content().lstrip()[:1].isdecimal():
                item.text = f"{number}. {item.text or ''}"
    for cell in page.iter("td", "th", "dd"):
        cell.tail = f" {cell.tail or ''}"
    return "\n\n".join(lines_of(page, _BLOCKS))


def _served_by_google(page: etree._Element, number: str) -> Patent:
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
