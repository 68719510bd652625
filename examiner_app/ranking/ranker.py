"""Weigh the candidates by all the views' opinions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, best
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS
from examiner_app.ranking.calibration import Calibration, Inputs, blend_inputs, group_inputs
from examiner_app.ranking.features import features, view_features
from examiner_app.ranking.merit import Merit
from examiner_app.ranking.panel import Hearing, Panel
from examiner_app.store.columns import Columns
from examiner_app.views.opinion import Details

SHORTLIST = 24
"""How many candidates the cross-encoder reads."""
_ASKED_AT_ONCE = 300


@dataclass(frozen=True, eq=False)
class Weighing:
    hearing: Hearing
    nodes: Ints
    columns: Details
    merits: Floats


@dataclass(frozen=True, eq=False)
class Ranker:
    merit: Merit
    blend: Floats
    calibration: Calibration

    @classmethod
    def load(cls, folder: Columns) -> Ranker:
        return cls(
            Merit.load(folder / "merit"),
            folder.array("blend"),
            Calibration((folder / "calibration").arrays()),
        )

    def save(self, folder: Columns) -> None:
        self.merit.save(folder / "merit")
        folder.put(blend=self.blend)
        (folder / "calibration").put(**self.calibration.weights)

    def inputs(self, weighing: Weighing) -> Inputs:
        merits, columns = weighing.merits, weighing.columns
        if weighing.hearing.opinions.keys().isdisjoint((BI_ENCODER, CROSS_ENCODER)):
            return group_inputs("groups.quick", merits, columns)
        return group_inputs("groups.deep", blend_inputs(merits, columns) @ self.blend, columns)

    def confidences(self, weighing: Weighing) -> Floats:
        return self.calibration(self.inputs(weighing))


def weigh(panel: Panel, merit: Merit, hearing: Hearing) -> Weighing:
    """Candidates are weighed in pairs, so a long list goes in parts, each with the proposed."""
    if len(hearing.asked) <= _ASKED_AT_ONCE:
        return _weigh_together(panel, merit, hearing)
    parts = [
        _weigh_together(panel, merit, replace(hearing, asked=hearing.asked[part]))
        for part in chunks(len(hearing.asked), _ASKED_AT_ONCE)
    ]
    nodes, firsts = np.unique(np.concatenate([part.nodes for part in parts]), return_index=True)
    columns = {
        name: np.concatenate([part.columns[name] for part in parts])[firsts]
        for name in parts[0].columns
    }
    return Weighing(hearing, nodes, columns, np.concatenate([p.merits for p in parts])[firsts])


def _weigh_together(panel: Panel, merit: Merit, hearing: Hearing) -> Weighing:
    nodes = hearing.candidates()
    columns = features(panel.bundle, hearing.reading, hearing.opinions, nodes)
    merits = merit(columns)
    if NEIGHBOURS in hearing.opinions and not panel.bundle.corpora:
        # A few decisions are thin evidence: taken at full weight, they cost more than they gave.
        # One on a near-identical patent is not.
        say = np.interp(columns[f"{NEIGHBOURS}.top_likeness"][0], (0.75, 0.9), (0.5, 1))
        unvoted = {n: c for n, c in columns.items() if not n.startswith((NEIGHBOURS, GRAPH))}
        merits = say * merits + (1 - say) * merit(unvoted)
    return Weighing(hearing, nodes, {n: c for n, c in columns.items() if c.ndim == 1}, merits)


def weigh_closely(
    panel: Panel, merit: Merit, weighings: Sequence[Weighing], wanted: Flags
) -> list[Weighing]:
    """Weigh again after the transformers have read the best of the wanted groups."""
    shortlists = []
    for weighing in weighings:
        inside = wanted[weighing.nodes]
        shortlists.append(weighing.nodes[inside][best(weighing.merits[inside], SHORTLIST)])
    hearings = panel.hear_closely([weighing.hearing for weighing in weighings], shortlists)
    return [_weigh_again(panel, merit, *pair) for pair in zip(weighings, hearings, strict=True)]


def _weigh_again(panel: Panel, merit: Merit, weighing: Weighing, hearing: Hearing) -> Weighing:
    """Merits owe nothing to the transformers, so they stand unless those add a candidate."""
    if not np.array_equal(hearing.candidates(), weighing.nodes):
        return weigh(panel, merit, hearing)
    added = {n: o for n, o in hearing.opinions.items() if n not in weighing.hearing.opinions}
    columns = weighing.columns | view_features(panel.bundle.scheme, added, weighing.nodes)
    return replace(weighing, hearing=hearing, columns=columns)
