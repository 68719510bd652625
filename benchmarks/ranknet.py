"""The paper's ranker as a baseline: linear in the views' scores, with the RankNet loss.

As in the paper, the candidates are each view's top ten. It is fitted on the dev patents.
"""

from itertools import batched

import numpy as np
from rig import DEV, TEST, bundle, show
from sklearn.linear_model import LogisticRegression

from examiner_app import Classifier, read_patents
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS
from examiner_app.evaluation.metrics import RankedList, ranking_scores
from examiner_app.text.encoded_patent import encode_usable
from examiner_app.views.registry import view_names

VIEW_SETS = {
    "the paper's four views": (BI_ENCODER, CROSS_ENCODER, NEIGHBOURS, GRAPH),
    "all six views": view_names(),
}


def retrieve(classifier, path):
    pipeline = classifier.pipeline
    for batch in batched(read_patents(path), 64, strict=False):
        for scored in pipeline.score(encode_usable(batch, pipeline.bundle.model.words)):
            yield scored.candidates


def case(classifier, candidates, views):
    nodes = np.unique(np.concatenate([candidates.by_view[view].top_labels[:10] for view in views]))
    symbols = np.array([classifier.scheme.symbols[node] for node in nodes])
    return (
        symbols,
        np.stack([candidates.by_view[view].log_share_of(nodes) for view in views], axis=1),
        candidates.encoded.patent.cpc,
    )


def fit(cases):
    """If linear, RankNet's log(1 + exp(wrong - right)) is logistic regression on pairs."""
    pairs = []
    for symbols, scores, truth in cases:
        right = np.isin(symbols, truth)
        pairs.append((scores[right, None] - scores[None, ~right]).reshape(-1, scores.shape[1]))
    gaps = np.concatenate(pairs)
    return (
        LogisticRegression(fit_intercept=False)
        .fit(np.vstack([gaps, -gaps]), np.repeat([1, 0], len(gaps)))
        .coef_[0]
    )


if __name__ == "__main__":
    full = Classifier.open(bundle(True))
    dev, test = list(retrieve(full, DEV)), list(retrieve(full, TEST))
    for name, views in VIEW_SETS.items():
        weights = fit(case(full, candidates, views) for candidates in dev)
        tested = (case(full, candidates, views) for candidates in test)
        result = ranking_scores(
            [
                RankedList(symbols[np.argsort(-scores @ weights)], truth)
                for symbols, scores, truth in tested
            ]
        )
        show(
            f"linear RankNet over {name}: NDCG@10", result["NDCG@10"], f"(P@1 {result['P@1']:.3f})"
        )
