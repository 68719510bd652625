"""Weigh the candidates by all the views' opinions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, top_k
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS
from examiner_app.ltr.calibration import Calibration, Inputs, blend_inputs, group_inputs
from examiner_app.ltr.candidates import Candidates, Panel
from examiner_app.ltr.features import build_features, view_features
from examiner_app.ltr.network import RankerNetwork
from examiner_app.storage.array_store import ArrayStore
from examiner_app.views.base import FeatureColumns

SHORTLIST = 24
"""How many candidates the cross-encoder reads."""
UNRETRIEVED = 0.004
"""No group outside the candidates is called likelier than this, and no place with groups beneath
it less likely. So asking about further groups never changes a place's probability."""
_ASKED_AT_ONCE = 300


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
    merit: RankerNetwork
    blend: Floats
    calibration: Calibration

    @classmethod
    def load(cls, folder: ArrayStore) -> Ranker:
        return cls(
            RankerNetwork.load(folder / "merit"),
            folder.array("blend"),
            Calibration((folder / "calibration").arrays()),
        )

    def save(self, folder: ArrayStore) -> None:
        self.merit.save(folder / "merit")
        folder.put(blend=self.blend)
        (folder / "calibration").put(**self.calibration.weights)

    def inputs(self, scored: ScoredCandidates) -> Inputs:
        logits, columns = scored.logits, scored.columns
        if scored.candidates.by_view.keys().isdisjoint((BI_ENCODER, CROSS_ENCODER)):
            return group_inputs("groups.quick", logits, columns, scored.extra)
        scores = blend_inputs(logits, columns) @ self.blend
        return group_inputs("groups.deep", scores, columns, scored.extra)

    def confidences(self, scored: ScoredCandidates) -> Floats:
        return self.calibration(self.inputs(scored))


def score_others(panel: Panel, ranker: Ranker, scored: ScoredCandidates, nodes: Ints) -> Floats:
    """Probabilities of groups that no view proposed. Each is compared with the candidates alone,
    so that it comes out the same whatever else was asked."""
    parts: list[Floats] = [np.zeros(0)]
    for part in chunks(len(nodes), _ASKED_AT_ONCE):
        both = weigh(panel, ranker.merit, scored.candidates, nodes[part])
        parts.append(ranker.confidences(both)[-both.extra :])
    likely = np.concatenate(parts)
    return likely * UNRETRIEVED / (likely + UNRETRIEVED)


def weigh(
    panel: Panel, merit: RankerNetwork, candidates: Candidates, others: Ints | None = None
) -> ScoredCandidates:
    nodes, extra = candidates.candidates(), 0
    if others is not None:
        nodes, extra = np.append(nodes, others), len(others)
    columns = build_features(panel.bundle, candidates.encoded, candidates.by_view, nodes, extra)
    logits = merit(columns, extra)
    if NEIGHBOURS in candidates.by_view and not panel.bundle.corpora:
        # A few decisions are thin evidence: taken at full weight, they cost more than they gave.
        # One on a near-identical patent is not.
        say = np.interp(columns[f"{NEIGHBOURS}.top_likeness"][0], (0.75, 0.9), (0.5, 1))
        unvoted = {n: c for n, c in columns.items() if not n.startswith((NEIGHBOURS, GRAPH))}
        logits = say * logits + (1 - say) * merit(unvoted, extra)
    return ScoredCandidates(
        candidates, nodes, {n: c for n, c in columns.items() if c.ndim == 1}, logits, extra
    )


def weigh_closely(
    panel: Panel, merit: RankerNetwork, scored_sets: Sequence[ScoredCandidates]
) -> list[ScoredCandidates]:
    """Weigh again after the transformers have read the best candidates."""
    shortlists = [scored.nodes[top_k(scored.logits, SHORTLIST)] for scored in scored_sets]
    candidate_sets = panel.hear_closely([scored.candidates for scored in scored_sets], shortlists)
    return [
        _weigh_again(panel, merit, *pair) for pair in zip(scored_sets, candidate_sets, strict=True)
    ]


def _weigh_again(
    panel: Panel, merit: RankerNetwork, scored: ScoredCandidates, candidates: Candidates
) -> ScoredCandidates:
    """Merits owe nothing to the transformers, so they stand unless those add a candidate."""
    if not np.array_equal(candidates.candidates(), scored.nodes):
        return weigh(panel, merit, candidates)
    added = {n: o for n, o in candidates.by_view.items() if n not in scored.candidates.by_view}
    columns = scored.columns | view_features(
        panel.bundle.scheme, added, scored.nodes, np.ones(len(scored.nodes), bool)
    )
    return replace(scored, candidates=candidates, columns=columns)
