"""The words view: the whole document's vector against every label's."""

from dataclasses import replace
from functools import partial

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Flags, Floats, Ints, softmax
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import Batch, FeatureColumns, ViewResults, ViewScores
from examiner_app.views.phrases import match_phrases

TOP_K = 150


def score(batch: Batch) -> ViewResults:
    plain = score_vectors(batch.bundle, np.stack([encoded.vector for encoded in batch.patents]))
    return [
        replace(scores, features=partial(_features, batch.bundle, encoded, scores))
        for encoded, scores in zip(batch.patents, plain, strict=True)
    ]


def _features(
    bundle: Bundle, encoded: EncodedPatent, plain: ViewScores, nodes: Ints, context: Flags
) -> FeatureColumns:
    labels, parents = bundle.unit_vectors_with_parents(nodes)
    scores = bundle.labels.score(encoded.vector, nodes)
    others = labels @ labels.T - np.eye(len(nodes), dtype=np.float32)
    shares = softmax(scores, context)
    return {
        **plain.features(nodes, context),
        "like_rivals": others @ shares,
        "twin_of_rivals": np.log(np.exp(10 * (others - 1)) @ shares),
        "likeness": np.exp(6 * (others - 1)),
        **match_phrases(encoded, labels, parents, scores, context),
    }


def score_vectors(bundle: Bundle, vectors: Floats) -> list[ViewScores]:
    """Score the labels for unit vectors in their space."""
    index, parents = bundle.labels, bundle.scheme.parents

    def view_scores(vector: Floats, top_labels: Ints, scores: Floats) -> ViewScores:
        def features(nodes: Ints, context: Flags) -> FeatureColumns:
            own, above = index.vectors[np.stack([nodes, parents[nodes]])] @ vector
            return {
                "match": own,
                "match_over_parent": own - above,
                "best_score": np.full(len(nodes), scores[0]),
            }

        return ViewScores.of_scores(
            top_labels, scores, lambda nodes: index.score(vector, nodes), features
        )

    return list(map(view_scores, vectors, *index.search(vectors, TOP_K), strict=True))
