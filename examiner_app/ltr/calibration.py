"""Turn scores into probabilities with small logistic models, each fitted on unseen patents.

The functions here give each model's name and inputs, to training and to ranking alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, sigmoid
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, NEIGHBOURS, TITLES, WORDS
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.ltr.features import DEV_LIKE_SHARES, mass_beneath
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import FLOOR, FeatureColumns, ViewScores

Inputs = tuple[str, Floats]
_MASSES = ("beneath", "beneath_parent", "in_main_group", "in_subclass")
_FIRST_SHARES = ("label.first", "label.own_share", *(f"{WORDS}.{mass}" for mass in _MASSES))
_FIRST_FEATURES = (
    "label.inventive",
    "label.additional_only",
    f"{WORDS}.match",
    f"{WORDS}.like_rivals",
    f"{WORDS}.phrases.label.best_opening",
    f"{WORDS}.phrases.over_parent.best_opening",
)
_PLACE_DEPTHS = MAIN_GROUP + 2


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Mapping[str, Floats]
    """For each model, a weight per input and then the intercept."""

    def __call__(self, inputs: Inputs) -> Floats:
        name, table = inputs
        weights = self.weights[name]
        return sigmoid(table @ weights[:-1] + weights[-1])

    def of_view(self, view: str, log_shares: Floats, encoded: EncodedPatent) -> Floats:
        """A view that is newer than the model has no calibration, and shows its shares."""
        inputs = view_inputs(view, log_shares, encoded)
        return self(inputs) if inputs[0] in self.weights else np.exp(log_shares).clip(max=1)

    def of_view_by_place(
        self, view: str, scores: ViewScores, scheme: Scheme, places: Ints, encoded: EncodedPatent
    ) -> Floats:
        inputs = view_place_inputs(view, scores, scheme, places, encoded)
        if inputs[0] in self.weights:
            return self(inputs)
        return mass_beneath(scheme, scores.top_labels, scores.shares, places).clip(max=1)


def blend_inputs(logits: Floats, columns: FeatureColumns) -> Floats:
    """The ranker's second stage is linear in the logit and in what the transformers add."""

    def column(name: str) -> Floats:
        return columns.get(name, np.zeros(len(logits)))

    inputs = [
        logits,
        column(f"{CROSS_ENCODER}.change"),
        np.log1p(column("label.given")),
        column("label.given") == 0,
    ]
    for view in (BI_ENCODER, WORDS):
        inputs += [column(f"{view}.log_share"), column(f"{view}.match_over_parent")]
        inputs += [np.log(column(f"{view}.{mass}") + 1e-3) for mass in _MASSES]
    inputs += [np.log1p(column("label.alike")), np.log1p(column("label.weighed"))]
    inputs += [column(f"label.{share}") for share in DEV_LIKE_SHARES]
    return np.stack(inputs, axis=1)


def group_inputs(name: str, scores: Floats, columns: FeatureColumns, extra: int = 0) -> Inputs:
    """A group's probability, from its score and from those of all the candidates."""
    total = float(np.logaddexp.reduce(scores[: len(scores) - extra]))
    about_patent = [
        total,
        np.log(columns["patent.words"][0]),
        *(f"{view}.rank" in columns for view in (TITLES, NEIGHBOURS)),
    ]
    # The bend lets the leading labels have a slope of their own.
    bend = np.logaddexp(scores - total + 3.5, 0)
    return name, np.column_stack([scores - total, bend, np.tile(about_patent, (len(scores), 1))])


def first_inputs(likely: Floats, columns: FeatureColumns) -> Inputs:
    """A first symbol is the most specific group of the main field, and is what a title names."""
    absent = np.zeros(len(likely))
    inputs = [np.log(likely + FLOOR), np.full(len(likely), np.log(likely.sum()))]
    inputs += [np.log(columns.get(name, absent) + 0.01) for name in _FIRST_SHARES]
    inputs += [columns.get(name, absent) for name in _FIRST_FEATURES]
    return "first", np.stack(inputs, axis=1)


def view_inputs(view: str, log_shares: Floats, encoded: EncodedPatent) -> Inputs:
    """A view's own probability for groups."""
    inputs = np.empty((len(log_shares), 3))
    inputs[:, 0], inputs[:, 1] = log_shares, np.exp(np.minimum(log_shares, 0) / 2)
    inputs[:, 2] = _length(encoded)
    return f"{view}.groups", inputs


def view_place_inputs(
    view: str, view_scores: ViewScores, scheme: Scheme, places: Ints, encoded: EncodedPatent
) -> Inputs:
    """A view's own probability that a right group lies at or beneath each place."""
    masses = mass_beneath(scheme, view_scores.top_labels, view_scores.shares, places)
    evidence = [np.log(masses + FLOOR), masses, np.full(len(places), _length(encoded))]
    return f"{view}.places", _by_depth(scheme, places, evidence)


def place_inputs(scheme: Scheme, nodes: Ints, confidences: Floats, places: Ints) -> Inputs:
    """The same by all views, from the confidences of the groups."""
    expected = mass_beneath(scheme, nodes, confidences, places)
    peaks = np.sqrt(mass_beneath(scheme, nodes, confidences**2, places).clip(min=0))
    share = expected / confidences.sum()
    evidence = [
        np.log(expected + FLOOR),
        np.log(peaks + FLOOR),
        peaks,
        share,
        np.log(share + FLOOR),
    ]
    return "places", _by_depth(scheme, places, evidence)


def _length(encoded: EncodedPatent) -> float:
    return float(np.log(min(encoded.subject_words, 60)))


def _by_depth(scheme: Scheme, places: Ints, evidence: list[Floats]) -> Floats:
    """Give each level of the scheme weights of its own."""
    level = np.eye(_PLACE_DEPTHS)[np.minimum(scheme.depths[places], _PLACE_DEPTHS - 1)]
    table = np.stack([*evidence, np.ones(len(places))], axis=1)
    return (level[:, :, None] * table[:, None, :]).reshape(
        len(places), _PLACE_DEPTHS * table.shape[1]
    )
