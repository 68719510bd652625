"""The ranker's network, which scores each candidate in the context of the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from examiner_app.domain.arrays import Floats
from examiner_app.domain.ranking import NEIGHBOURS, WORDS
from examiner_app.storage.array_store import ArrayStore
from examiner_app.views.base import FeatureColumns
from examiner_app.views.registry import view_names

RELATIONS = (
    "label.above",
    f"{NEIGHBOURS}.goes_with",
    f"{WORDS}.likeness",
    "label.same_parent",
    "label.same_main_group",
    "label.same_subclass",
)
ONE_WAY = 2
"""So many of them, from the first, also count the other way round."""
LAYERS = {name: name for name in ("first", "second", "message", "own")} | {
    "linear": "glance",
    "pooled": "field",
    "output": "verdict",
    "related": "heard",
    "change": "revision",
}
"""Each layer's name in the stored weights."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """Each feature twice: by its quantile, and by its distance from the mean."""

    names: Sequence[str]
    knots: Floats
    levels: Floats
    """For each feature, what the values at its knots become."""
    means: Floats
    spreads: Floats

    def __call__(self, table: Floats) -> Floats:
        """From `feature_table`. An absent view gives zeros, and a flag that says so."""
        quantiles = [
            np.interp(*parts) for parts in zip(table.T, self.knots, self.levels, strict=True)
        ]
        distances = np.arcsinh((table - self.means) / self.spreads)
        ranks = [
            self.names.index(f"{view}.rank")
            for view in view_names()
            if f"{view}.rank" in self.names
        ]
        inputs = np.hstack(
            [np.stack(quantiles, axis=1), distances, np.isnan(table[:, ranks])], dtype=np.float32
        )
        return np.nan_to_num(inputs, copy=False)


def feature_table(columns: FeatureColumns, names: Sequence[str]) -> Floats:
    absent = np.full(len(columns["label.given"]), np.nan)
    return np.stack([columns.get(name, absent) for name in names], axis=1, dtype=np.float32)


def relation_tables(columns: FeatureColumns) -> Floats:
    """For each relation, a value for each pair of candidates; zero if its view is absent."""
    others = 1 - np.eye(len(columns["label.given"]), dtype=np.float32)
    return np.stack([others * columns.get(name, 0) for name in RELATIONS], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class RankerNetwork:
    scaling: Scaling
    weights: Mapping[str, Floats]
    """Of several networks, stacked; their scores are averaged."""

    @classmethod
    def load(cls, folder: ArrayStore) -> RankerNetwork:
        return cls(
            Scaling(folder.names("features"), **(folder / "scaling").arrays()),
            (folder / "weights").arrays(),
        )

    def save(self, folder: ArrayStore) -> None:
        folder.put_names("features", self.scaling.names)
        (folder / "scaling").put(
            **{name: values for name, values in vars(self.scaling).items() if name != "names"}
        )
        (folder / "weights").put(**self.weights)

    def __call__(self, columns: FeatureColumns, extra: int = 0) -> Floats:
        """The last `extra` candidates change no other's score."""
        inputs = self.scaling(feature_table(columns, self.scaling.names))
        context = np.arange(len(inputs)) < len(inputs) - extra
        _, logits = forward(np, self.weights, inputs, relation_tables(columns), context)
        return logits.mean(axis=0)


def forward[Array: Any](
    xp: Any,
    weights: Mapping[str, Array],
    inputs: Array,
    relations: Array,
    context: Array,
    detach: Callable[[Array], Array] = lambda values: values,
) -> tuple[Array, Array]:
    """Each candidate's logit by its own features, and again with its label-context features.

    `xp` is NumPy for ranking, which must not wait for torch, and torch for training. The leading
    axis runs over the ensemble in the one, and over a batch of patents in the other.
    """

    def layer(name: str, values: Array) -> Array:
        stored = LAYERS[name]
        return values @ weights[f"{stored}.weight"] + weights[f"{stored}.bias"]

    context = context[..., None]
    linear, first = layer("linear", inputs), layer("first", inputs).clip(min=0)
    attention = xp.where(context, linear, -1e4)
    attention = xp.exp(attention - xp.amax(attention, axis=-2, keepdims=True))
    pooled = (attention / attention.sum(axis=-2, keepdims=True)).mT @ first
    second = (layer("second", first) + layer("pooled", pooled)).clip(min=0)
    logits = linear + layer("output", second)

    # By each relation: how likely the related candidates are, and their mean message.
    likely = context / (1 + xp.exp(-detach(logits).clip(-40, 40)))
    sent = xp.concatenate([likely, likely * layer("message", second)], axis=-1)
    relations = xp.concatenate([relations, relations[..., :ONE_WAY, :, :].mT], axis=-3)
    sums = relations.reshape(*relations.shape[:-3], -1, sent.shape[-2]) @ sent
    sums = sums.reshape(len(sums), -1, *sent.shape[-2:]).swapaxes(1, 2)
    mass = sums[..., :1]
    parts = [xp.log(mass + 0.02) / 2 + 1, mass.clip(max=3), sums[..., 1:] / (mass + 0.1)]
    related = xp.concatenate(parts, axis=-1).reshape(*sent.shape[:2], -1)
    change = layer("change", (layer("related", related) + layer("own", second)).clip(min=0))
    return logits[..., 0], (logits + change)[..., 0]
