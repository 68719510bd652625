"""Give the models English for each German or French passage."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from examiner_app.domain.passages import Part, Passage
from examiner_app.domain.patent import Patent
from examiner_app.storage.artifact_folder import shipped_weights
from examiner_app.text.gloss import Gloss, gloss
from examiner_app.text.language import ENGLISH, OTHER, name_language
from examiner_app.text.lexicon import LANGUAGES, lexicon_of
from examiner_app.text.words_encoder import WordsEncoder

OWN_LINE_WORDS = 4
"""A line with fewer words has the language of its passage, unless it is the title."""
VERSION_WORDS = 20
"""So many words in each of two languages are taken for two versions of one text."""
_SIGN_OF_GERMAN_OR_FRENCH = re.compile(
    r" (?:und|der|die|das|ein\w{0,2}|mit|zu[mr]|für|von|une?|de|des|du|la|le|les|et|pour|à) "
)


def translated(passage: Passage, encoder: WordsEncoder) -> Passage:
    """Unchanged if it is all English, or all in a language that cannot be read."""
    lines = passage.model_input.split("\n")
    languages = _languages(lines, encoder)
    used = [code for code in LANGUAGES if code in languages]
    if not used and len(set(languages)) == 1:
        return passage
    glosses: dict[int, list[Gloss]] = {}
    for code in used:
        rows = [row for row, language in enumerate(languages) if language == code]
        found = gloss([lines[row] for row in rows], lexicon_of(code), encoder)
        glosses |= zip(rows, found, strict=True)
    english, origins, offset = list[str](), list[int](), 0
    for row, (line, language) in enumerate(zip(lines, languages, strict=True)):
        words = [word for word in glosses.get(row, ()) if word.english]
        if language == ENGLISH:
            origins += range(offset, offset + len(line) + 1)
        elif not words:
            origins.append(offset)
        for word in words:
            for piece in word.english.split():
                origins += [*[offset + word.start] * len(piece), offset + word.end]
        english.append(line if language == ENGLISH else " ".join(word.english for word in words))
        offset += len(line) + 1
    return replace(
        passage,
        model_input="\n".join(english),
        language=next(iter(used), ""),
        origins=np.array(origins),
    )


def _languages(lines: Sequence[str], encoder: WordsEncoder) -> list[str]:
    """For each line. One that is not to be read gets `OTHER`."""
    vocabulary, sizes = encoder.vocabulary, [len(line.split()) for line in lines]
    whole = name_language("\n".join(lines), vocabulary) or ENGLISH
    if len(lines) == 1:
        return [whole]
    named = [
        name_language(line, vocabulary) if size >= OWN_LINE_WORDS or not row else ""
        for row, (line, size) in enumerate(zip(lines, sizes, strict=True))
    ]
    totals = Counter[str]()
    for language, size in zip(named, sizes, strict=True):
        totals[language] += size
    versions = [code for code in (ENGLISH, *LANGUAGES) if totals[code] >= VERSION_WORDS]
    if (
        len(versions) > 1
        and min(totals[code] for code in versions) > max(totals[code] for code in versions) / 3
    ):
        return [
            versions[0] if code in ("", OTHER) else OTHER if code != versions[0] else code
            for code in named
        ]
    # A title may be in another language than the text under it.
    title = named[0] if whole != OTHER and named[0] not in ("", OTHER) else whole
    return [title, *[whole] * (len(lines) - 1)]


def in_english(text: str) -> str:
    """For texts that are indexed or trained on, nearly all of which are English already."""
    if len(set(_SIGN_OF_GERMAN_OR_FRENCH.findall(text, 0, 600))) < 1 + (len(text) > 200):
        return text
    passage = Passage(Part.SUMMARY, "", ((0, len(text)),), text, text)
    return translated(passage, _shipped_encoder()).model_input


def patent_in_english(patent: Patent) -> Patent:
    title, _, abstract = (lead := in_english(patent.lead)).partition("\n")
    claims, description = tuple(map(in_english, patent.claims)), in_english(patent.description)
    if (lead, claims, description) == (patent.lead, patent.claims, patent.description):
        return patent
    abstract *= bool(patent.abstract)
    return replace(patent, title=title, abstract=abstract, claims=claims, description=description)


@cache
def _shipped_encoder() -> WordsEncoder:
    return WordsEncoder.load(shipped_weights() / "words")
