"""Put German or French into English word by word, keeping where each word came from.

Every view then reads it as it reads English, with the weights that it has.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from examiner_app.domain.arrays import Floats, unit
from examiner_app.text.lexicon import Choices, Lexicon, spelled
from examiner_app.text.words import Words, locate_words, words_of
from examiner_app.text.words_encoder import WordsEncoder

CONTEXT_WEIGHT = 6.0
"""Of a choice's cosine with the rest of the text, against the log of its probability."""
LONGEST_PHRASE = 4
_JOINING = frozenset(["de", "d", "du", "des", "a"])
"""French says `pompe à huile` and `pompe électrique`, where English has the pump last."""


@dataclass(frozen=True, slots=True)
class Gloss:
    start: int
    end: int
    english: str


@dataclass(frozen=True, slots=True)
class _Unit:
    start: int
    end: int
    source: str
    choices: Choices


def gloss(lines: Sequence[str], lexicon: Lexicon, encoder: WordsEncoder) -> list[list[Gloss]]:
    """The lines are each other's context. An unknown word stays as it is."""
    by_line = [list(_units(line, lexicon)) for line in lines]
    meanings = _meanings([found.choices for found in chain.from_iterable(by_line)], encoder)
    glosses = []
    for units in by_line:
        words = [Gloss(found.start, found.end, meanings[found.choices]) for found in units]
        glosses.append(_reordered(words, units, encoder) if lexicon.language == "fr" else words)
    return glosses


def _units(line: str, lexicon: Lexicon) -> Iterator[_Unit]:
    words, spans, at = words_of(line), locate_words(line).tolist(), 0
    keys = list(map(spelled, words))
    while at < len(words):
        (start, end), size = spans[at], min(LONGEST_PHRASE, len(words) - at)
        while size > 1 and not (phrase := lexicon.choices(phrase_key(keys[at : at + size]))):
            size -= 1
        if size > 1:
            yield _Unit(start, spans[at + size - 1][1], "", phrase)
        else:
            whole = ((0, end - start, ((keys[at], 1.0),)),)
            for first, last, choices in lexicon.parts(words[at]) or whole:
                stop = end if last >= len(words[at]) else min(start + last, end)
                yield _Unit(min(start + first, stop - 1), stop, keys[at], choices)
        at += size


def phrase_key(words: Sequence[str]) -> str:
    """The same in the plural."""
    return " ".join([word.rstrip("sx") if len(word) > 3 else word for word in words])


def _meanings(units: Sequence[Choices], encoder: WordsEncoder) -> dict[Choices, str]:
    """`Welle` is a shaft among gears, and a wave among antennas."""
    distinct = list(dict.fromkeys(units))
    if not any(choices[1:] for choices in distinct):
        return {choices: choices[0][0] for choices in distinct}
    phrases = [english for choices in distinct for english, _ in choices]
    shares = np.array([share for choices in distinct for _, share in choices], np.float32)
    sizes = np.fromiter(map(len, distinct), np.int64)
    starts = np.cumsum(sizes) - sizes
    vectors: Floats = encoder.sum_tokens(encoder.vocabulary.count_stems(Words.of(phrases)))
    expected = np.add.reduceat(vectors * shares[:, None], starts)
    others = unit(expected.sum(axis=0) - expected).repeat(sizes, axis=0)
    scores = (np.log(shares) + CONTEXT_WEIGHT * (unit(vectors) * others).sum(axis=1)).tolist()
    return {
        choices: phrases[max(range(start, start + len(choices)), key=scores.__getitem__)]
        for choices, start in zip(distinct, starts.tolist(), strict=True)
    }


def _reordered(words: list[Gloss], units: Sequence[_Unit], encoder: WordsEncoder) -> list[Gloss]:
    """Two words change places where the model knows them as a pair only the other way round."""
    vocabulary, english = encoder.vocabulary, Words.of([word.english for word in words])
    stems = np.append(vocabulary.stems_in(english)[english.sequence], -1)
    ends = np.cumsum(english.lengths)
    firsts, lasts = (
        np.where(english.lengths > 0, stems[at], -1) for at in (ends - english.lengths, ends - 1)
    )
    kept = np.flatnonzero([found.source not in _JOINING for found in units])
    left, right = kept[:-1], kept[1:]
    turned = vocabulary.are_pairs(lasts[right], firsts[left]) & ~vocabulary.are_pairs(
        lasts[left], firsts[right]
    )
    reordered, done = list[Gloss](), 0
    for head, modifier in zip(left[turned].tolist(), right[turned].tolist(), strict=True):
        if head >= done:
            reordered += [*words[done:head], words[modifier], words[head]]
            done = modifier + 1
    return reordered + words[done:]
