"""The graph view: votes of the patents nearest by their GraphSAGE vectors."""

from collections.abc import Sequence

import numpy as np

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import GRAPH
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import ViewScores
from examiner_app.views.voting import VOTERS, vote

SHARPNESS = 20.0


class GraphView:
    name = GRAPH

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        self._corpora = corpora

    def consider(self, encoded: EncodedPatent) -> ViewScores | None:
        def find(corpus: Corpus) -> tuple[Ints, Floats]:
            assert corpus.graph
            rows, cosines = corpus.graph.search(encoded.graph_vector[None], VOTERS + 1)
            return rows[0], cosines[0]

        return vote(encoded, self._corpora, find, lambda cosines: np.exp(SHARPNESS * (cosines - 1)))
