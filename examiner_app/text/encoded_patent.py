"""Encode patents once, for all the views."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.errors import InputError
from examiner_app.domain.passages import Part, Passage, passages_of
from examiner_app.domain.patent import Patent
from examiner_app.text.language import survey
from examiner_app.text.passage_choice import PART_WEIGHTS, PassageChoice, SplitPassage
from examiner_app.text.translation import translated
from examiner_app.text.words import Words, locate_words
from examiner_app.text.words_encoder import WordsEncoder, text_token_weights

KEY_PASSAGES = 4
# Of passages that match a label about equally, an examiner would cite the weightier.
_CITING_BONUS = {
    Part.SUMMARY: 1.0,
    Part.INDEPENDENT_CLAIM: 0.8,
    Part.DEPENDENT_CLAIM: 0.4,
    Part.DESCRIPTION: 0.8,
}


class EncodedPatent:
    """A patent's chosen passages and their vectors. The rest is computed when a view asks."""

    def __init__(
        self, patent: Patent, choice: PassageChoice, batch: _EncodedBatch, rows: slice
    ) -> None:
        self.patent, self.encoder = patent, batch.encoder
        self._choice, self._batch, self._rows = choice, batch, rows
        self.passages, self.titled = [split.passage for split in choice.chosen], choice.titled
        self.weights, self.subject_words = choice.weights, choice.subject_words
        self.statement, self.notes = choice.statement, choice.notes
        self.passage_vectors = vectors = batch.vectors[rows]
        self.vector: Floats = vectors[0] if len(vectors) == 1 else unit(self.weights @ vectors)

    @property
    def title(self) -> str:
        """As the models read it."""
        first, title = self.titled[0], self.patent.title
        if first.origins is None or not (title and first.text.startswith(title)):
            return title
        return first.opening_lines(title.count("\n") + 1)

    @cached_property
    def bags(self) -> sparse.csr_array:
        """Passages by tokens."""
        return self._batch.bags[self._rows]

    @cached_property
    def words(self) -> Words:
        return self._batch.words.regroup(self._choice.titled_words)

    def support(self, labels: Floats) -> Floats:
        """Labels by passages: how well they match, with a little more for the weightier parts."""
        return labels @ self._untitled_vectors.T + [_CITING_BONUS[p.part] for p in self.passages]

    @cached_property
    def _untitled_vectors(self) -> Floats:
        """A passage is cited for what it says itself, and not for the title above it."""
        if self.titled == self.passages:
            return self.passage_vectors
        words = self._batch.words.regroup([[split.words] for split in self._choice.chosen])
        return self.encoder.encode(text_token_weights(self.encoder.vocabulary, words))

    @cached_property
    def key_rows(self) -> list[int]:
        """For the costly views: the opening, the first independent claim, and the most typical."""
        parts = [passage.part for passage in self.passages]
        firsts = [parts.index(p) for p in (Part.SUMMARY, Part.INDEPENDENT_CLAIM) if p in parts]
        priority = self.passage_vectors @ self.vector + [0.2 * PART_WEIGHTS[p] for p in parts]
        return list(dict.fromkeys([*firsts, *np.argsort(-priority).tolist()]))[:KEY_PASSAGES]

    @property
    def key_passages(self) -> list[Passage]:
        return [self.titled[row] for row in self.key_rows]

    @cached_property
    def key_weights(self) -> Floats:
        weights = np.array([PART_WEIGHTS[p.part] for p in self.key_passages], np.float32)
        return weights / weights.sum()

    @cached_property
    def key_words(self) -> list[Floats]:
        """For each key passage, the vectors of its meaningful words."""
        stretches = [self._choice.titled_words[row] for row in self.key_rows]
        return self.encoder.encode_words(self._batch.words.regroup(stretches))

    @cached_property
    def tokens(self) -> sparse.csr_array:
        """One row: the weight of each token in the whole patent."""
        return sparse.csr_array(self.weights[None]) @ self.bags

    @cached_property
    def occurrences(self) -> tuple[Ints, Ints, Floats]:
        return self.encoder.vocabulary.occurrences(self.words)

    @cached_property
    def spans(self) -> Ints:
        """Where each of `words` stands in the patent's text."""
        return np.concatenate(
            [passage.offsets(locate_words(passage.model_input)) for passage in self.titled]
        )

    @cached_property
    def terms(self) -> dict[str, float]:
        """Every stem, known to the model or not, with its TF-IDF weight; the highest first."""
        vocabulary, words = self.encoder.vocabulary, self.words
        counts: dict[str, float] = defaultdict(float)
        weights = words.opening_weights * self.weights[words.owners]
        by_word = np.bincount(words.sequence, weights, len(words.distinct)) * words.meaningful
        for stem, weight in zip(words.stems, by_word.tolist(), strict=True):
            counts[stem] += weight
        stems = [stem for stem, count in counts.items() if count]
        idf = vocabulary.idf(np.array([vocabulary.stem_numbers.get(stem, -1) for stem in stems]))
        tfidf_weights = np.sqrt([counts[stem] for stem in stems]) * idf
        return {
            stems[at]: float(tfidf_weights[at]) for at in np.argsort(-tfidf_weights, kind="stable")
        }


@dataclass(frozen=True, eq=False)
class _EncodedBatch:
    encoder: WordsEncoder
    words: Words
    bags: sparse.csr_array
    vectors: Floats


def encode_patents(patents: Sequence[Patent], encoder: WordsEncoder) -> list[EncodedPatent]:
    if len(patents) > 1:
        return encode_batch(patents, encoder)
    return [_encode_cached(patent, encoder) for patent in patents]


def encode_usable(patents: Sequence[Patent], encoder: WordsEncoder) -> list[EncodedPatent]:
    """Leaves out those that cannot be classified."""
    return [encoded for encoded in encode_patents(patents, encoder) if not encoded.statement]


def encode_one(patent: Patent, encoder: WordsEncoder) -> EncodedPatent:
    """Refuses a patent that cannot be classified."""
    if (encoded := _encode_cached(patent, encoder)).statement:
        raise InputError(encoded.statement)
    return encoded


@lru_cache(3)
def _encode_cached(patent: Patent, encoder: WordsEncoder) -> EncodedPatent:
    """The open patent is ranked twice, and explained for each selected label."""
    return encode_batch([patent], encoder)[0]


def encode_batch(patents: Sequence[Patent], encoder: WordsEncoder) -> list[EncodedPatent]:
    by_patent = [passages_of(patent) for patent in patents]
    passages = list(chain.from_iterable(by_patent))
    words = Words.of([passage.model_input for passage in passages])
    subjects, foreign, doubtful = survey(words, encoder.vocabulary)
    if any(doubtful):
        pairs = list(zip(passages, doubtful, strict=True))
        passages = [translated(p, encoder) if doubt else p for p, doubt in pairs]
        if any(passage.origins is not None for passage in passages):
            words = Words.of([passage.model_input for passage in passages])
            subjects, foreign, _ = survey(words, encoder.vocabulary)
            foreign = [f and not p.language for f, p in zip(foreign, passages, strict=True)]
    split = map(SplitPassage, passages, words.stretches, subjects, foreign, strict=True)
    choices = [
        PassageChoice.among(list(islice(split, len(own))), patent)
        for patent, own in zip(patents, by_patent, strict=True)
    ]
    texts = [stretches for choice in choices for stretches in choice.titled_words]
    as_read = words if texts == [[at] for at in words.stretches] else words.regroup(texts)
    bags = text_token_weights(encoder.vocabulary, as_read)
    batch = _EncodedBatch(encoder, words, bags, encoder.encode(bags))
    ends = np.cumsum([len(choice.chosen) for choice in choices]).tolist()
    return [
        EncodedPatent(patent, choice, batch, slice(end - len(choice.chosen), end))
        for patent, choice, end in zip(patents, choices, ends, strict=True)
    ]
