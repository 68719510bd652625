"""Cut a patent into passages of about an abstract's length, the size the models learned on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from examiner_app.domain.arrays import Ints
from examiner_app.domain.claims import claim_numbers, is_independent
from examiner_app.domain.patent import Patent
from examiner_app.domain.symbol import PRINTED_SYMBOL

MAX_PASSAGE = 2600
MIN_PARAGRAPH = 500
MAX_HEADING = 300
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=\s*\[\d{4}\])|(?<=\.)[ \t]*\n")
_PARAGRAPH_NUMBER = re.compile(r"^\[(\d{4})\]", re.MULTILINE)


class Part(Enum):
    SUMMARY = "title and abstract"
    INDEPENDENT_CLAIM = "independent claim"
    DEPENDENT_CLAIM = "dependent claim"
    DESCRIPTION = "description"


# The models learned on abstracts, and would read these pointers as subject matter.
CLAIM_POINTER = re.compile(
    r"\b(?i:claims?|anspr[uü]ch\w*|revendications?)(?=\s*\d)|\((?i:cancell?ed)\)"
)
_DRAWING_POINTER = re.compile(
    r"(?<![A-Z])FIGS?\b|\b[Ff]ig(?:ure)?s?(?=\.?\s*\d)|(?<=[a-z]{3})\d{1,4}[A-Za-z]?\b"
)
_POINTERS = {
    Part.INDEPENDENT_CLAIM: CLAIM_POINTER,
    Part.DEPENDENT_CLAIM: CLAIM_POINTER,
    Part.DESCRIPTION: _DRAWING_POINTER,
}


@dataclass(frozen=True)
class Passage:
    part: Part
    name: str
    spans: tuple[tuple[int, int], ...]
    """Where it stands in `Patent.text`."""
    text: str
    """The patent's own words: the spans, joined by line breaks."""
    model_input: str
    """The same with symbols and pointers blanked; or its translation, line by line."""
    language: str = ""
    """That it was translated from."""
    origins: Ints | None = field(default=None, compare=False, repr=False)
    """Of a translation: for each of its positions and for its end, the position in `text`."""

    def opening_lines(self, count: int) -> str:
        return "\n".join(self.model_input.split("\n", count)[:count])

    def all_origins(self) -> Ints:
        return np.arange(len(self.model_input) + 1) if self.origins is None else self.origins

    def offsets(self, positions: Ints) -> Ints:
        """Where positions in `model_input` stand in `Patent.text`."""
        positions = positions if self.origins is None else self.origins[positions]
        starts, ends = np.array(self.spans).T
        limits = np.cumsum(ends - starts + 1)
        span = np.searchsorted(limits, positions, side="right").clip(max=len(limits) - 1)
        return np.asarray(np.minimum(positions + (ends + 1 - limits)[span], ends[span]))

    def cut(self, length: int) -> Passage:
        stop = int(self.offsets(np.array(length)))
        last = next(at for at, (start, end) in enumerate(self.spans) if start <= stop <= end)
        spans = (*self.spans[:last], (self.spans[last][0], stop))
        text = self.text[: length if self.origins is None else self.origins[length]]
        return replace(self, spans=spans, text=text, model_input=self.model_input[:length])


def passages_of(patent: Patent) -> list[Passage]:
    """Every word of title, abstract, claims and description is in exactly one passage."""
    text, passages = patent.text, []

    def add(part: Part, name: str, *spans: tuple[int, int]) -> None:
        joined = blanked = "\n".join(text[start:end] for start, end in spans)
        for unread in filter(None, (PRINTED_SYMBOL, _POINTERS.get(part))):
            blanked = unread.sub(lambda found: " " * len(found[0]), blanked)
        passages.append(Passage(part, name, spans, joined, blanked))

    def locate(part: str, after: int) -> tuple[int, int]:
        start = text.find(part, after)
        start = start if start >= 0 else text.index(part)
        return start, start + len(part)

    title = [locate(patent.title, 0)] if patent.title else []
    cursor = title[0][1] if title else 0
    if patent.abstract:
        opening, *rest = _pieces(text, *locate(patent.abstract, cursor))
        add(Part.SUMMARY, "title and abstract" if title else "abstract", *title, opening)
        for span in rest:
            add(Part.SUMMARY, "abstract", span)
    elif title:
        add(Part.SUMMARY, "title", *title)
    for position, claim in enumerate(patent.claims, 1):
        start, cursor = locate(claim, cursor)
        part = Part.INDEPENDENT_CLAIM if is_independent(claim) else Part.DEPENDENT_CLAIM
        for span in _pieces(text, start, cursor):
            add(part, f"claim {claim_numbers(claim, position).start}", span)
    if patent.description:
        for position, paragraph in _paragraphs(text, *locate(patent.description, 0)):
            printed = _PARAGRAPH_NUMBER.search(text, *paragraph)
            name = f"paragraph [{printed[1]}]" if printed else f"paragraph {position}"
            for span in _pieces(text, *paragraph):
                add(Part.DESCRIPTION, name, span)
    return passages


def under_title(patent: Patent, passages: list[Passage]) -> list[Passage]:
    """Each with the title before it, as training texts have. Alone, a paragraph on spokes does
    not say that they are a wheel's. A title that has no abstract then needs no passage."""
    size = len(patent.title)
    if len(passages) < 2 or not passages[0].name.startswith("title") or size > MAX_HEADING:
        return passages
    first, *rest = passages
    title, heading = first.text[:size], first.opening_lines(patent.title.count("\n") + 1)

    def under(passage: Passage) -> Passage:
        origins = None
        if first.origins is not None or passage.origins is not None:
            above = first.all_origins()[: len(heading) + 1]
            origins = np.append(above, passage.all_origins() + size + 1)
        texts = f"{title}\n{passage.text}", f"{heading}\n{passage.model_input}"
        spans = first.spans[0], *passage.spans
        return Passage(passage.part, passage.name, spans, *texts, passage.language, origins)

    headed = list(map(under, rest))
    return [first, *headed] if patent.abstract else headed


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[int, tuple[int, int]]]:
    """Short paragraphs join the next; each run keeps the position of its first."""
    position = 1
    for passed, gap in enumerate(_PARAGRAPH_BREAK.finditer(text, start, end), 1):
        if gap.start() - start >= MIN_PARAGRAPH:
            yield position, (start, gap.start())
            start, position = gap.end(), passed + 1
    if start < end:
        yield position, (start, end)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split a long span after a sentence, else after a word, else anywhere."""
    while end - start > MAX_PASSAGE:
        window = start + MAX_PASSAGE // 3, start + MAX_PASSAGE * 2 // 3
        cut = next(
            (at for gap in (". ", " ", "\n") if (at := text.rfind(gap, *window)) > 0), window[1]
        )
        yield start, cut + 1
        start = cut + 1
    yield start, end
