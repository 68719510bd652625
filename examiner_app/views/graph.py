"""The graph view: votes of the patents nearest by their GraphSAGE vectors."""

import numpy as np

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import Batch, ViewResults, ViewScores
from examiner_app.views.voting import VOTERS, vote

SHARPNESS = 20.0


def score(batch: Batch) -> ViewResults:
    if not (batch.corpora and (graph := batch.bundle.model.graph)):
        return batch.no_data
    return [_score(batch, e, unit(e.weights @ graph.encode(e.bags))) for e in batch.patents]


def _score(batch: Batch, encoded: EncodedPatent, vector: Floats) -> ViewScores | None:
    def find(corpus: Corpus) -> tuple[Ints, Floats]:
        assert corpus.graph
        rows, cosines = corpus.graph.search(vector[None], VOTERS + 1)
        return rows[0], cosines[0]

    return vote(encoded, batch.corpora, find, lambda cosines: np.exp(SHARPNESS * (cosines - 1)))
