"""Cut documents out of a stream of XML, and parse each as offices really write it."""

import re
from collections.abc import Collection, Iterable, Iterator
from html import escape
from html.entities import html5

from lxml import etree

from examiner_app.domain.errors import DocumentError, InputError

MAX_DOCUMENT = 30_000_000
_LONGEST_TAG = 100

_ENTITY = re.compile(r"&(?!#\d+;|#x[0-9a-fA-F]+;|(?:amp|lt|gt|quot|apos);)(?:([\w.]{1,30});)?")
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh".split()  # noqa: SIM905
_ENTITIES = html5 | {
    f"{spell(name)}gr;": spell(chr(code))
    for code, name in enumerate(_GREEK, ord("α"))
    for spell in (str.lower, str.upper)
}
_PREFIXES = re.compile(
    r"""(?<=[</])[\w-]{1,30}:(?=[\w-]+[\s/>])|\sxmlns(?::[\w-]+)?=(?:"[^"]*"|'[^']*')"""
)
_ATTRIBUTE_PREFIX = re.compile(r"""(?<=\s)[\w-]{1,30}:(?=[\w-]{1,60}=["'])""")
_BRACKET = re.compile(
    r"""<(?:(/?)([A-Za-z][\w.-]*)((?:\s+[\w.:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*)\s*(/?)>|(?![!?]))"""
)
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def cut_documents(
    chunks: Iterable[str], roots: Collection[str], name: str
) -> Iterator[str | DocumentError]:
    """Each root element's text. What stands between, such as a DTD, is never parsed."""
    opening = re.compile(rf"<((?:[\w-]{{1,30}}:)?(?:{'|'.join(roots)}))[\s>]")
    parts: list[str] = []
    boundary, rest, size = opening, "", 0
    for chunk in chunks:
        text, start, at = rest + chunk, 0, 0
        while found := boundary.search(text, at):
            at = found.end()
            if found[0][1] == "/":
                if size <= MAX_DOCUMENT:
                    yield "".join([*parts, text[start:at]])
                else:
                    yield DocumentError(f"it is over the limit of {MAX_DOCUMENT:,} characters.")
                boundary, parts, size = opening, [], 0
                continue
            if boundary is not opening:
                yield DocumentError("it is cut off.")
            boundary = re.compile(rf"</?({found[1]})[\s>]")
            start = found.start()
            parts = []
            size = 0
        kept = max(len(text) - _LONGEST_TAG, at)
        rest, size = text[kept:], size + kept - start
        if boundary is opening and size > MAX_DOCUMENT:
            raise InputError(f"{name} is XML, but not of patents in a known format.")
        if boundary is not opening and size <= MAX_DOCUMENT:
            parts.append(text[start:kept])
    if boundary is not opening:
        yield DocumentError("it is cut off.")


def parse(document: str) -> etree._Element:
    """Without a DTD no entity can expand or reach outside. Names lose their prefixes."""
    text = _ENTITY.sub(_character, document).replace("</entry>", " </entry>")
    if "xmlns" in text[:2000] or ":" in text[: text.index(">")].split()[0]:
        text = _without_prefixes(text)
    try:
        return _parse(text)
    except etree.XMLSyntaxError:
        try:
            return _parse(_repaired(_without_prefixes(text)))
        except etree.XMLSyntaxError as error:
            deep = "depth" in str(error)
            why = (
                "nested deeper than the limit of 256"
                if deep
                else f"damaged (its line {error.lineno})"
            )
            raise DocumentError(f"its XML is {why}.") from error


def _parse(text: str) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    return etree.fromstring(text.encode(), parser)


def _character(entity: re.Match[str]) -> str:
    return escape(_ENTITIES.get(f"{entity[1]};", " ")) if entity[1] else "&amp;"


def _without_prefixes(text: str) -> str:
    return _ATTRIBUTE_PREFIX.sub("", _PREFIXES.sub("", text))


def _repaired(text: str) -> str:
    """A bare `<` is text, as in a heading `<Overview>`; SGML leaves its empty elements open."""
    closed = set(re.findall(r"</([\w.-]+)", text))

    def repair(found: re.Match[str]) -> str:
        if found[2] in closed or found[4]:
            return found[0]
        is_empty_element = found[2] and (found[3] or text.startswith("<PATDOC"))
        return "" if is_empty_element else escape(found[0])

    return _BRACKET.sub(repair, CONTROLS.sub(" ", text))
