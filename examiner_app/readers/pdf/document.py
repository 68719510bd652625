"""Tell a PDF's front page from its body, and find the patent's parts in both."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from examiner_app.domain.claim_tree import listed
from examiner_app.domain.claims import numbers_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress
from examiner_app.readers.checks import checked, stated_claims
from examiner_app.readers.front_page import number_in, symbols_in
from examiner_app.readers.pdf import front as front_page
from examiner_app.readers.pdf.layout import Piece, mend_words, page_lines
from examiner_app.readers.pdf.ocr import recognise, shows_text
from examiner_app.readers.pdf.pages import text_layer
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.typography import mend_text

_SPACED_PUNCTUATION = re.compile(
    r"(?<=\() | (?=[),.;:])|(?<=\d) (?=/ \d)|(?<=\d /) (?=\d)|(?<=^\d) (?=\d ?\. [A-Z])", re.M
)
_PROSE_WORD = re.compile(r"\b[a-zà-ÿа-я]{2,}|[\u3040-\u9fff\uac00-\ud7af]{3}")
_CHINESE_HEAD = re.compile(r"\ACN[\dA-Z ]+(权\s*利\s*要\s*求\s*书|说\s*明\s*书)\s*(\d+)/\d+\s*页")
_NOT_SPECIFICATION = {
    "cited art": r"\A.{0,600}?(?:\(56\)\s*References|PATENT DOCUMENTS|OTHER PUBLICATIONS)",
    "drawings": r"\A.{0,600}?(?:Sheet \d+ of \d+|Sheets-Sheet|说\s*明\s*书\s*附\s*图)",
    "search report": r"(?:INTERNATIONAL|EUROPEAN) SEARCH REPORT|DOCUMENTS CONSIDERED TO BE"
    r"|RECHERCHENBERICHT|RAPPORT DE RECHERCHE|Information on patent family members",
    "certificate": r"\A.{0,300}?(?:CERTIFICATE OF CORRECTION|REEXAMINATION CERTIFICATE)",
    "designated states": r"\A.{0,600}?(?:[A-Z]{2}, ){8}",
}
_PAGE_COUNT = re.compile(r"^\W*Page \d+ of (\d{1,4})\W*$", re.MULTILINE)
_FEWEST_WORDS = 15
_FEWEST_CHARACTERS = 100
_WORD, _RUN = re.compile(r"\w+"), 6

type Page = Sequence[Piece]


def read_pdf(
    content: bytes,
    name: str,
    progress: Progress,
    on_preview: Callable[[Patent], object] | None = None,
) -> Patent:
    """Pages without a text layer are read by OCR if they look like text. If claims or all text
    are missing after that, so are the others."""
    pages, scanned = text_layer(content, name), list[int]()
    bare = [at for at, page in enumerate(pages) if _size(page) < _FEWEST_CHARACTERS]

    def scan(numbers: Sequence[int]) -> tuple[Patent, bool]:
        step = f"Reading the scanned pages of {name}"
        if numbers:
            progress(step, 0, len(numbers))
        for done, (at, pieces) in enumerate(
            zip(numbers, recognise(content, numbers), strict=True), 1
        ):
            pages[at] = max(pages[at], pieces, key=_size)
            scanned.append(at)
            if on_preview and len(scanned) == 1 < len(bare) and at == 0:
                so_far, _ = _patent(pages[: at + 1], ())
                if so_far.has_text:
                    on_preview(
                        replace(so_far, pages=(), notes=("From the start of the scan only.",))
                    )
            progress(step, done, len(numbers))
        return _patent(pages, scanned)

    patent, is_whole = scan([at for at in bare if at == 0 or shows_text(content, at)])
    if not is_whole and (rest := [at for at in bare if at not in scanned]):
        patent, _ = scan(rest)
    return patent


def _size(page: Page) -> int:
    return sum(len(piece.text) for piece in page)


def _text(page: Page, is_front: bool = False) -> str:
    text = "\n".join(page_lines(page, is_front))
    # Some text layers set every mark apart, hyphens too.
    text = text.replace(" - ", "-") if text.count(" ,") > text.count(",") / 2 else text
    return _SPACED_PUNCTUATION.sub("", text)


def _patent(pages: Sequence[Page], scanned: Sequence[int]) -> tuple[Patent, bool]:
    """Also whether the pages without text can be taken for drawings."""
    front = front_page.with_round_codes(_text(pages[0], is_front=True)) if pages else ""
    texts, published = list(map(_text, pages)), front_page.is_front(front)
    old = next(filter(None, map(front_page.old_us_heading, [] if published else texts[:60])), None)
    unread = {
        at: why
        for at, text in enumerate(texts)
        if at >= published and (why := _why_unread(text, bool(published or old)))
    }
    body = "\n".join(
        _CHINESE_HEAD.sub(lambda head: "".join(head[1].split()) * (head[2] == "1"), text)
        for at, text in enumerate(texts)
        if at >= published and at not in unread
    )
    front, _, body = mend_words(f"{front * published}\f{body}").partition("\f")
    if published:
        stated = stated_claims(front)
        patent = _published(mend_text(front), texts[1] if texts[1:] else "", body, stated)
    else:
        patent, stated = replace(read_text(body), source=""), None
        patent = replace(patent, id=old[0], title=old[1]) if old else patent
    notes = _notes(pages, scanned, unread)
    is_whole = patent.has_text and len(numbers_of(patent.claims)) >= (
        stated or (published and len(pages) > 1)
    )
    patent = replace(patent, notes=(*patent.notes, *notes))
    return _with_pages(patent, [front, *texts[1:]] if published else texts), is_whole


def _published(front: str, second_page: str, body: str, stated: int | None) -> Patent:
    parts = read_text(f"Description\n{body}", stated=stated)
    abstract = (
        front_page.abstract_on(front)
        or front_page.abstract_on(second_page)
        or parts.abstract
        or front_page.unheaded_abstract_on(front)
    )
    patent = Patent(
        number_in(front),
        " ".join(_unwrapped(front_page.title_on(front)).split()),
        " ".join(_unwrapped(abstract).split()),
        tuple(map(_unwrapped, parts.claims)),
        _unwrapped(parts.description),
        **symbols_in(front),
    )
    lacks = [part for part in ("title", "claims") if body and not getattr(patent, part)]
    return checked(
        patent,
        stated,
        *(f"Its {part} could not be found." for part in lacks if not (stated and part == "claims")),
    )


def _why_unread(page: str, published: bool) -> str:
    """Empty for a page of the specification. A draft's last page may have few words."""
    if not published:
        is_report = re.search(_NOT_SPECIFICATION["search report"], page[:300])
        return "search report" if is_report else "" if page.strip() else "no text"
    marked = (why for why, mark in _NOT_SPECIFICATION.items() if re.search(mark, page, re.DOTALL))
    words = len(_PROSE_WORD.findall(page))
    is_prose = words >= _FEWEST_WORDS or (words > 0.6 * len(page.split()) and page.endswith("."))
    return next(marked, "" if is_prose else "drawings")


def _notes(pages: Sequence[Page], scanned: Sequence[int], unread: dict[int, str]) -> Iterator[str]:
    if ranked := {*scanned} - {*unread}:
        yield f"Scanned: {counted(len(ranked), 'page')} read by OCR, which makes mistakes."
    reasons = {why: [at + 1 for at in unread if unread[at] == why] for why in unread.values()}
    if spans := [f"{listed(numbers, 'page')} ({why})" for why, numbers in reasons.items()]:
        yield f"Not ranked: {'; '.join(spans)}."
    counts = _PAGE_COUNT.findall("\n".join(piece.text for page in pages[:3] for piece in page))
    if (count := max(map(int, counts), default=0)) > len(pages):
        yield f"It says that it has {count} pages, and the file has {len(pages)}."


def _with_pages(patent: Patent, pages: list[str]) -> Patent:
    """Each run of words that only one page has tells where the text is."""
    owners: dict[tuple[str, ...], int] = {}
    for number, page in enumerate(pages):
        for run in _runs(_WORD.findall(page)):
            owners[run] = number if owners.get(run, number) == number else -1
    words, starts = list(_WORD.finditer(patent.text)), [(0, 0)]
    for word, run in zip(words, _runs([word[0] for word in words]), strict=False):
        if (owner := owners.get(run, -1)) not in (-1, starts[-1][1]):
            starts.append((word.start(), owner))
    return replace(patent, pages=tuple(starts))


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)


def _unwrapped(text: str) -> str:
    text = re.sub(r"(?<=[\u3000-\u9fff，])(?<!。)\n(?=[\u3000-\u9fff])", "", text)
    return re.sub(r"(?<![.:;\n])\n(?![\n\[])", " ", text)
