"""The bi-encoder view: a transformer's vector of the key passages against every label's."""

import numpy as np

from examiner_app.views.base import Batch, ViewResults
from examiner_app.views.words import score_vectors


def score(batch: Batch) -> ViewResults:
    if not (outputs := batch.transformer_outputs):
        return batch.no_data
    return score_vectors(batch.bundle, np.stack([output.vector for output in outputs]))
