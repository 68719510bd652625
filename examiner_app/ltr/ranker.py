"""The ranker: a network over the features, a linear blend with the rerankers, and calibration."""

from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.errors import BundleError
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS
from examiner_app.ltr.calibration import (
    Calibration,
    Inputs,
    blend_inputs,
    first_inputs,
    group_inputs,
)
from examiner_app.ltr.candidates import Candidates
from examiner_app.ltr.network import RankerNetwork
from examiner_app.storage.array_store import ArrayStore
from examiner_app.views.base import FeatureColumns


@dataclass(frozen=True, eq=False)
class ScoredCandidates:
    candidates: Candidates
    nodes: Ints
    columns: FeatureColumns
    logits: Floats
    extra: int = 0
    """So many nodes, at the end, were asked about and are no candidates."""


@dataclass(frozen=True, eq=False)
class Ranker:
    network: RankerNetwork
    blend: Floats
    calibration: Calibration

    @classmethod
    def load(cls, folder: ArrayStore) -> Ranker:
        network = RankerNetwork.load(folder / "merit")
        if "revision.weight" not in network.weights:
            raise BundleError(
                "These weights were trained by Examiner 0.1.0. Train them again, "
                "and give them to `examiner build --model`."
            )
        return cls(network, folder.array("blend"), Calibration((folder / "calibration").arrays()))

    def save(self, folder: ArrayStore) -> None:
        self.network.save(folder / "merit")
        folder.put(blend=self.blend)
        (folder / "calibration").put(**self.calibration.weights)

    def logits(self, columns: FeatureColumns, extra: int, has_corpus: bool) -> Floats:
        logits = self.network(columns, extra)
        if has_corpus or (nearest := columns.get(f"{NEIGHBOURS}.top_likeness")) is None:
            return logits
        # The neighbours are only a few finished patents. At full weight they cost more accuracy
        # than they gave, unless one of them is very like this patent.
        weight = np.interp(nearest[0], (0.75, 0.9), (0.5, 1))
        unvoted = {n: c for n, c in columns.items() if not n.startswith((NEIGHBOURS, GRAPH))}
        return weight * logits + (1 - weight) * self.network(unvoted, extra)

    def calibration_inputs(self, scored: ScoredCandidates) -> Inputs:
        logits, columns = scored.logits, scored.columns
        if scored.candidates.by_view.keys().isdisjoint((BI_ENCODER, CROSS_ENCODER)):
            return group_inputs("groups.quick", logits, columns, scored.extra)
        scores = blend_inputs(logits, columns) @ self.blend
        return group_inputs("groups.deep", scores, columns, scored.extra)

    def first_if_right(self, scored: ScoredCandidates, likely: Floats) -> dict[int, float]:
        """For each candidate, the probability that an office which gives it puts it first."""
        inputs = first_inputs(likely, scored.columns)
        if inputs[0] not in self.calibration.weights:  # older weights
            return {}
        return dict(zip(scored.nodes.tolist(), self.calibration(inputs).tolist(), strict=True))

    def probabilities(self, scored: ScoredCandidates) -> Floats:
        return self.calibration(self.calibration_inputs(scored))
