"""What reviews add to a model, and the calibration of its probabilities on them."""

from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, sigmoid
from examiner_app.own_schemes.linear import cross_entropy, minimise

RULE_BONUS = 4.0
"""What a match adds to the log odds."""
WEIGHT_PENALTY, SHIFT_PENALTY, TRUST_PENALTY, RULE_PENALTY = 0.35, 4.0, 40.0, 5.0
ANCHORS = 1200
ANCHOR_WEIGHT, ANCHOR_WEIGHT_PER_EXAMPLE = 50.0, 2.2
"""Together, as so many reviews. Examples are all positive, and need more to hold against them."""
LEAST_REVIEWS, LEAST_OF_EACH = 100, 15
"""To calibrate: reviews, and of the classes that were in question those confirmed and refused."""
IN_QUESTION = 0.1
CALIBRATION_PENALTY = 50.0


@dataclass(frozen=True, eq=False)
class Inputs:
    """What a correction reads of some patents."""

    features: Floats
    logits: Floats
    hits: Flags
    matches: Floats
    """The hits, each by how much it counts."""

    def __getitem__(self, rows: Ints | Flags | slice) -> Inputs:
        return Inputs(self.features[rows], self.logits[rows], self.hits[rows], self.matches[rows])


@dataclass(frozen=True, eq=False)
class Correction:
    weights: Floats
    shifts: Floats
    trust: Floats
    """In the uncorrected logits, and in a rule's match; for all classes, or for each."""

    @classmethod
    def none(cls, width: int, classes: int) -> Correction:
        weights = np.zeros((width, classes), np.float32)
        return cls(weights, weights[0], np.array([[1], [RULE_BONUS]], np.float32))

    def __call__(self, inputs: Inputs) -> Floats:
        learned = inputs.features.astype(np.float32, copy=False) @ self.weights + self.shifts
        return self.trust[0] * inputs.logits + self.trust[1] * inputs.matches + learned

    def scaled(self, slope: float, shift: float) -> Correction:
        return Correction(self.weights * slope, self.shifts * slope + shift, self.trust * slope)


def fit_correction(
    start: Correction, reviewed: Inputs, truth: Floats, anchors: Inputs, examples: int
) -> Correction:
    """Truth is NaN where a review says nothing. Unreviewed anchors hold the rest in place."""
    if not len(truth):
        return start
    both = Inputs(
        np.concatenate([reviewed.features, anchors.features], dtype=np.float32),
        np.concatenate([reviewed.logits, anchors.logits]),
        np.concatenate([reviewed.hits, anchors.hits]),
        np.concatenate([reviewed.matches, anchors.matches]),
    )
    before = start(both)
    targets = np.concatenate(
        [np.nan_to_num(truth), sigmoid(before[len(truth) :])], dtype=np.float32
    )
    each = (ANCHOR_WEIGHT + ANCHOR_WEIGHT_PER_EXAMPLE * examples) / max(
        len(anchors.hits), ANCHORS / 2
    )
    weights = np.full(targets.shape, each, np.float32)
    weights[: len(truth)] = ~np.isnan(truth)
    # Each row of changes is divided by the root of its penalty, which L-BFGS finds easier.
    width = len(start.weights)
    penalties = [*[WEIGHT_PENALTY] * width, SHIFT_PENALTY, TRUST_PENALTY, RULE_PENALTY]
    steps = np.array(penalties, np.float32)[:, None] ** -0.5

    def change(values: Floats) -> Correction:
        values = values * steps
        return Correction(values[:width], values[width], values[width + 1 :])

    def loss(values: Floats) -> tuple[float, Floats]:
        value, slopes = cross_entropy(before + change(values)(both), targets, weights)
        by_inputs = [(slopes * part).sum(axis=0) for part in (1, both.logits, both.matches)]
        gradient = np.vstack([(slopes.T @ both.features).T, *by_inputs]) * steps + values
        return value + float(np.square(values).sum()) / 2, gradient

    found = change(minimise(loss, np.zeros((width + 3, truth.shape[1]), np.float32)))
    return Correction(found.weights, found.shifts, start.trust + found.trust)


def fit_calibration(logits: Floats, truth: Floats) -> tuple[float, float] | None:
    """Platt's slope and shift, from logits that were given without the review; None while the
    reviews are too few."""
    known = ~np.isnan(truth)
    in_question = truth[known & (sigmoid(logits) >= IN_QUESTION)]
    if (
        len(truth) < LEAST_REVIEWS
        or min(in_question.sum(), (1 - in_question).sum()) < LEAST_OF_EACH
    ):
        return None
    logits, targets = logits[known], truth[known]

    def loss(change: Floats) -> tuple[float, Floats]:
        value, slopes = cross_entropy((1 + change[0]) * logits + change[1], targets, np.ones(1))
        gradient = np.array([slopes @ logits, slopes.sum()]) + CALIBRATION_PENALTY * change
        return value + CALIBRATION_PENALTY / 2 * float(change @ change), gradient

    slope, shift = minimise(loss, np.zeros(2, np.float32)).tolist()
    return max(1 + slope, 0.2), shift
