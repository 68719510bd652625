"""The cross-encoder view: a transformer reads each shortlisted label beside the patent.

The shipped one reads the label's vector as one token, and adds to the bi-encoder's score. One that
was trained with `--cross-encoder` reads the label's titles, and scores on its own.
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
    alone = batch.bundle.reads_label_text
    return [bi and _rescore(bi, nodes, output.additions, alone) for bi, nodes, output in rows]


def _rescore(bi_encoder: ViewScores, shortlist: Ints, additions: Floats, alone: bool) -> ViewScores:
    """Divide anew among the shortlist what the bi-encoder gave to it."""
    order = np.argsort(shortlist)
    nodes, before = shortlist[order], np.exp(bi_encoder.log_share_of(shortlist[order]))
    after = (1 if alone else before) * np.exp(additions[order] - additions.max())
    shares = after * min(float(before.sum()), 1) / max(float(after.sum()), 1e-30)
    changes = np.log((shares + 1e-30) / (before + 1e-30))
    view_scores = ViewScores.of_votes(
        nodes, shares, lambda others, _: {"change": look_up(nodes, changes, others)}
    )
    return replace(view_scores, partial=True)
