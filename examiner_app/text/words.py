"""Split text into words and stems, once, for every view that counts words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, starmap

import numpy as np
import Stemmer

from examiner_app.domain.arrays import Flags, Floats, Ints

OPENING_BOOST = 2.0
OPENING_WORDS = 12.0
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")

STOP_WORDS = frozenset(
    """a also an and any are as at be been being by can each eg etc for from has have having ie
    in into is it its may more of on one or said such than that the their then there thereby
    therefor therein thereof thereto these they this those to was were when where whereby
    wherein which while with e g i s""".split()  # noqa: SIM905 - reads better as prose
)


def words_of(text: str) -> list[str]:
    """Lower-case words without accents or ligatures."""
    if text.isascii():  # four times as quick
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(_plain(text))


def locate_words(text: str) -> Ints:
    """A row of (start, end) in the original text for each of `words_of(text)`."""
    spans = np.array([word.span() for word in _WORD.finditer(_plain(text))], np.int64).reshape(
        -1, 2
    )
    if text.isascii():
        return spans
    sizes = {character: len(_plain(character)) for character in set(text)}
    origins = np.repeat(np.arange(len(text)), [sizes[character] for character in text])
    after = np.append(origins, len(text))[spans[:, 1]]
    return np.stack([origins[spans[:, 0]], np.maximum(after, origins[spans[:, 1] - 1] + 1)], axis=1)


def _plain(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text))
    return text.lower()


@dataclass(frozen=True, eq=False)
class Words:
    """The words of several texts, with each distinct word analysed only once."""

    distinct: list[str]
    sequence: Ints
    """Every word of every text in order, as a position in `distinct`."""
    lengths: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Words:
        split = [words_of(text) for text in texts]
        numbers = {word: at for at, word in enumerate(dict.fromkeys(chain.from_iterable(split)))}
        sequence = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int64)
        return cls(list(numbers), sequence, np.fromiter(map(len, split), np.int64))

    def regroup(self, texts: Sequence[Sequence[range]]) -> Words:
        """Other texts, each made of stretches of `sequence`, without splitting anything again."""
        stretches = (self.sequence[at.start : at.stop] for text in texts for at in text)
        sequence = np.concatenate([self.sequence[:0], *stretches])
        used, firsts, numbers = np.unique(sequence, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        distinct = [self.distinct[word] for word in used[order].tolist()]
        lengths = np.array([sum(map(len, text)) for text in texts], np.int64)
        return Words(distinct, np.argsort(order)[numbers], lengths)

    @cached_property
    def stretches(self) -> list[range]:
        """Where each text stands in `sequence`."""
        return list(starmap(range, pairwise([0, *np.cumsum(self.lengths).tolist()])))

    @cached_property
    def distinct_by_text(self) -> tuple[Ints, Ints]:
        """Each word once for each text that has it: the texts, and positions in `distinct`."""
        pairs = np.sort(self.owners * len(self.distinct) + self.sequence)
        return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(len(self.distinct), 1))

    @cached_property
    def stems(self) -> list[str]:
        # A stemmer must not be shared between threads, and is cheap to make.
        return list(Stemmer.Stemmer("english", 0).stemWords(self.distinct))

    @cached_property
    def meaningful(self) -> Flags:
        return np.array([not (w in STOP_WORDS or w.isdigit()) for w in self.distinct], bool)

    @cached_property
    def owners(self) -> Ints:
        """The text that each word of `sequence` stands in."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def opening_weights(self) -> Floats:
        """How much each word of `sequence` counts: a patent names its subject first."""
        starts = np.cumsum(self.lengths) - self.lengths
        preceding = np.arange(len(self.sequence)) - starts[self.owners]
        return (1 + OPENING_BOOST * np.exp(-preceding / OPENING_WORDS)).astype(np.float32)

    def terms(self) -> list[str]:
        """Each text as the stems of its meaningful words, separated by spaces."""
        kept = self.meaningful[self.sequence]
        stems = np.array(self.stems, object)[self.sequence[kept]].tolist()
        ends = np.cumsum(np.bincount(self.owners[kept], minlength=len(self.lengths)))
        return [" ".join(stems[start:end]) for start, end in pairwise([0, *ends.tolist()])]
