"""The paper's ranker as a baseline: linear in the views' scores, with the RankNet loss.

As in the paper, the candidates are each view's top ten. It is fitted on the dev patents.
"""

import numpy as np
from rig import DEV, TEST, bundle, show
from sklearn.linear_model import LogisticRegression

from examiner_app import Classifier, read_patents
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS, VIEWS
from examiner_app.evaluation.metrics import RankedList, ranking_scores
from examiner_app.ltr.ranker import weigh, weigh_closely
from examiner_app.text.encoded_patent import encode_patents

PANELS = {
    "the paper's four views": (BI_ENCODER, CROSS_ENCODER, NEIGHBOURS, GRAPH),
    "all six views": VIEWS,
}


def hear(classifier, path):
    patents, panel, merit = list(read_patents(path)), classifier.panel, classifier.ranker.merit
    for start in range(0, len(patents), 64):
        encoded_patents = [
            r
            for r in encode_patents(patents[start : start + 64], classifier.bundle.model)
            if not r.statement
        ]
        scored_sets = [
            weigh(panel, merit, candidates) for candidates in panel.hear(encoded_patents)
        ]
        yield from (w.candidates for w in weigh_closely(panel, merit, scored_sets))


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
    dev, test = list(hear(full, DEV)), list(hear(full, TEST))
    for name, panel_views in PANELS.items():
        weights = fit(case(full, candidates, panel_views) for candidates in dev)
        tested = (case(full, candidates, panel_views) for candidates in test)
        result = ranking_scores(
            [
                RankedList(symbols[np.argsort(-scores @ weights)], truth)
                for symbols, scores, truth in tested
            ]
        )
        show(
            f"linear RankNet over {name}: NDCG@10", result["NDCG@10"], f"(P@1 {result['P@1']:.3f})"
        )
