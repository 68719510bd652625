"""Weigh the candidates by all the views' opinions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, best
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, GRAPH, NEIGHBOURS
from examiner_app.ltr.calibration import Calibration, Inputs, blend_inputs, group_inputs
from examiner_app.ltr.candidates import Hearing, Panel
from examiner_app.ltr.features import features, view_features
from examiner_app.ltr.network import Merit
from examiner_app.storage.array_store import Columns
from examiner_app.views.base import Details

SHORTLIST = 24
"""How many candidates the cross-encoder reads."""
UNRETRIEVED = 0.004
"""No group outside the candidates is called likelier than this, and no place with groups beneath
it less likely. So asking about further groups never changes a place's probability."""
_ASKED_AT_ONCE = 300


@dataclass(frozen=True, eq=False)
class Weighing:
    hearing: Hearing
    nodes: Ints
    columns: Details
    merits: Floats
    extra: int = 0
    """So many nodes, at the end, were asked about and are no candidates."""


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
            return group_inputs("groups.quick", merits, columns, weighing.extra)
        scores = blend_inputs(merits, columns) @ self.blend
        return group_inputs("groups.deep", scores, columns, weighing.extra)

    def confidences(self, weighing: Weighing) -> Floats:
        return self.calibration(self.inputs(weighing))


def score_others(panel: Panel, ranker: Ranker, weighing: Weighing, nodes: Ints) -> Floats:
    """Probabilities of groups that no view proposed. Each is compared with the candidates alone,
    so that it comes out the same whatever else was asked."""
    parts: list[Floats] = [np.zeros(0)]
    for part in chunks(len(nodes), _ASKED_AT_ONCE):
        both = weigh(panel, ranker.merit, weighing.hearing, nodes[part])
        parts.append(ranker.confidences(both)[-both.extra :])
    likely = np.concatenate(parts)
    return likely * UNRETRIEVED / (likely + UNRETRIEVED)


def weigh(panel: Panel, merit: Merit, hearing: Hearing, others: Ints | None = None) -> Weighing:
    nodes, extra = hearing.candidates(), 0
    if others is not None:
        nodes, extra = np.append(nodes, others), len(others)
    columns = features(panel.bundle, hearing.reading, hearing.opinions, nodes, extra)
    merits = merit(columns, extra)
    if NEIGHBOURS in hearing.opinions and not panel.bundle.corpora:
        # A few decisions are thin evidence: taken at full weight, they cost more than they gave.
        # One on a near-identical patent is not.
        say = np.interp(columns[f"{NEIGHBOURS}.top_likeness"][0], (0.75, 0.9), (0.5, 1))
        unvoted = {n: c for n, c in columns.items() if not n.startswith((NEIGHBOURS, GRAPH))}
        merits = say * merits + (1 - say) * merit(unvoted, extra)
    return Weighing(
        hearing, nodes, {n: c for n, c in columns.items() if c.ndim == 1}, merits, extra
    )


def weigh_closely(panel: Panel, merit: Merit, weighings: Sequence[Weighing]) -> list[Weighing]:
    """Weigh again after the transformers have read the best candidates."""
    shortlists = [weighing.nodes[best(weighing.merits, SHORTLIST)] for weighing in weighings]
    hearings = panel.hear_closely([weighing.hearing for weighing in weighings], shortlists)
    return [_weigh_again(panel, merit, *pair) for pair in zip(weighings, hearings, strict=True)]


def _weigh_again(panel: Panel, merit: Merit, weighing: Weighing, hearing: Hearing) -> Weighing:
    """Merits owe nothing to the transformers, so they stand unless those add a candidate."""
    if not np.array_equal(hearing.candidates(), weighing.nodes):
        return weigh(panel, merit, hearing)
    added = {n: o for n, o in hearing.opinions.items() if n not in weighing.hearing.opinions}
    columns = weighing.columns | view_features(
        panel.bundle.scheme, added, weighing.nodes, np.ones(len(weighing.nodes), bool)
    )
    return replace(weighing, hearing=hearing, columns=columns)
