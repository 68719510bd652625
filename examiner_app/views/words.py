"""The words view: the whole document's vector against every label's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Flags, Floats, Ints, softmax
from examiner_app.domain.ranking import WORDS
from examiner_app.text.encoded_patent import Reading
from examiner_app.text.words_encoder import COSINE_SCALE
from examiner_app.views.base import Details, Opinion
from examiner_app.views.phrases import match_phrases

FAVOURITES = 150


class WordsView:
    name = WORDS

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def consider(self, reading: Reading) -> Opinion:
        return self.consider_all([reading])[0]

    def consider_all(self, readings: Sequence[Reading]) -> list[Opinion]:
        opinions = vector_opinions(self._bundle, np.stack([r.vector for r in readings]))
        return list(map(self._in_detail, readings, opinions, strict=True))

    def _in_detail(self, reading: Reading, opinion: Opinion) -> Opinion:
        index, parents = self._bundle.labels, self._bundle.scheme.parents

        def details(nodes: Ints, context: Flags) -> Details:
            labels, above = index.vectors[np.stack([nodes, parents[nodes]])] / COSINE_SCALE
            scores = index.score(reading.vector, nodes)
            likeness = labels @ labels.T - np.eye(len(nodes), dtype=np.float32)
            shares = softmax(scores, context)
            return {
                **opinion.details(nodes, context),
                "like_rivals": likeness @ shares,
                "twin_of_rivals": np.log(np.exp(10 * (likeness - 1)) @ shares),
                "likeness": np.exp(6 * (likeness - 1)),
                **match_phrases(reading, labels, above, scores, context),
            }

        return replace(opinion, details=details)


def vector_opinions(bundle: Bundle, vectors: Floats) -> list[Opinion]:
    """Opinions from unit vectors in the label space."""
    index, parents = bundle.labels, bundle.scheme.parents

    def opinion(vector: Floats, favourites: Ints, scores: Floats) -> Opinion:
        def details(nodes: Ints, context: Flags) -> Details:
            own, above = index.vectors[np.stack([nodes, parents[nodes]])] @ vector
            return {
                "match": own,
                "match_over_parent": own - above,
                "best_score": np.full(len(nodes), scores[0]),
            }

        return Opinion.of_scores(
            favourites, scores, lambda nodes: index.score(vector, nodes), details
        )

    return list(map(opinion, vectors, *index.search(vectors, FAVOURITES), strict=True))
