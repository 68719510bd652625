"""The words model: a text is a weighted sum of token vectors, refined by one hidden layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words

PARENT_SHARE = 0.7
"""How much of its parent's vector a label inherits."""
COSINE_SCALE = 22.0
PRIOR_SCALE = 0.55


def label_prior(counts: Floats | Ints) -> Floats:
    return np.asarray(PRIOR_SCALE * np.log1p(counts, dtype=np.float32))


def text_token_weights(vocabulary: Vocabulary, words: Words) -> sparse.csr_array:
    """The weight of each token in each patent text."""
    return vocabulary.count(words, favour_opening=True).sqrt()


def title_token_weights(vocabulary: Vocabulary, words: Words) -> sparse.csr_array:
    """The same for labels' titles, where a long one must not outweigh its ancestors."""
    counts = vocabulary.count(words)
    lengths = np.maximum(counts[:, : len(vocabulary.pieces)].sum(axis=1), 1)
    return sparse.diags_array((lengths**-0.5).astype(np.float32)) @ counts.sqrt()


def residual_layer[Array: Any](plain: Array, head: Mapping[str, Array]) -> Array:
    """The hidden layer, added to its input. Ranking, training and explaining all use this one,
    so it keeps to what NumPy and torch have in common."""
    return plain + (plain @ head["inner"] + head["bias"]).clip(min=0) @ head["outer"]


def compact(bags: sparse.csr_array) -> tuple[Ints, sparse.csr_array]:
    """The columns in use, and the table with only those."""
    used = np.zeros(bags.shape[1], bool)
    used[bags.indices] = True
    columns = np.flatnonzero(used)
    renumbered = np.empty(len(used), bags.indices.dtype)
    renumbered[columns] = np.arange(len(columns))
    shape = bags.shape[0], len(columns)
    return columns, sparse.csr_array((bags.data, renumbered[bags.indices], bags.indptr), shape)


@dataclass(frozen=True, eq=False)
class WordsEncoder:
    vocabulary: Vocabulary
    singles: Quantised
    """Vectors of the pieces and stems."""
    pairs: Quantised
    head: dict[str, Floats]

    @classmethod
    def load(cls, folder: ArrayStore) -> WordsEncoder:
        head = (folder / "head").arrays()
        return cls(
            Vocabulary.load(folder / "vocabulary"),
            Quantised.load(folder / "singles"),
            Quantised.load(folder / "pairs"),
            {name: values.astype(np.float32) for name, values in head.items()},
        )

    def save(self, folder: ArrayStore) -> None:
        self.vocabulary.save(folder / "vocabulary")
        self.singles.save(folder / "singles")
        self.pairs.save(folder / "pairs")
        (folder / "head").put(**{name: v.astype(np.float16) for name, v in self.head.items()})

    def encode(self, bags: sparse.csr_array) -> Floats:
        """A unit vector for each row of `text_token_weights`."""
        return unit(residual_layer(unit(self.sum_tokens(bags)), self.head))

    def encode_titles(self, titles: Sequence[str]) -> Floats:
        """What each title adds to its label's vector."""
        return self.sum_tokens(title_token_weights(self.vocabulary, Words.of(titles)))

    def encode_words(self, words: Words) -> list[Floats]:
        """For each text, a row for each word that has tokens: their sum, with its pairs'."""
        positions, tokens, _ = self.vocabulary.occurrences(words)
        positions, rows = np.unique(positions, return_inverse=True)
        shape = len(positions), len(self.vocabulary)
        sums = self.sum_tokens(
            sparse.csr_array((np.ones(len(rows), np.float32), (rows, tokens)), shape)
        )
        return np.split(sums, np.searchsorted(positions, np.cumsum(words.lengths)[:-1]))

    def sum_tokens(self, bags: sparse.csr_array) -> Floats:
        tokens, weights = compact(bags)
        return np.asarray(weights @ self.token_vectors(tokens))

    def token_vectors(self, tokens: Ints) -> Floats:
        """The tokens must ascend."""
        split = np.searchsorted(tokens, len(self.singles))
        pairs = tokens[split:] - len(self.singles)
        return np.concatenate([self.singles[tokens[:split]], self.pairs[pairs]])
