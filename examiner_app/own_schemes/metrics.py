"""Hierarchical precision, recall and F1. Truth and probabilities already include ancestors.

Counted here, since a scikit-learn call for each class would slow a retraining. A test compares.
"""

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.domain.scheme import Scheme
from examiner_app.evaluation.metrics import Scores
from examiner_app.own_schemes.model import THRESHOLD

_CURVE_POINTS = 60


def hierarchical_scores(truth: Flags, likely: Floats) -> Scores:
    """Macro figures leave out a class that is neither true nor predicted of any patent."""
    given = likely >= THRESHOLD
    counts = np.stack([(truth & given).sum(axis=0), given.sum(axis=0), truth.sum(axis=0)])
    scores: Scores = {"true": int(truth.sum())}
    for name, (right, predicted, true) in {
        "macro": counts[:, counts.any(axis=0)],
        "micro": counts.sum(axis=1, keepdims=True),
    }.items():
        fractions = {
            "hP": (right, predicted),
            "hR": (right, true),
            "hF1": (2 * right, predicted + true),
        }
        for measure, (part, whole) in fractions.items() if counts.any() else ():
            scores[f"{name} {measure}"] = float(
                (part / whole.clip(min=1)).sum() / max(len(part), 1)
            )
    if truth.any():
        scores["AUPRC"] = float(average_precision_score(truth.ravel(), likely.ravel()))
    return scores | {"accuracy": float((truth == given).all(axis=1).mean())}


def calibration_error(truth: Flags, likely: Floats, bins: int = 10) -> float:
    """The expected calibration error, over bins of equal width."""
    slots = np.minimum((likely * bins).astype(int), bins - 1).ravel()
    return float(np.abs(np.bincount(slots, (likely - truth).ravel())).sum() / max(len(slots), 1))


def score_table(scheme: Scheme, truth: Flags, likely: Floats) -> dict[str, Scores]:
    """As in the paper, a level takes in those above it."""
    parts = {"overall": scheme.depths >= 0}
    parts |= {
        f"level {depth + 1}": scheme.depths <= depth for depth in range(len(scheme.generations))
    }
    parts |= {
        f"class {symbol}": np.arange(len(scheme)) == node
        for node, symbol in enumerate(scheme.symbols)
    }
    return {
        name: hierarchical_scores(truth[:, kept], likely[:, kept]) for name, kept in parts.items()
    }


def curves(scheme: Scheme, truth: Flags, likely: Floats) -> dict[str, list[list[float]]]:
    """For each class with a true patent: recalls, and the precision at each."""
    found = {}
    for node in np.flatnonzero(truth.any(axis=0)).tolist():
        precisions, recalls, _ = precision_recall_curve(truth[:, node], likely[:, node])
        steps = np.linspace(0, 1, _CURVE_POINTS)
        found[scheme.symbols[node]] = [
            steps.tolist(),
            [float(precisions[recalls >= step].max()) for step in steps],
        ]
    return found
