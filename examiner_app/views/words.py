"""The words view: the whole document's vector against every label's."""

from collections.abc import Sequence

import numpy as np

from examiner_app.bundle.bundle import Bundle
from examiner_app.domain.arrays import Floats, Ints, softmax, unit
from examiner_app.domain.ranking import WORDS
from examiner_app.encoders.reading import Reading
from examiner_app.views.opinion import Details, Opinion

FAVOURITES = 150


class WordsView:
    name = WORDS

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def consider(self, reading: Reading) -> Opinion:
        return self.consider_all([reading])[0]

    def consider_all(self, readings: Sequence[Reading]) -> list[Opinion]:
        return vector_opinions(self._bundle, np.stack([reading.vector for reading in readings]))


def vector_opinions(bundle: Bundle, vectors: Floats) -> list[Opinion]:
    """Opinions from unit vectors in the label space."""
    index, parents = bundle.labels, bundle.scheme.parents

    def opinion(vector: Floats, favourites: Ints, scores: Floats) -> Opinion:
        def details(nodes: Ints) -> Details:
            labels = index.vectors[np.stack([nodes, parents[nodes]])]
            own, above = labels @ vector
            likeness = unit(labels[0]) @ unit(labels[0]).T - np.eye(len(nodes), dtype=np.float32)
            shares = softmax(index.score(vector, nodes))
            return {
                "match": own,
                "match_over_parent": own - above,
                "like_rivals": likeness @ shares,
                "twin_of_rivals": np.log(np.exp(10 * (likeness - 1)) @ shares),
                "likeness": np.exp(6 * (likeness - 1)),
                "best_score": np.full(len(nodes), scores[0]),
            }

        return Opinion.of_scores(
            favourites, scores, lambda nodes: index.score(vector, nodes), details
        )

    return list(map(opinion, vectors, *index.search(vectors, FAVOURITES)))
