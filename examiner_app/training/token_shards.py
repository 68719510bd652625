"""The transformer's training texts as tokens, in shards on disk, so that a GPU need not wait."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from tokenizers import Tokenizer

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.stored_transformer import tokenise
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import WordsEncoder, text_token_weights
from examiner_app.training.examples import Examples
from examiner_app.training.word_shards import Texts

PADDING = -1


@dataclass(frozen=True, eq=False)
class TokenShard:
    tokens: Ints
    labels: sparse.csr_array
    weights: Floats
    targets: Floats
    """The words view's vectors, for a transformer that has yet to learn their space."""

    @classmethod
    def of(cls, texts: Texts, tokenizer: Tokenizer, limit: int, words: WordsEncoder | None) -> Self:
        tokens = np.full((len(texts.texts), limit), PADDING, np.int32)
        for row, numbers in zip(tokens, tokenise(tokenizer, texts.texts, limit)[0], strict=True):
            row[: len(numbers)] = numbers
        targets: Floats = np.zeros((len(tokens), 0), np.float32)
        if words:
            targets = words.encode(text_token_weights(words.vocabulary, Words.of(texts.texts)))
        return cls(tokens, texts.labels, texts.weights.astype(np.float32), targets)

    @classmethod
    def load(cls, folder: ArrayStore) -> Self:
        """Copied, so that no file stays mapped."""
        tokens, weights, targets = map(folder.array, ("tokens", "weights", "targets"))
        return cls(tokens.copy(), folder.table("labels").copy(), weights.copy(), targets.copy())

    def save(self, folder: ArrayStore) -> None:
        folder.put(tokens=self.tokens, weights=self.weights, targets=self.targets)
        folder.put_table("labels", self.labels)


def most_trusted(examples: Examples, share: float) -> Examples:
    """Of fewer patents than there are, each shard gives its most trusted and newest."""
    order = np.lexsort((examples.ages, -examples.weights))
    return examples[order[: math.ceil(share * len(examples))]]
