"""Ranking metrics with binary gains, as means over patents.

scikit-learn's want a dense table of patents by all labels. A test checks these against them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Flags, Floats

CUTOFFS = (1, 3, 5, 10)
DEPTH = CUTOFFS[-1]
BINS = 10
_DISCOUNTS = 1 / np.log2(np.arange(DEPTH) + 2)

Scores = dict[str, float]


@dataclass(frozen=True)
class RankedList:
    """One patent's ranking beside its true symbols, of which there is at least one."""

    ranked: Sequence[str]
    truth: Collection[str]
    confidences: Sequence[float] = ()

    @property
    def hits(self) -> list[bool]:
        return [symbol in self.truth for symbol in self.ranked[:DEPTH]]


@dataclass(frozen=True)
class Bin:
    labels: int
    confidence: float
    right: float


def ranking_scores(ranked_lists: Sequence[RankedList]) -> Scores:
    """P, R and NDCG at each cutoff. A short or empty ranking misses the rest."""
    hits = np.zeros((len(ranked_lists), DEPTH))
    for row, ranked_list in zip(hits, ranked_lists, strict=True):
        row[: len(ranked_list.hits)] = ranked_list.hits
    sizes = np.array([len(ranked_list.truth) for ranked_list in ranked_lists])
    found, gains = hits.cumsum(axis=1), (hits * _DISCOUNTS).cumsum(axis=1)
    ideal = _DISCOUNTS.cumsum()[np.minimum(np.arange(DEPTH), sizes[:, None] - 1)]
    tables = {
        "P": found / np.arange(1, DEPTH + 1),
        "R": found / sizes[:, None],
        "NDCG": gains / ideal,
    }
    return {"patents": len(ranked_lists)} | {
        f"{name}@{cutoff}": float(table[:, cutoff - 1].mean())
        for name, table in tables.items()
        for cutoff in CUTOFFS
    }


def reliability(ranked_lists: Sequence[RankedList]) -> list[Bin]:
    """The top ten's labels, in equally wide bins of confidence."""
    confidences: Floats = np.array(
        [c for ranked_list in ranked_lists for c in ranked_list.confidences[:DEPTH]]
    )
    hits: Flags = np.array([hit for ranked_list in ranked_lists for hit in ranked_list.hits])
    numbers = np.minimum(confidences * BINS, BINS - 1).astype(int)
    members = (numbers == number for number in np.unique(numbers))
    return [Bin(int(m.sum()), float(confidences[m].mean()), float(hits[m].mean())) for m in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The mean gap between confidence and accuracy, each bin counting by its size."""
    gaps = sum(part.labels * abs(part.confidence - part.right) for part in bins)
    return gaps / max(sum(part.labels for part in bins), 1)
