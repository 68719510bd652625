"""The words for and against a label."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, sums_by


@dataclass(frozen=True)
class WordWeight:
    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True, eq=False)
class Explanation:
    symbol: str
    view: str
    scope: str
    """What part of the patent the view read."""
    starts: Ints
    """Of each word in `Patent.text`, ascending."""
    ends: Ints
    weights: Floats
    """What each word adds to the view's score."""
    error: float
    """The gap between the weights' sum and the score that they explain."""
    shares: Floats | float = 1.0
    """Of the whole text's weight, how much lies with each word's passage."""

    @classmethod
    def of(
        cls,
        symbol: str,
        view: str,
        scope: str,
        spans: Ints,
        weights: Floats,
        error: float,
        shares: Floats | None = None,
    ) -> Explanation:
        """Weights with one span, such as the pieces of a word, add up."""
        starts, first, slots = np.unique(spans[:, 0], return_index=True, return_inverse=True)
        weights, summed = sums_by(slots, weights), 1.0 if shares is None else sums_by(slots, shares)
        return cls(symbol, view, scope, starts, spans[first, 1], weights, error, summed)

    @property
    def strengths(self) -> Floats:
        """From -1 to 1, as if all passages counted alike. By weight alone, a word in one of a
        hundred paragraphs would vanish beside one in the title."""
        within = self.weights / self.shares
        return np.asarray(within / np.abs(within).max(initial=1e-9))

    def words(self, text: str) -> list[WordWeight]:
        columns = zip(self.starts.tolist(), self.ends.tolist(), self.weights.tolist(), strict=True)
        return [WordWeight(text[start:end], start, end, weight) for start, end, weight in columns]

    def totals(self, text: str) -> dict[str, float]:
        """Each word once, in lower case, the most supporting first."""
        totals: dict[str, float] = defaultdict(float)
        for word in self.words(text):
            totals[word.text.lower()] += word.weight
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))
