"""Choose the passages of a patent that the models read, and how much each counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from examiner_app.domain.arrays import Floats
from examiner_app.domain.passages import Part, Passage, under_title
from examiner_app.domain.patent import Patent
from examiner_app.text.words import words_of

# A part's passages share its weight, so a long description cannot outweigh the rest.
PART_WEIGHTS = {
    Part.SUMMARY: 1.0,
    Part.INDEPENDENT_CLAIM: 0.4,
    Part.DEPENDENT_CLAIM: 0.2,
    Part.DESCRIPTION: 1.3,
}
MIN_SUBJECT_WORDS = 2

NOTHING = "Nothing to classify: the text names no technical subject."
NO_TEXT = "Nothing to classify: there is no title, abstract or other text."
FOREIGN = "This language is not supported: the model reads English only."


@dataclass(frozen=True, slots=True)
class SplitPassage:
    passage: Passage
    words: range
    """Where its words stand among those of the whole batch."""
    subject_words: int
    foreign: bool


@dataclass(frozen=True, eq=False)
class PassageChoice:
    chosen: list[SplitPassage]
    """Those in English that name a subject."""
    titled: list[Passage]
    """The same as the models read them: each under the title."""
    titled_words: list[list[range]]
    weights: Floats
    subject_words: int
    statement: str | None
    """Why the patent cannot be classified."""
    notes: tuple[str, ...]

    @classmethod
    def among(cls, passages: Sequence[SplitPassage], patent: Patent) -> Self:
        english = [split for split in passages if split.subject_words and not split.foreign]
        titled = under_title(patent, [split.passage for split in english])
        chosen = english[len(english) - len(titled) :]  # without a title that only heads others
        words = [[split.words] for split in chosen]
        if titled and titled[-1] is not chosen[-1].passage:
            title = english[0].words[: len(words_of(titled[-1].model_input[: len(patent.title)]))]
            for stretches, split in zip(words, chosen, strict=True):
                stretches[:0] = [title] * (split is not english[0])
        subject_words = sum(split.subject_words for split in english)
        foreign = sum(split.foreign for split in passages)
        statement = None if subject_words >= MIN_SUBJECT_WORDS else _why_not(patent, foreign)
        notes = () if statement else _notes(patent, foreign, len(passages))
        return cls(chosen, titled, words, _weights(chosen), subject_words, statement, notes)


def _weights(chosen: Sequence[SplitPassage]) -> Floats:
    """They sum to one. A passage of few words counts less, also where it is all of its part."""
    sizes = Counter(split.passage.part for split in chosen)
    shares = {part: PART_WEIGHTS[part] / size for part, size in sizes.items()}
    weights = np.array(
        [shares[s.passage.part] * min(s.subject_words / 20, 1) ** 0.5 for s in chosen], np.float32
    )
    return weights / weights.sum() if chosen else weights


def _why_not(patent: Patent, foreign_passages: int) -> str:
    if foreign_passages or (patent.language not in ("", "en") and not patent.original):
        return FOREIGN
    return NOTHING if patent.has_text else NO_TEXT


def _notes(patent: Patent, foreign: int, passages: int) -> tuple[str, ...]:
    notes = list(patent.notes)
    if patent.original:
        notes.append(
            f"The document is not in English ({patent.language}): only its English parts were used."
        )
    if foreign:
        notes.append(f"{foreign} of {passages} passages are not in English and were left out.")
    if not patent.abstract:
        parts = {"title": patent.title, "claims": patent.claims, "description": patent.description}
        notes.append(
            f"No abstract: ranked from the {' and '.join(name for name in parts if parts[name])}."
        )
    return tuple(notes)
