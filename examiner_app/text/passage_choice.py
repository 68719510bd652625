"""Choose the passages of a patent that the models read, and how much each counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from examiner_app.domain.arrays import Floats
from examiner_app.domain.passages import Part, Passage, under_title
from examiner_app.domain.patent import Patent
from examiner_app.text.lexicon import LANGUAGES
from examiner_app.text.words import words_of

# A part's passages share its weight, so a long description cannot outweigh the rest.
PART_WEIGHTS = {
    Part.SUMMARY: 1.0,
    Part.INDEPENDENT_CLAIM: 0.8,
    Part.DEPENDENT_CLAIM: 0.5,
    Part.DESCRIPTION: 1.3,
}
MIN_SUBJECT_WORDS = 2

NOTHING = "Nothing to classify: the text names no technical subject."
NO_TEXT = "Nothing to classify: there is no title, abstract or other text."
FOREIGN = "This language is not supported: Examiner reads English, German and French."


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
    """Those that can be read, and name a subject."""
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
        english = _each_once([s for s in passages if s.subject_words and not s.foreign])
        titled = under_title(patent, [split.passage for split in english])
        chosen = english[len(english) - len(titled) :]  # without a title that only heads others
        words = [[split.words] for split in chosen]
        if titled and titled[-1] is not chosen[-1].passage:
            heading = titled[-1].opening_lines(patent.title.count("\n") + 1)
            title = english[0].words[: len(words_of(heading))]
            for stretches, split in zip(words, chosen, strict=True):
                stretches[:0] = [title] * (split is not english[0])
        subject_words = sum(split.subject_words for split in english)
        foreign = sum(split.foreign for split in passages)
        statement = None if subject_words >= MIN_SUBJECT_WORDS else _why_not(patent, foreign)
        notes = () if statement else _notes(patent, chosen, foreign, len(passages))
        return cls(chosen, titled, words, _weights(chosen), subject_words, statement, notes)


def _each_once(passages: list[SplitPassage]) -> list[SplitPassage]:
    """Of a claim that is there in several languages: the English version, else the first."""
    if len({split.passage.language for split in passages}) < 2:
        return passages
    claims = [s.passage for s in passages if s.passage.name.startswith("claim")]
    kept = {p.name: p.language for p in sorted(claims, key=lambda p: bool(p.language))[::-1]}
    return [
        s for s in passages if kept.get(s.passage.name, s.passage.language) == s.passage.language
    ]


def _weights(chosen: Sequence[SplitPassage]) -> Floats:
    """They sum to one. A passage of few words counts less, also where it is all of its part."""
    sizes = Counter(split.passage.part for split in chosen)
    shares = {part: PART_WEIGHTS[part] / size for part, size in sizes.items()}
    weights = np.array(
        [shares[s.passage.part] * min(s.subject_words / 20, 1) ** 0.5 for s in chosen], np.float32
    )
    return weights / weights.sum() if chosen else weights


def _why_not(patent: Patent, foreign_passages: int) -> str:
    if foreign_passages or (patent.language not in ("", "en", *LANGUAGES) and not patent.original):
        return FOREIGN
    return NOTHING if patent.has_text else NO_TEXT


def _notes(
    patent: Patent, chosen: Sequence[SplitPassage], foreign: int, passages: int
) -> tuple[str, ...]:
    notes = list(patent.notes)
    used = [
        name for code, name in LANGUAGES.items() if any(s.passage.language == code for s in chosen)
    ]
    if used:
        notes.append(f"The {' and '.join(used)} text was translated word by word for ranking.")
    if patent.original and patent.language not in LANGUAGES:
        notes.append(
            f"The document is not in English ({patent.language}): only its English parts were used."
        )
    if foreign:
        notes.append(f"{foreign} of {passages} passages are in another language and were left out.")
    if not patent.abstract:
        parts = {"title": patent.title, "claims": patent.claims, "description": patent.description}
        notes.append(
            f"No abstract: ranked from the {' and '.join(name for name in parts if parts[name])}."
        )
    return tuple(notes)
