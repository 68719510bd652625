"""Tell a PDF's front page from its body, and find the patent's parts in both."""

import re
from collections.abc import Iterator
from dataclasses import replace

from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress
from examiner_app.readers.front_page import number_in, symbols_in
from examiner_app.readers.pdf.layout import mend_words, page_lines
from examiner_app.readers.pdf.pages import read_pages
from examiner_app.readers.segmenter import read_text

_CODE = re.compile(r"\((1[0129]|2[12]|30|4[35]|5[1247]|7[1-5])\)\s*(?=[A-ZА-Я(])")
"""Of a front page's fields. A draft's reference numerals run on in lower case."""
_NEXT_FIELD = r"(?=\n\n|\n?\(\d\d\) ?[A-Z\n]|\Z"
_TITLE = re.compile(
    rf"\(54\)\s*(?:(?:Title|Titre|Bezeichnung) ?:\s*)?(.{{3,400}}?)"
    rf"{_NEXT_FIELD}|\n(?:Inventor|Applicant))",
    re.S,
)
_ABSTRACT = re.compile(
    rf"(?:\(?57\)\s*(?:(?:Abstract|Zusammenfassung|Abr[ée]g[ée]) ?:?|ABSTRACT)?|^ABSTRACT$)"
    r"\s*(.{30,4000}?)"
    rf"(?:(?<=\.){_NEXT_FIELD}|\n\d+ Claims?,)|\Z|(?=\n\(\d\d\) ))",
    re.S | re.M,
)
_SPACED_PUNCTUATION = re.compile(r"(?<=\() | (?=[),.;:])|(?<=\d) (?=/ \d)|(?<=\d /) (?=\d)")
_PROSE_WORD = re.compile(r"\b[^\W\dA-Z_]{2,}")
_BIBLIOGRAPHY = re.compile(
    r"\(56\)\s*References|PATENT DOCUMENTS|OTHER PUBLICATIONS|Sheet \d+ of \d+"
)
_SEARCH_REPORT = re.compile(
    r"(?:INTERNATIONAL|EUROPEAN) SEARCH REPORT|DOCUMENTS CONSIDERED TO BE"
    r"|RECHERCHENBERICHT|RAPPORT DE RECHERCHE"
)
_FEWEST_WORDS = 15
_WORD, _RUN = re.compile(r"\w+"), 6


def read_pdf(content: bytes, name: str, progress: Progress) -> Patent:
    pages, scans = read_pages(content, name, progress)

    def text_of(at: int, is_front: bool = False) -> str:
        text = "\n".join(page_lines(pages[at], is_front))
        # Some text layers set every mark apart, hyphens too.
        text = text.replace(" - ", "-") if text.count(" ,") > text.count(",") / 2 else text
        return _SPACED_PUNCTUATION.sub("", text)

    front = text_of(0, is_front=True) if pages else ""
    published = len(set(_CODE.findall(front))) >= 4
    texts = [text_of(at) for at in range(published, len(pages))]
    body = "\n".join(filter(_is_specification, texts) if published else texts)
    front, _, body = mend_words(f"{front}\f{body}").partition("\f")
    notes = (
        (f"Scanned: {counted(scans, 'page')} read by OCR, which makes mistakes.",) if scans else ()
    )
    if not scans and 2 * (bare := sum(not page for page in pages)) > len(pages):
        notes = (f"{bare} of {len(pages)} pages have no text, and were taken for drawings.",)
    if not published:
        draft = read_text(body)
        return _with_pages(replace(draft, source="", notes=draft.notes + notes), texts)
    parts = read_text(f"Description\n{body}")
    fields = (_TITLE.search(front), _ABSTRACT.search(front))
    title, abstract = (" ".join(found[1].split()) if found else "" for found in fields)
    patent = Patent(
        number_in(front),
        title,
        abstract or _unwrapped(parts.abstract),
        tuple(map(_unwrapped, parts.claims)),
        _unwrapped(parts.description),
        notes=notes,
        **symbols_in(front),
    )
    return _with_pages(patent, [front, *texts])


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


def _is_specification(page: str) -> bool:
    """Not drawings, the front page's overflow, or a search report."""
    words = len(_PROSE_WORD.findall(page))
    return not (
        words < _FEWEST_WORDS or _BIBLIOGRAPHY.search(page[:600]) or _SEARCH_REPORT.search(page)
    )


def _unwrapped(text: str) -> str:
    return re.sub(r"(?<![.:;\n])\n(?![\n\[])", " ", text)
