"""Where each family of formats keeps a patent's parts."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lxml import etree

from examiner_app.domain.errors import DocumentError, InputError
from examiner_app.domain.numbers import publication_id
from examiner_app.domain.patent import Patent
from examiner_app.readers.checks import checked
from examiner_app.readers.languages import in_languages
from examiner_app.readers.xml.markup import cut_documents, parse
from examiner_app.readers.xml.prose import claims_of, description_of, line_of, lines_of
from examiner_app.readers.xml.symbols import ipc_in, symbols_in


@dataclass(frozen=True)
class Layout:
    """XPaths from the root. None reaches into citations or the field of search."""

    country: str
    number: str
    kind: str
    date: str
    title: str
    abstract: str
    claims: str
    claim: str
    description: str
    symbols: str = "*[false()]"
    language: str = "@lang"
    """For formats that say none, an XPath string."""
    ipc: str = "SDOBI/B500/B510"
    claim_count: str = "SDOBI/B500/B570/B577"


_FRONT = (
    "(bibliographic-data|us-bibliographic-data-grant|us-bibliographic-data-application"
    "|cn-bibliographic-data)"
)
_ID = f"{_FRONT}/publication-reference/document-id"
ST36 = Layout(
    f"@country|{_ID}/country",
    f"@doc-number|@docnumber|{_ID}/doc-number",
    f"@kind|@kind-of-st16|{_ID}/kind",
    f"@date-publ|@date-published|@date|{_ID}/date",
    f"{_FRONT}/invention-title|{_FRONT}/technical-data/invention-title|SDOBI/B500/B540/B542",
    "abstract",
    "claims",
    ".//claim",
    "description",
    f"({_FRONT}|{_FRONT}/technical-data|SDOBI/B500/B520EP)"
    "/*[self::classifications-cpc or self::patent-classifications]",
    f"@lang|{_ID}/@lang",
    f"({_FRONT}|{_FRONT}/technical-data)/*[self::classifications-ipcr or self::classification-ipc]"
    "|SDOBI/B500/B510EP|SDOBI/B500/B510",
    f"{_FRONT}/number-of-claims",
)
_NATIONAL_ID = (
    f"({_FRONT}/publication-reference|{_FRONT}/cn-publication-reference"
    f"|{_FRONT}/publication-references/publication-reference)/document-id"
)
NATIONAL = replace(
    ST36,
    country=f"@country|{_NATIONAL_ID}/country",
    number=f"{_NATIONAL_ID}/doc-number",
    kind=f"@kind-of-st16|{_NATIONAL_ID}/kind",
    date=f"{_NATIONAL_ID}/date",
    title=f"{_FRONT}/invention-title|description/invention-title",
    abstract=f"abstract|application-body/abstract|{_FRONT}//abstract",
    claims="claims|application-body/claims",
    description="description|application-body/description",
    language=f"@lang|{_FRONT}/invention-title/@lang",
)
"""ST.36 as the CNIPA, the JPO and the DPMA vary it, and as applications are filed."""
_CN_ID = "BibliographicData/PublicationReference/DocumentID"
CNIPA = Layout(
    *(f"{_CN_ID}/WIPOST3Code", f"{_CN_ID}/DocNumber", f"{_CN_ID}/Kind", f"{_CN_ID}/Date"),
    *("BibliographicData/InventionTitle", "Abstract", "Claims", ".//Claim", "Description"),
    ipc="BibliographicData/ClassificationIPCRDetails",
)
ST32 = Layout(
    *("SDOBI/B100/B190", "SDOBI/B100/B110", "SDOBI/B100/B130", "SDOBI/B100/B140"),
    *("SDOBI//B540", "SDOAB", "SDOCL", ".//CLM", "SDODE"),
    language="'en'",
)
_PAP_ID = "subdoc-bibliographic-information/document-id"
PAP = Layout(
    *("'US'", f"{_PAP_ID}/doc-number", f"{_PAP_ID}/kind-code", f"{_PAP_ID}/document-date"),
    "subdoc-bibliographic-information/technical-information/title-of-invention",
    *("subdoc-abstract", "subdoc-claims", ".//claim", "subdoc-description"),
    language="'en'",
    ipc="subdoc-bibliographic-information/technical-information/classification-ipc",
)
_ST96_ID = "BibliographicData/PatentPublicationIdentification"
ST96 = Layout(
    *(f"{_ST96_ID}/IPOfficeCode", f"{_ST96_ID}/PublicationNumber"),
    *(f"{_ST96_ID}/PatentDocumentKindCode", f"{_ST96_ID}/PublicationDate"),
    *("BibliographicData//InventionTitle", "Abstract", "Claims", ".//Claim", "Description"),
    "BibliographicData/PatentClassificationBag/CPCClassificationBag",
    "@languageCode",
    "BibliographicData/PatentClassificationBag/IPCRClassificationBag",
)
LAYOUTS = {
    **dict.fromkeys(("us-patent-grant", "us-patent-application", "ep-patent-document"), ST36),
    **dict.fromkeys(("patent-document", "wo-patent-document", "wo-published-application"), ST36),
    **dict.fromkeys(("wo-ocr-published-application",), ST36),
    **dict.fromkeys(("cn-patent-document", "jp-official-gazette", "application-body"), NATIONAL),
    **dict.fromkeys(("dpma-patent-document", "de-patent-document"), NATIONAL),
    "PatentDocumentAndRelated": CNIPA,
    **dict.fromkeys(("exchange-document", "fulltext-document"), ST36),
    "PATDOC": ST32,
    "patent-application-publication": PAP,
    "PatentPublication": ST96,
}
_KIND = re.compile(r"[A-Za-z]\d?")
_YEAR = re.compile(r"\d{4}")
_HEADINGS = re.compile(r"abstract(?: of the disclosure)?:?", re.IGNORECASE)


def read_office_xml(chunks: Iterable[str], name: str) -> Iterator[Patent | DocumentError]:
    count = 0
    for count, document in enumerate(cut_documents(chunks, LAYOUTS, name), 1):
        try:
            if isinstance(document, DocumentError):
                raise document
            yield patent_in(parse(document))
        except InputError as error:
            yield DocumentError(f"{name}, document {count}: {error}")
    if not count:
        raise InputError(f"{name} is XML, but not of patents in a known format.")


@cache
def _xpath(path: str) -> etree.XPath:
    return etree.XPath(path)


def patent_in(root: etree._Element) -> Patent:
    layout = LAYOUTS[root.tag]

    def value(path: str) -> str:
        return str(_xpath(f"normalize-space({path})")(root))

    def versions(path: str, read: Callable[[etree._Element], Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for element in _xpath(path)(root):
            if (language := _language(element)) not in found and (text := read(element)):
                found[language] = text
        return found

    year = _YEAR.match(value(layout.date))
    parts = in_languages(
        value(layout.language).lower(),
        title=versions(layout.title, line_of),
        abstract=versions(layout.abstract, _abstract),
        claims=versions(
            layout.claims, lambda claims: claims_of(_xpath(layout.claim)(claims) or [claims])
        ),
        description=versions(layout.description, description_of),
    )
    kind, count = _KIND.search(value(layout.kind)), value(layout.claim_count)
    patent = Patent(
        publication_id(value(layout.country), value(layout.number), kind[0] if kind else ""),
        year=int(year[0]) if year else None,
        **parts,
        **symbols_in(_xpath(layout.symbols)(root)),
        **ipc_in(_xpath(layout.ipc)(root)),
    )
    is_short = count.isdecimal() and 0 < len(patent.claims) < int(count[:6])
    return checked(patent, int(count[:6])) if is_short else patent


def _abstract(element: etree._Element) -> str:
    return "\n".join(line for line in lines_of(element) if not _HEADINGS.fullmatch(line))


def _language(element: etree._Element) -> str:
    if element.tag == "B542":  # an EP title, whose language stands before it
        return line_of(element.getprevious()).lower()
    return str(element.get("lang") or element.get("languageCode") or "").lower()
