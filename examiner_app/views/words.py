"""The words view: the whole document's vector against every label's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Flags, Floats, Ints, softmax
from examiner_app.domain.ranking import WORDS
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.words_encoder import COSINE_SCALE
from examiner_app.views.base import FeatureColumns, ViewScores
from examiner_app.views.phrases import match_phrases

TOP_K = 150


class WordsView:
    name = WORDS

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def consider(self, encoded: EncodedPatent) -> ViewScores:
        return self.consider_all([encoded])[0]

    def consider_all(self, encoded_patents: Sequence[EncodedPatent]) -> list[ViewScores]:
        by_view = score_vectors(self._bundle, np.stack([r.vector for r in encoded_patents]))
        return list(map(self._in_detail, encoded_patents, by_view, strict=True))

    def _in_detail(self, encoded: EncodedPatent, view_scores: ViewScores) -> ViewScores:
        index, parents = self._bundle.labels, self._bundle.scheme.parents

        def features(nodes: Ints, context: Flags) -> FeatureColumns:
            labels, above = index.vectors[np.stack([nodes, parents[nodes]])] / COSINE_SCALE
            scores = index.score(encoded.vector, nodes)
            likeness = labels @ labels.T - np.eye(len(nodes), dtype=np.float32)
            shares = softmax(scores, context)
            return {
                **view_scores.features(nodes, context),
                "like_rivals": likeness @ shares,
                "twin_of_rivals": np.log(np.exp(10 * (likeness - 1)) @ shares),
                "likeness": np.exp(6 * (likeness - 1)),
                **match_phrases(encoded, labels, above, scores, context),
            }

        return replace(view_scores, features=features)


def score_vectors(bundle: Bundle, vectors: Floats) -> list[ViewScores]:
    """Opinions from unit vectors in the label space."""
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
