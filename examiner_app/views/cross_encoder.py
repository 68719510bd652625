"""The cross-encoder view: the transformer reads each shortlisted label beside the patent.

It reads the label's vector as one token, and not the label's text.
"""

from dataclasses import replace

import numpy as np

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import BI_ENCODER
from examiner_app.views.base import Batch, ViewResults, ViewScores, look_up


def score(batch: Batch) -> ViewResults:
    if not (outputs := batch.transformer_outputs):
        return batch.no_data
    rows = zip(batch.results[BI_ENCODER], batch.shortlists, outputs, strict=True)
    return [bi and _rescore(bi, shortlist, output.additions) for bi, shortlist, output in rows]


def _rescore(bi_encoder: ViewScores, shortlist: Ints, additions: Floats) -> ViewScores:
    """Divide anew among the shortlist what the bi-encoder gave to it."""
    order = np.argsort(shortlist)
    nodes, before = shortlist[order], np.exp(bi_encoder.log_share_of(shortlist[order]))
    after = before * np.exp(additions[order])
    shares = after * min(before.sum(), 1) / max(after.sum(), 1e-30)
    changes = np.log((shares + 1e-30) / (before + 1e-30))
    view_scores = ViewScores.of_votes(
        nodes, shares, lambda others, _: {"change": look_up(nodes, changes, others)}
    )
    return replace(view_scores, partial=True)
