"""The words view's training texts as tokens, in shards on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.passages import Part, passages_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import chunks
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import text_token_weights
from examiner_app.training.examples import Examples

PAIR_WEIGHT = 0.5
PASSAGE_WEIGHT = 0.5
"""Of a claim or a paragraph, against the abstract."""


@dataclass(frozen=True, eq=False)
class Texts:
    texts: list[str]
    labels: sparse.csr_array
    """Texts by nodes, with each label's gain."""
    weights: Floats

    @classmethod
    def of(cls, examples: Examples) -> Self:
        """Each patent's lead, and then its further passages."""
        more = [(row, text) for row, p in enumerate(examples.patents) for text in _passages(p)]
        rows = np.array([*range(len(examples)), *(row for row, _ in more)], int)
        return cls(
            [*(patent.lead for patent in examples.patents), *(text for _, text in more)],
            examples.label_gains[rows],
            examples.weights[rows]
            * np.where(np.arange(len(rows)) < len(examples), 1, PASSAGE_WEIGHT),
        )

    def __getitem__(self, rows: slice) -> Texts:
        return Texts(self.texts[rows], self.labels[rows], self.weights[rows])


def _passages(patent: Patent) -> list[str]:
    """Under the title, as they are ranked: a main claim, what others add, and the description."""
    if not (patent.claims or patent.description):
        return []
    parts: dict[Part, list[str]] = {part: [] for part in Part}
    for passage in passages_of(patent):
        parts[passage.part].append(passage.model_input)
    chosen = [
        *parts[Part.INDEPENDENT_CLAIM][: bool(patent.abstract)],
        " ".join(parts[Part.DEPENDENT_CLAIM]),
        " ".join(parts[Part.DESCRIPTION]),
    ]
    return [f"{patent.title}\n{text}" for text in chosen if text]


def with_pair_weight(vocabulary: Vocabulary, bags: sparse.csr_array) -> sparse.csr_array:
    bags.data[bags.indices >= vocabulary.first_pair] *= PAIR_WEIGHT
    return bags


@dataclass(frozen=True, eq=False)
class Shard:
    bags: sparse.csr_array
    labels: sparse.csr_array
    weights: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, parts: Sequence[Texts]) -> Self:
        texts = [text for part in parts for text in part.texts]
        bags = [
            text_token_weights(vocabulary, Words.of(texts[p])) for p in chunks(len(texts), 4096)
        ]
        return cls(
            with_pair_weight(vocabulary, sparse.vstack(bags, format="csr")),
            sparse.vstack([part.labels for part in parts], format="csr"),
            np.concatenate([part.weights for part in parts], dtype=np.float32),
        )

    @classmethod
    def load(cls, folder: ArrayStore) -> Self:
        """Copied, so that no file stays mapped."""
        return cls(
            folder.table("bags").copy(),
            folder.table("labels").copy(),
            folder.array("weights").copy(),
        )

    def save(self, folder: ArrayStore) -> None:
        folder.put_table("bags", self.bags)
        folder.put_table("labels", self.labels)
        folder.put(weights=self.weights)


def column_counts(table: sparse.csr_array) -> Ints:
    return np.bincount(table.indices, minlength=table.shape[1])
