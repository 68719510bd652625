"""Read patents once for all views: choose passages, weigh them, and encode them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.errors import InputError
from examiner_app.domain.passages import Part, Passage, passages_of, under_title
from examiner_app.domain.patent import Patent
from examiner_app.text.language import detect_foreign
from examiner_app.text.words import Words, locate_words
from examiner_app.text.words_encoder import text_token_weights

# A part's passages share its weight, so a long description cannot drown the rest.
PART_WEIGHTS = {
    Part.SUMMARY: 1.0,
    Part.INDEPENDENT_CLAIM: 0.4,
    Part.DEPENDENT_CLAIM: 0.2,
    Part.DESCRIPTION: 1.3,
}
# Of passages that match a label about equally, an examiner would cite the weightier.
_CITING_BONUS = {
    Part.SUMMARY: 1.0,
    Part.INDEPENDENT_CLAIM: 0.8,
    Part.DEPENDENT_CLAIM: 0.4,
    Part.DESCRIPTION: 0.8,
}
MIN_SUBJECT_WORDS = 2
KEY_PASSAGES = 4
NOTHING = "Nothing to classify: the text names no technical subject."
NO_TEXT = "Nothing to classify: there is no title, abstract or other text."
FOREIGN = "This language is not supported: the model reads English only."


@dataclass(frozen=True, eq=False)
class EncodedPatent:
    patent: Patent
    model: Model
    passages: list[Passage]
    """Those in English."""
    titled: list[Passage]
    """The same as the models read them: each under the title."""
    weights: Floats
    """Of each passage; they sum to one."""
    passage_vectors: Floats
    """Of the headed passages."""
    vector: Floats
    subject_words: int
    statement: str | None
    """Why the patent cannot be classified."""
    notes: tuple[str, ...]
    _batch_bags: sparse.csr_array
    _rows: Ints

    @cached_property
    def bags(self) -> sparse.csr_array:
        return self._batch_bags[self._rows]

    def support(self, labels: Floats) -> Floats:
        """Labels by passages: how well they match, with a little more for the weightier parts."""
        return labels @ self._bare_vectors.T + [_CITING_BONUS[p.part] for p in self.passages]

    @cached_property
    def _bare_vectors(self) -> Floats:
        """A passage is cited for what it says itself, and not for the title above it."""
        if self.titled == self.passages:
            return self.passage_vectors
        encoder = self.model.words
        return encoder.encode(text_token_weights(encoder.vocabulary, _words_of(self.passages)))

    @cached_property
    def key_rows(self) -> list[int]:
        """Passages to read closely: the opening, the first independent claim, the most typical."""
        parts = [passage.part for passage in self.passages]
        firsts = [parts.index(p) for p in (Part.SUMMARY, Part.INDEPENDENT_CLAIM) if p in parts]
        priority = self.passage_vectors @ self.vector + [0.2 * PART_WEIGHTS[part] for part in parts]
        return list(dict.fromkeys([*firsts, *np.argsort(-priority).tolist()]))[:KEY_PASSAGES]

    @property
    def key_passages(self) -> list[Passage]:
        return [self.titled[row] for row in self.key_rows]

    @cached_property
    def key_weights(self) -> Floats:
        weights = np.array([PART_WEIGHTS[p.part] for p in self.key_passages], np.float32)
        return np.asarray(weights / weights.sum())

    @cached_property
    def key_words(self) -> list[Floats]:
        """For each key passage, the vectors of its meaningful words."""
        return self.model.words.encode_words(_words_of(self.key_passages))

    @cached_property
    def graph_vector(self) -> Floats:
        assert self.model.graph
        return unit(self.weights @ self.model.graph.encode(self.bags))

    @cached_property
    def tokens(self) -> sparse.csr_array:
        """One row: the weight of each token in the whole patent."""
        return sparse.csr_array(self.weights[None]) @ self.bags

    @cached_property
    def words(self) -> Words:
        return _words_of(self.titled)

    @cached_property
    def occurrences(self) -> tuple[Ints, Ints, Floats]:
        return self.model.words.vocabulary.occurrences(self.words)

    @cached_property
    def spans(self) -> Ints:
        """Where each of `words` stands in the patent's text."""
        return np.concatenate(
            [passage.offsets(locate_words(passage.model_input)) for passage in self.titled]
        )

    @cached_property
    def terms(self) -> dict[str, float]:
        """Every stem, known to the model or not, by how much it says; the most telling first."""
        vocabulary, words = self.model.words.vocabulary, self.words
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


def encode_patents(patents: Sequence[Patent], model: Model) -> list[EncodedPatent]:
    if len(patents) > 1:
        return _encode(patents, model)
    return [_encode_cached(patent, model) for patent in patents]


@lru_cache(3)
def _encode_cached(patent: Patent, model: Model) -> EncodedPatent:
    """The patent on the desk is ranked twice, and explained for each selected label."""
    return _encode([patent], model)[0]


def _encode(patents: Sequence[Patent], model: Model) -> list[EncodedPatent]:
    by_patent = [passages_of(patent) for patent in patents]
    passages = [passage for group in by_patent for passage in group]
    words = _words_of(passages)
    subjects, foreign = detect_foreign(words, model.words.vocabulary)
    spans = list(pairwise(np.cumsum([0, *map(len, by_patent)]).tolist()))
    kept = [[row for row in range(*span) if subjects[row] and not foreign[row]] for span in spans]
    sizes, titled = [sum(subjects[row] for row in rows) for rows in kept], passages.copy()
    for patent, rows in zip(patents, kept, strict=True):
        as_read = under_title(patent, [passages[row] for row in rows])
        del rows[: len(rows) - len(as_read)]  # a title that now only heads the others
        for row, passage in zip(rows, as_read, strict=True):
            titled[row] = passage
    bags = text_token_weights(
        model.words.vocabulary, words if titled == passages else _words_of(titled)
    )
    vectors = model.words.encode(bags)
    encoded_patents = []
    for patent, rows, subject_words, (start, end) in zip(patents, kept, sizes, spans, strict=True):
        english, foreign_count = [passages[row] for row in rows], sum(foreign[start:end])
        weights = _passage_weights(english, [subjects[row] for row in rows])
        statement = None if subject_words >= MIN_SUBJECT_WORDS else _why_not(patent, foreign_count)
        notes = () if statement else _notes(patent, foreign_count, end - start)
        vector = vectors[rows[0]] if len(rows) == 1 else unit(weights @ vectors[rows])
        encoded_patents.append(
            EncodedPatent(
                patent,
                model,
                english,
                [titled[row] for row in rows],
                weights,
                vectors[rows],
                vector,
                subject_words,
                statement,
                notes,
                bags,
                np.array(rows, np.int64),
            )
        )
    return encoded_patents


def _words_of(passages: list[Passage]) -> Words:
    return Words.of([passage.model_input for passage in passages])


def encode_one(patent: Patent, model: Model) -> EncodedPatent:
    """Refuses a patent that cannot be classified."""
    (encoded,) = encode_patents([patent], model)
    if encoded.statement:
        raise InputError(encoded.statement)
    return encoded


def _why_not(patent: Patent, foreign_passages: int) -> str:
    if foreign_passages or (patent.language not in ("", "en") and not patent.original):
        return FOREIGN
    return NOTHING if patent.has_text else NO_TEXT


def _passage_weights(passages: list[Passage], subject_words: list[int]) -> Floats:
    """A passage of few words says little, also where it is all that its part has."""
    sizes = Counter(passage.part for passage in passages)
    weights = np.array(
        [
            PART_WEIGHTS[passage.part] / sizes[passage.part] * min(count / 20, 1) ** 0.5
            for passage, count in zip(passages, subject_words, strict=True)
        ],
        np.float32,
    )
    return weights / weights.sum() if passages else weights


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
