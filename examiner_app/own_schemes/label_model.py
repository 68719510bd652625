"""Learn how far to trust each labelling function, and merge their votes into weak labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, unit
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.sources import KINDS, Sources

USUAL_PRECISION = np.array([0.9, 0.85, 0.85, 0.7])[:, None]
"""Of each kind of source, until the patents or the reviews say otherwise."""
USUAL_WEIGHT, AGREEMENT_WEIGHT = 6.0, 10.0
"""As so many reviews."""
AGREEING = 0.3
"""A vote agrees with the other sources if its patent has this cosine with the mean of theirs."""
LEAST_VOTES = 3
WEAK_CUT = 0.25
"""The share of a class's trust that makes a weak label."""


@dataclass(frozen=True)
class SourceFigures:
    symbol: str
    source: str
    coverage: int
    """How many patents it votes for."""
    overlap: int
    """Of those, how many another source of the class votes for too."""
    conflicts: int
    """How many of them the other sources of the class find unlike their own patents."""
    judged: int
    confirmed: int
    trust: float
    """Its estimated precision."""


def figures_table(figures: Iterable[Mapping[str, Any]]) -> list[list[str]]:
    """The header, then a row for each of `SourceFigures` as a dictionary."""
    rows = (
        [
            f["symbol"],
            f["source"],
            *(f"{f[name]:,}" for name in ("coverage", "overlap", "conflicts")),
            f"{f['confirmed']:,} of {f['judged']:,}" if f["judged"] else "",
            f"{f['trust']:.0%}",
        ]
        for f in figures
    )
    return [
        ["Class", "Source", "Coverage", "Overlap", "Conflicts", "Right in reviews", "Trust"],
        *rows,
    ]


class LabelModel:
    """A source's precision is estimated from its agreement with the class's other sources, and
    from the reviews of the patents that it votes for. Its vote weighs as the odds of that."""

    def __init__(self, sources: Sources, cast: Flags, vectors: Floats | None) -> None:
        """`vectors` are needed where a class has several sources."""
        self._sources, self._cast = sources, cast
        self._coverage = cast.sum(axis=1)
        self._doubted = np.zeros(cast.shape, bool)
        self._compared = np.zeros(self._coverage.shape, bool)
        active = self._coverage >= LEAST_VOTES
        for kind, node in np.argwhere(
            (self._coverage > 0) & (active.sum(axis=0) > active)
        ).tolist():
            assert vectors is not None
            others = [k for k in np.flatnonzero(active[:, node]).tolist() if k != kind]
            means = [vectors[cast[k, :, node]].mean(axis=0, dtype=np.float32) for k in others]
            rows = np.flatnonzero(cast[kind, :, node] & ~cast[others, :, node].any(axis=0))
            cosines = vectors[rows].astype(np.float32) @ unit(np.array(means)).T
            self._doubted[kind, rows, node] = cosines.max(axis=1) < AGREEING
            self._compared[kind, node] = True
        self.learn(cast[:, :0], np.zeros((0, cast.shape[2])))

    def learn(self, cast: Flags, verdicts: Floats) -> None:
        """From the votes on reviewed patents, and the verdicts, which are NaN where none is."""
        self._judged = (cast & ~np.isnan(verdicts)).sum(axis=1)
        self._confirmed = (cast & (verdicts == 1)).sum(axis=1)
        agreement = 1 - self._doubted.sum(axis=1) / self._coverage.clip(min=1)
        weight = self._compared * np.minimum(self._coverage, AGREEMENT_WEIGHT)
        right = USUAL_PRECISION * (USUAL_WEIGHT + weight * agreement) + self._confirmed
        self.trust: Floats = right / (USUAL_WEIGHT + weight + self._judged)

    @property
    def weights(self) -> Floats:
        """Sources by classes."""
        return np.asarray(self.trust / (1 - self.trust))

    @property
    def shares(self) -> Floats:
        """Of each class's weight, among the sources that vote for any patent."""
        weights = self.weights * np.minimum(self._coverage / LEAST_VOTES, 1)
        return np.asarray(weights / weights.sum(axis=0).clip(min=1e-9), np.float32)

    def targets(self) -> Floats:
        """Patents by classes: the weighted share of votes, at or beneath the class."""
        shares = np.einsum("spc,sc->pc", self._cast, self.shares, dtype=np.float32)
        return self._definition.up_the_tree(shares)

    def figures(self) -> list[SourceFigures]:
        cast = self._cast
        overlap = (cast & (cast.sum(axis=0, dtype=np.uint8) > 1)).sum(axis=1)
        conflicts = self._doubted.sum(axis=1)
        counts = np.stack([self._coverage, overlap, conflicts, self._judged, self._confirmed])
        return [
            SourceFigures(
                line.symbol,
                "title" if KINDS[kind] == "description" and not line.description else KINDS[kind],
                *counts[:, kind, node].tolist(),
                trust=float(self.trust[kind, node]),  # type: ignore[misc]
            )
            for node, line in enumerate(self._definition.lines)
            for kind in np.flatnonzero(self._sources.present[:, node]).tolist()
        ]

    @property
    def _definition(self) -> SchemeDefinition:
        return self._sources.definition
