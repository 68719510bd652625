"""The examiner's finished patents, as they stood at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Ints
from examiner_app.domain.docket import Document
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import EarlierDecision
from examiner_app.text.words import words_of

OVERLAP = 0.6
"""An amended copy has this share of the shorter text's word trigrams."""
SKETCH = 64
"""So many trigrams, those with the lowest hashes, stand for a finished patent."""
_FEWEST_MATCHES = 8
_COMPARED_CHARACTERS = 20_000


@dataclass(frozen=True, eq=False)
class FinishedPatent:
    decision: EarlierDecision
    document: Document
    keys: tuple[int, int]
    trigrams: int
    sketch: Ints

    @classmethod
    def of(cls, patent: Patent) -> FinishedPatent:
        """From a patent that has the examiner's symbols."""
        trigrams, sketch = _trigrams(patent), np.zeros(SKETCH, np.int64)
        sketch[: len(trigrams)] = trigrams[:SKETCH]
        decision = EarlierDecision(patent.id, patent.cpc)
        return cls(decision, Document.of(patent), patent.keys, len(trigrams), sketch)


@dataclass(frozen=True, eq=False)
class FinishedPatents:
    patents: Sequence[FinishedPatent] = ()
    corpus: Corpus | None = field(default=None, repr=False)
    """Those that can vote."""

    def added_to(self, corpora: Sequence[Corpus]) -> list[Corpus]:
        return [*corpora, *filter(None, [self.corpus])]

    def copies_of(self, patent: Patent) -> tuple[EarlierDecision, ...]:
        """The decisions on other versions of this patent, the latest first."""
        if not (copies := _near_duplicates(self, patent) if self.patents else ()):
            return ()
        own = Document.of(patent)
        return tuple(
            copy.decision
            for copy in reversed(copies)
            if (copy.document.fingerprint, copy.document.number) != (own.fingerprint, own.number)
        )

    def keys_of_copies(self, patent: Patent) -> list[int]:
        return [copy.keys[1] for copy in _near_duplicates(self, patent)]

    @cached_property
    def _columns(self) -> tuple[Ints, Ints, Ints]:
        encodings, sizes, keys = zip(
            *((p.sketch, p.trigrams, p.keys) for p in self.patents), strict=True
        )
        return np.array(encodings), np.array(sizes), np.array(keys)


@lru_cache(4)
def _near_duplicates(finished: FinishedPatents, patent: Patent) -> list[FinishedPatent]:
    (encodings, sizes, keys), trigrams = finished._columns, _trigrams(patent)
    matches = np.isin(encodings, trigrams).sum(axis=1)
    shared = matches * np.maximum(sizes / SKETCH, 1)
    alike = (matches >= _FEWEST_MATCHES) & (shared >= OVERLAP * np.minimum(sizes, len(trigrams)))
    # Many patents share a title, so a bare one is no copy.
    has_number, has_body = patent.keys[0] != patent.keys[1], bool(any(patent.squeezed[1:]))
    alike |= ((keys == patent.keys) & [has_number, has_body]).any(axis=1)
    return [finished.patents[at] for at in np.flatnonzero(alike).tolist()]


def _trigrams(patent: Patent) -> Ints:
    """Their hashes, ascending."""
    text = " ".join([patent.summary, *(patent.claims or [patent.description])])
    words = words_of(text[:_COMPARED_CHARACTERS])
    return np.unique(
        np.fromiter(map(hash, zip(words, words[1:], words[2:], strict=False)), np.int64)
    )
