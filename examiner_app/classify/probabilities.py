"""One patent's calibrated probabilities, for groups and for the places above them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, top_k
from examiner_app.domain.scheme import Scheme
from examiner_app.ltr.calibration import place_inputs
from examiner_app.ltr.ranker import Ranker

UNRETRIEVED = 0.004
"""No group outside the candidates is called likelier than this, and no place with groups beneath
it less likely. So asking about further groups never changes a place's probability."""


@dataclass(frozen=True, eq=False)
class Probabilities:
    groups: Ints
    of_groups: Floats
    """That an office gives each."""
    places: Ints
    """The candidates and their ancestors, ascending."""
    of_places: Floats
    """That an office gives a group at or beneath each. None is below that of a descendant."""

    @classmethod
    def of(cls, scheme: Scheme, ranker: Ranker, groups: Ints, of_groups: Floats) -> Self:
        places = np.unique(scheme.lineages(groups).indices)
        inputs = place_inputs(scheme, groups, of_groups, places)
        likely = np.maximum(ranker.calibration(inputs), UNRETRIEVED)
        own = places.searchsorted(groups)
        is_leaf = scheme.ends[groups] == groups + 1
        likely[own] = np.where(is_leaf, of_groups, np.maximum(likely[own], of_groups))
        for depth in range(scheme.depths[places].max(), 0, -1):
            at = np.flatnonzero(scheme.depths[places] == depth)
            np.maximum.at(likely, places.searchsorted(scheme.parents[places[at]]), likely[at])
        return cls(groups, of_groups, places, likely)

    def with_extra(self, groups: Ints, likely: Floats) -> Self:
        """These keep their order, under the limit."""
        limited = likely * UNRETRIEVED / (likely + UNRETRIEVED)
        return replace(
            self,
            groups=np.append(self.groups, groups),
            of_groups=np.append(self.of_groups, limited),
        )

    def ranked_groups(self, wanted: Flags) -> tuple[Ints, Floats]:
        order = top_k(self.of_groups, len(self.groups))
        order = order[wanted[self.groups[order]]]
        return self.groups[order], self.of_groups[order]
