"""Judge a new model against the rules alone and against the model in use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.metrics import average_precision_score

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.own_schemes.model import THRESHOLD, SchemeModel
from examiner_app.own_schemes.trainer import FOLDS, Trainer

RESAMPLES = 100
CLEARLY_WORSE = 0.9
"""The share of bootstrap samples in which a new model must lose. It has seen the latest rules
and reviews, so it wins a close call."""
MOST_TESTED = 1000

type Metric = Callable[[Flags, Floats], float]


@dataclass(frozen=True)
class Selection:
    winner: Literal["new", "rules", "current"]
    reason: str


def select_model(trainer: Trainer, current: SchemeModel | None) -> Selection:
    """A model of other classes cannot stand in for the new one, and is not compared."""
    if current and set(current.definition.ids) != set(trainer.definition.ids):
        current = None
    if (known := ~np.isnan(trainer.truth)).any(axis=1).sum() >= FOLDS:
        truth, likely = trainer.truth == 1, _on_reviews(trainer, current)
        likely = {name: values * known for name, values in likely.items()}
        metric, measured = _f1, f"Micro hF1 on {len(truth):,} reviews"
    else:
        truth, likely = _on_weak_labels(trainer, current)
        metric, measured = _auprc, "AUPRC against weak labels"
    scores = {name: metric(truth, values) for name, values in likely.items()}
    better = [name for name in scores if _clearly_worse(metric, truth, likely["new"], likely[name])]
    names = {"new": "the new model", "rules": "the rules alone", "current": "the last model"}
    if metric is _auprc:
        names["rules"] = "guessing"
        # Rules cannot lose on their own labels. They stay if the model tells nothing apart.
        better += ["rules"] * (0 < scores["new"] <= scores["rules"])
    figures = ", ".join(f"{score:.2f} for {names[name]}" for name, score in scores.items())
    winner = max(better, key=scores.__getitem__, default="new")
    return Selection(winner, f"{measured}: {figures}.")  # type: ignore[arg-type]


def _on_reviews(trainer: Trainer, current: SchemeModel | None) -> dict[str, Floats]:
    """No model is judged on a review that it has learned from."""
    patents = trainer.reviewed
    likely = {
        "new": np.array([trainer.model.held_out[patent.fingerprint] for patent in patents]),
        "rules": trainer.reviewed_inputs[1].astype(float),
    }
    if current:
        # A model of own scheme format 1 does not say which reviews it saw.
        fair = (
            current
            if current.held_out or not current.correction.trust[0]
            else current.uncorrected_copy()
        )
        unseen = [patent for patent in patents if patent.fingerprint not in current.held_out]
        fresh = zip(
            (p.fingerprint for p in unseen),
            fair.probabilities(*fair.inputs_of(unseen)),
            strict=True,
        )
        said = dict(fresh) | dict(current.held_out)
        likely["current"] = _in_order(
            trainer, current, np.array([said[p.fingerprint] for p in patents])
        )
    return likely


def _on_weak_labels(
    trainer: Trainer, current: SchemeModel | None
) -> tuple[Flags, dict[str, Floats]]:
    rows = trainer.sample.splits["test"]
    rows = rows[:: 1 + len(rows) // MOST_TESTED]
    patents, truth = [trainer.pool[row] for row in rows.tolist()], trainer.sample.labels[rows]

    def alone(model: SchemeModel) -> Floats:
        return _in_order(trainer, model, model.probabilities(model.inputs_of(patents)[0], None))

    likely = {"new": alone(trainer.model), "rules": np.tile(truth.mean(axis=0), (len(rows), 1))}
    return truth, likely | ({"current": alone(current)} if current else {})


def _in_order(trainer: Trainer, model: SchemeModel, likely: Floats) -> Floats:
    return likely[:, list(map(model.definition.ids.index, trainer.definition.ids))]


def _clearly_worse(metric: Metric, truth: Flags, new: Floats, other: Floats) -> bool:
    if metric(truth, new) >= metric(truth, other):
        return False
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    losses = [metric(truth[rows], new[rows]) < metric(truth[rows], other[rows]) for rows in samples]
    return bool(np.mean(losses) >= CLEARLY_WORSE)


def _f1(truth: Flags, likely: Floats) -> float:
    """With one imagined hit, so that wrong proposals count also where no class is true."""
    proposed = likely >= THRESHOLD
    return float((2 * (truth & proposed).sum() + 1) / (truth.sum() + proposed.sum() + 1))


def _auprc(truth: Flags, likely: Floats) -> float:
    return float(average_precision_score(truth.ravel(), likely.ravel())) if truth.any() else 0.0
