"""The one result type that every view returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Flags, Floats, Ints, top_k
from examiner_app.text.encoded_patent import EncodedPatent

FeatureColumns = dict[str, Floats]
"""By name: a value for each label, or a square table of how the labels stand to one another."""
FLOOR = 1e-4
"""The share of a label that a voting view did not mention."""


@dataclass(frozen=True, eq=False)
class ViewScores:
    top_labels: Ints
    """The labels that the view thinks of, best first."""
    shares: Floats
    """How the view divides its belief among them."""
    log_share_of: Callable[[Ints], Floats]
    """The log share of any labels."""
    features: Callable[[Ints, Flags], FeatureColumns]
    """What else it can tell the ranker about them. The flags mark the context: each label is
    compared with those labels, and with no others."""
    neighbours: tuple[Neighbour, ...] = ()
    partial: bool = False
    """True when the view read only its favourites, and has no say on the rest."""

    @classmethod
    def of_scores(
        cls,
        nodes: Ints,
        scores: Floats,
        score: Callable[[Ints], Floats],
        features: Callable[[Ints, Flags], FeatureColumns],
    ) -> ViewScores:
        """From a view that can score any label; `scores` are those of its best, descending."""
        weights = np.exp(scores - scores[0])
        total = scores[0] + np.log(weights.sum())
        return cls(nodes, weights / weights.sum(), lambda others: score(others) - total, features)

    @classmethod
    def of_votes(
        cls,
        nodes: Ints,
        shares: Floats,
        features: Callable[[Ints, Flags], FeatureColumns],
        neighbours: tuple[Neighbour, ...] = (),
    ) -> ViewScores:
        """From a view that knows only the labels it names, which must ascend."""
        order = top_k(shares, len(shares))
        return cls(
            nodes[order],
            shares[order],
            lambda others: np.log(look_up(nodes, shares, others) + FLOOR),
            features,
            neighbours,
        )


@dataclass(frozen=True, slots=True)
class Neighbour:
    corpus: Corpus
    row: int
    similarity: float


class View(Protocol):
    name: str

    def consider(self, encoded: EncodedPatent) -> ViewScores | None:
        """None when the view has no data to go on."""


def look_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The values at ascending keys; zero for a key that is not there."""
    if not len(keys):
        return np.zeros(len(wanted), np.float32)
    slots = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[slots] == wanted, values[slots], 0)
