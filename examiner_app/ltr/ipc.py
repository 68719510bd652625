"""From the probabilities of CPC groups to those of the IPC groups that they stand under."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Floats, Ints, maxima_by, sums_by
from examiner_app.domain.scheme import MAIN_GROUP
from examiner_app.ltr.calibration import Calibration, Inputs
from examiner_app.ltr.features import mass_beneath
from examiner_app.views.base import FLOOR


@dataclass(frozen=True, eq=False)
class IpcGroups:
    symbols: list[str]
    places: Ints
    """For each, the CPC group with its symbol, or else one that stands for it."""
    sums: Floats
    table: Floats

    @classmethod
    def of(cls, bundle: Bundle, nodes: Ints, likely: Floats) -> Self:
        scheme, numbers = bundle.scheme, dict[str, int]()
        mapped = [scheme.ipc_symbol(node) for node in nodes.tolist()]
        kept = np.flatnonzero(list(map(bool, mapped)))
        slots = np.array([numbers.setdefault(mapped[at], len(numbers)) for at in kept], np.int64)
        stand_ins = scheme.ipc_groups[nodes[kept][np.unique(slots, return_index=True)[1]]]
        pairs = zip(numbers, stand_ins.tolist(), strict=True)
        places = np.array([scheme.nodes.get(symbol, node) for symbol, node in pairs], np.int64)
        own, usage, count = likely[kept], bundle.usage[nodes[kept]], len(numbers)
        sums = sums_by(slots, own, count)
        # An IPC list is short. It has what an office finds inventive, and above all puts first.
        evidence = [
            sums,
            maxima_by(slots, own, count),
            sums_by(slots, own * (nodes[kept] == places[slots]), count),
            sums_by(slots, own * usage["first"], count),
            sums_by(slots, own * usage["inventive"], count),
            mass_beneath(scheme, nodes, likely, places),
            mass_beneath(scheme, nodes, likely, scheme.lift(places, MAIN_GROUP)),
            np.full(count, likely.sum()),
        ]
        columns = [np.log(values.clip(min=0) + 30 * FLOOR) for values in evidence]
        columns += [np.sqrt(sums), np.log1p(bundle.usage["given"][places])]
        columns += [np.log1p(bundle.usage["beneath"][places]), scheme.depths[places] == MAIN_GROUP]
        return cls(list(numbers), places, sums, np.stack(columns, axis=1))

    def inputs(self, view: str = "") -> Inputs:
        return f"{view}.ipc" if view else "ipc", self.table

    def probabilities(self, calibration: Calibration, view: str = "") -> Floats:
        """Weights that were never calibrated on IPC symbols give the chance of any such group."""
        inputs = self.inputs(view)
        return calibration(inputs) if inputs[0] in calibration.weights else -np.expm1(-self.sums)
