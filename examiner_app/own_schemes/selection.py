"""Judge a new model against the rules alone and against the model in use."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.metrics import average_precision_score

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.own_schemes.model import THRESHOLD, SchemeModel
from examiner_app.own_schemes.sources import DESCRIPTION, RULE
from examiner_app.own_schemes.trainer import FOLDS, Trainer

RESAMPLES = 100
CLEARLY_WORSE = 0.9
"""The share of bootstrap samples in which a new model must lose. It has seen the latest rules
and reviews, so it wins a close call."""


@dataclass(frozen=True)
class Selection:
    winner: Literal["new", "rules", "current"]
    reason: str


def select_model(trainer: Trainer, current: SchemeModel | None) -> Selection:
    """A model of other classes cannot stand in for the new one, and is not compared."""
    if current and set(current.definition.ids) != set(trainer.definition.ids):
        current = None
    if (known := ~np.isnan(trainer.truth)).any(axis=1).sum() < FOLDS:
        return _on_weak_labels(trainer)
    truth = trainer.truth == 1
    likely = {name: values * known for name, values in _on_reviews(trainer, current).items()}
    scores = {name: _f1(truth, values) for name, values in likely.items()}
    better = [name for name in scores if _clearly_worse(truth, likely["new"], likely[name])]
    names = {"new": "the new model", "rules": "the rules alone", "current": "the last model"}
    figures = ", ".join(f"{score:.2f} for {names[name]}" for name, score in scores.items())
    winner = max(better, key=scores.__getitem__, default="new")
    return Selection(winner, f"Micro hF1 on {len(truth):,} reviews: {figures}.")  # type: ignore[arg-type]


def _rules_can_stand_alone(trainer: Trainer) -> bool:
    """Not where a class without a rule or places has other sources."""
    present = trainer.model.base.sources.present
    return not (present.any(axis=0) & ~present[RULE:DESCRIPTION].any(axis=0)).any()


def _on_reviews(trainer: Trainer, current: SchemeModel | None) -> dict[str, Floats]:
    """No model is judged on a review that it has learned from."""
    patents, likely = trainer.reviewed, {"new": trainer.held_out}
    if _rules_can_stand_alone(trainer):
        likely["rules"] = trainer.inputs.hits.astype(float)
    if current:
        # A model of own scheme format 1 does not say which reviews it saw.
        says = current.held_out or not current.correction.trust[0].any()
        fair = current if says else SchemeModel.of(current.base)
        unseen = [patent for patent in patents if patent.fingerprint not in current.held_out]
        fresh = fair.probabilities(fair.inputs_of(unseen))
        said = dict(zip((p.fingerprint for p in unseen), fresh, strict=True)) | dict(
            current.held_out
        )
        likely["current"] = _in_order(
            trainer, current, np.array([said[p.fingerprint] for p in patents])
        )
    return likely


def _on_weak_labels(trainer: Trainer) -> Selection:
    """Rules cannot lose on their own labels. They stay if the head tells nothing apart."""
    if not (weak := trainer.on_weak_labels):
        return Selection("new", "There are too few patents to train on, so the definitions decide.")
    truth, likely = weak
    new, guessing = (
        _auprc(truth, likely),
        _auprc(truth, np.tile(truth.mean(axis=0), (len(truth), 1))),
    )
    figures = f"{new:.2f} for the new model, {guessing:.2f} for guessing"
    is_useless = 0 < new <= guessing and _rules_can_stand_alone(trainer)
    return Selection("rules" if is_useless else "new", f"AUPRC against weak labels: {figures}.")


def _in_order(trainer: Trainer, model: SchemeModel, likely: Floats) -> Floats:
    return likely[:, list(map(model.definition.ids.index, trainer.definition.ids))]


def _clearly_worse(truth: Flags, new: Floats, other: Floats) -> bool:
    if _f1(truth, new) >= _f1(truth, other):
        return False
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    losses = [_f1(truth[rows], new[rows]) < _f1(truth[rows], other[rows]) for rows in samples]
    return bool(np.mean(losses) >= CLEARLY_WORSE)


def _f1(truth: Flags, likely: Floats) -> float:
    """With one imagined hit, so that wrong proposals count also where no class is true."""
    proposed = likely >= THRESHOLD
    return float((2 * (truth & proposed).sum() + 1) / (truth.sum() + proposed.sum() + 1))


def _auprc(truth: Flags, likely: Floats) -> float:
    return float(average_precision_score(truth.ravel(), likely.ravel())) if truth.any() else 0.0
