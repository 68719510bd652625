"""What every view gets, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Flags, Floats, Ints, top_k
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.transformer_pass import TransformerOutput, TransformerPass

FeatureColumns = dict[str, Floats]
"""By name: a value for each label, or a square table with one for each pair."""
FLOOR = 1e-4
"""The share of a label that a voting view did not mention."""


@dataclass(frozen=True, eq=False)
class ViewScores:
    top_labels: Ints
    """Best first."""
    shares: Floats
    """The view's scores for those, as shares of one."""
    log_share_of: Callable[[Ints], Floats]
    """The log share of any labels."""
    features: Callable[[Ints, Flags], FeatureColumns]
    """Its further features for the ranker. The flags mark the context: each label is
    compared with those labels, and with no others."""
    neighbours: tuple[Neighbour, ...] = ()
    partial: bool = False
    """True when the view scored only its top labels, and says nothing of the rest."""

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


type ViewResults = Sequence[ViewScores | None]
"""For each patent of a batch; None where the view has no data for it."""


@dataclass(frozen=True, eq=False)
class Batch:
    bundle: Bundle
    patents: Sequence[EncodedPatent]
    corpora: Sequence[Corpus] = ()
    """The bundle's, and the examiner's finished patents."""
    shortlists: Sequence[Ints] = ()
    """For the views that rerank: each patent's best candidates."""
    transformer: TransformerPass | None = None
    results: dict[str, ViewResults] = field(default_factory=dict)
    """Of the views that have run, by name."""

    @property
    def no_data(self) -> ViewResults:
        return [None] * len(self.patents)

    @cached_property
    def transformer_outputs(self) -> list[TransformerOutput]:
        """One pass serves the bi-encoder and the cross-encoder. Empty without a transformer."""
        return self.transformer.run(self.patents, self.shortlists) if self.transformer else []


def look_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The values at ascending keys; zero for a key that is not there."""
    if not len(keys):
        return np.zeros(len(wanted), np.float32)
    slots = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[slots] == wanted, values[slots], 0)
