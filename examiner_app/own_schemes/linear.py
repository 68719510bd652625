"""The default head: logistic regression, which needs no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, sigmoid

PENALTY, USUAL_PATENTS, LEAST_PENALTY = 3.0, 10_000, 0.5
"""With fewer patents the penalty is lower, or it would flatten every class."""
STEPS = 30
# Heads were first stored for features that were scaled, and with logits that were shifted.
_STORED_SCALE, _STORED_SHIFT = 6.0, 3.0


@dataclass(frozen=True, eq=False)
class LinearHead:
    weights: Floats
    bias: Floats
    name = "linear"

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Floats]) -> LinearHead:
        return cls(arrays["out.weight"].T * _STORED_SCALE, arrays["out.bias"] - _STORED_SHIFT)

    @property
    def arrays(self) -> Mapping[str, Floats]:
        return {"out.weight": self.weights.T / _STORED_SCALE, "out.bias": self.bias + _STORED_SHIFT}

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias

    def slopes(self, features: Floats, node: int) -> Floats:
        return np.tile(self.weights[:, node], (len(features), 1))


def cross_entropy(logits: Floats, targets: Floats, weights: Floats) -> tuple[float, Floats]:
    """The weighted sum, and its gradient by the logits."""
    losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
    return float((weights * losses).sum(dtype=float)), weights * (sigmoid(logits) - targets)


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    steps: int = STEPS,
    after_step: Callable[[Floats], object] | None = None,
) -> Floats:
    """By L-BFGS, of a function that returns its value and gradient, in single precision."""
    from scipy.optimize import minimize

    def flat(values: Floats) -> tuple[float, Floats]:
        value, gradient = loss(shaped(values))
        return value, gradient.ravel().astype(float)

    def shaped(values: Floats) -> Floats:
        return values.reshape(start.shape).astype(np.float32)

    callback = after_step and (lambda values: after_step(shaped(values)))
    options = {"maxiter": steps, "maxcor": 6}
    return shaped(
        minimize(
            flat, start.ravel(), jac=True, method="L-BFGS-B", options=options, callback=callback
        ).x
    )


def fit_linear(
    features: Floats,
    targets: Floats,
    weights: Floats,
    steps: int,
    after_step: Callable[[LinearHead, float], object],
) -> LinearHead:
    """`weights` has one for each patent. `after_step` gets the head, and its mean loss."""
    weights, mean_loss = weights[:, None].astype(np.float32), 0.0
    penalty = max(PENALTY * min(len(features) / USUAL_PATENTS, 1) ** 0.5, LEAST_PENALTY)

    def loss(values: Floats) -> tuple[float, Floats]:
        nonlocal mean_loss
        head = LinearHead(values[:-1], values[-1])
        value, slopes = cross_entropy(head(features), targets, weights)
        mean_loss = value / float(weights.sum()) / targets.shape[1]
        gradient = np.vstack([(slopes.T @ features).T + penalty * head.weights, slopes.sum(axis=0)])
        return value + penalty / 2 * float(np.square(head.weights).sum()), gradient

    start = np.zeros((features.shape[1] + 1, targets.shape[1]), np.float32)
    share = ((weights * targets).sum(axis=0) + 0.1) / (weights.sum() + 0.2)
    start[-1] = np.log(share / (1 - share))
    values = minimise(
        loss, start, steps, lambda v: after_step(LinearHead(v[:-1], v[-1]), mean_loss)
    )
    return LinearHead(values[:-1], values[-1])
