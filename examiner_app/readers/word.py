"""A Word or RTF document as it stands: changes accepted, and no struck or hidden text."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from examiner_app.domain.errors import InputError

BODY = "word/document.xml"
MAX_PART_BYTES = 100 << 20
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}txbxContent", "{*}pPrChange")
_UNSEEN = ("}strike", "}dstrike", "}vanish")
_RTF_NOT_SHOWN = re.compile(
    r"(?<!\\)\\(striked?|v|deleted)1?(?![a-z\d]) ?"
    r"(?:(?!\\\1[0]|\\plain|\\par\b)(?:\\[{}\\]|[^{}]))*+"
)
_RTF_NUMBER = re.compile(r"\\(?:listtext|pntext)\b ?")


def word_text(archive: zipfile.ZipFile, name: str) -> str:
    def part(path: str) -> etree._Element:
        if path not in archive.namelist():
            return etree.Element("absent")
        if archive.getinfo(path).file_size > MAX_PART_BYTES:
            raise InputError(f"{name} has more text than the limit of 100 MiB unzipped.")
        try:
            return etree.fromstring(
                archive.read(path), etree.XMLParser(resolve_entities=False, no_network=True)
            )
        except etree.XMLSyntaxError as error:
            raise InputError(f"{name} is a damaged Word document.") from error

    body, styles = part(BODY), part("word/styles.xml")
    _drop_struck_and_hidden(body, styles)
    return "\n\n".join(_paragraphs(body, _Numbering(part("word/numbering.xml"), styles)))


def rtf_text(rtf: str, name: str) -> str:
    from striprtf.striprtf import rtf_to_text

    if not rtf.rstrip(" \r\n\0").endswith("}"):
        raise InputError(f"{name} is cut off, or longer than the limit for RTF.")
    # The library would keep struck text, and drop the automatic numbers.
    rtf = _RTF_NUMBER.sub("", _RTF_NOT_SHOWN.sub(r"\\strike0 ", rtf))
    try:
        return "\n\n".join(
            filter(None, map(str.strip, rtf_to_text(rtf, errors="replace").split("\n")))
        )
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{name} is damaged RTF.") from error


def _drop_struck_and_hidden(body: etree._Element, styles: etree._Element) -> None:
    def switches(holder: etree._Element | None) -> dict[str, bool]:
        found = () if holder is None else holder.iterfind("{*}rPr/*")
        return {
            e.tag: _value(e) not in ("0", "false", "off") for e in found if e.tag.endswith(_UNSEEN)
        }

    styled = {
        _value(style, name="styleId"): switches(style) for style in styles.iterfind("{*}style")
    }
    for paragraph in list(body.iter("{*}p")):
        inherited, runs = styled.get(_value(paragraph, "pPr/pStyle"), {}), paragraph.iter("{*}r")
        for run in list(runs):
            if any(
                (inherited | styled.get(_value(run, "rPr/rStyle"), {}) | switches(run)).values()
            ):
                run.clear()


def _paragraphs(body: etree._Element, numbering: _Numbering) -> Iterator[str]:
    marks = "{*}pPr/{*}rPr/{*}"
    joining = {
        p
        for p in body.iter("{*}p")
        if any(p.find(marks + kind) is not None for kind in ("del", "moveFrom"))
    }
    for row in body.findall(".//{*}trPr/{*}del/../.."):
        row.clear()
    etree.strip_elements(body, *_NOT_SHOWN)
    text = ""
    for paragraph in body.iter("{*}p"):
        for piece in paragraph.iterfind(".//{*}r/*"):
            kind = etree.QName(piece).localname
            text += piece.text or "" if kind == "t" else _CHARACTERS.get(kind, "")
        # A paragraph whose end was deleted runs on into the next, and has no number.
        if paragraph not in joining:
            label = numbering.advance(paragraph)
            yield from [f"{label} {text.strip()}".strip()] if text.strip() else []
            text = ""
    yield text


def _value(element: etree._Element | None, path: str = ".", name: str = "val") -> str:
    found = (
        None
        if element is None
        else element.find("/".join(s if s == "." else f"{{*}}{s}" for s in path.split("/")))
    )
    attributes = {} if found is None else found.attrib
    return next((str(v) for key, v in attributes.items() if key.endswith(f"}}{name}")), "")


class _Numbering:
    """Word's automatic numbers, which are not in the text. python-docx does not compute them."""

    def __init__(self, definitions: etree._Element, styles: etree._Element) -> None:
        self._styles = {_value(s, name="styleId"): s for s in styles.iterfind("{*}style")}
        self._lists = {_value(n, name="numId"): n for n in definitions.iterfind("{*}num")}
        self._levels = {
            (_value(kind, name="abstractNumId"), _value(level, name="ilvl")): level
            for kind in definitions.iterfind("{*}abstractNum")
            for level in kind.iterfind("{*}lvl")
        }
        self._counts: dict[str, dict[str, int]] = defaultdict(dict)
        self._begun: set[tuple[str, str]] = set()

    def advance(self, paragraph: etree._Element) -> str:
        """The paragraph's number as printed, or nothing."""
        number, depth = self._setting(paragraph, "numId"), self._setting(paragraph, "ilvl") or "0"
        if (instance := self._lists.get(number)) is None:
            return ""
        kind = _value(instance, "abstractNumId")
        level, counts = self._levels.get((kind, depth)), self._counts[kind]
        overrides = (
            o for o in instance.iterfind("{*}lvlOverride") if _value(o, name="ilvl") == depth
        )
        restart = (
            "" if (number, depth) in self._begun else _value(next(overrides, None), "startOverride")
        )
        start = restart or ("" if depth in counts else _value(level, "start") or "1")
        counts[depth] = int(start) if start.isdecimal() else counts.get(depth, 0) + 1
        self._begun.add((number, depth))
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]
        form = _value(level, "numFmt")
        # Letters and Roman numerals mark steps, and say nothing that the model needs.
        label = _value(level, "lvlText") if form.startswith("decimal") else ""
        for other, count in counts.items():
            digits = f"{count:02}" if form == "decimalZero" else str(count)
            label = label.replace(f"%{int(other) + 1}", digits) if other.isdecimal() else label
        return label

    def _setting(self, paragraph: etree._Element, name: str) -> str:
        """From the paragraph, else from its style or one that this is based on."""
        holder, style = paragraph, _value(paragraph, "pPr/pStyle")
        for _ in range(20):
            if (value := _value(holder, f"pPr/numPr/{name}")) or style not in self._styles:
                return value
            holder = self._styles[style]
            style = _value(holder, "basedOn")
        return ""
