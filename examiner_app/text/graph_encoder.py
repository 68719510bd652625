"""GraphSAGE for a patent that was not in the graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Floats, unit
from examiner_app.storage.quantised import Quantised
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words_encoder import compact


def word_edges(vocabulary: Vocabulary, bags: sparse.csr_array) -> sparse.csr_array:
    """The edges from each text to its stems."""
    return bags[:, len(vocabulary.pieces) : vocabulary.first_pair]


@dataclass(frozen=True, eq=False)
class GraphEncoder:
    """A new patent changes no word node, so each word's message is computed once, in training."""

    vocabulary: Vocabulary
    messages: Quantised

    def encode(self, bags: sparse.csr_array) -> Floats:
        stems, edges = compact(word_edges(self.vocabulary, bags))
        return unit(np.asarray(edges @ self.messages[stems]))
