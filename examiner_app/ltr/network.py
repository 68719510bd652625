"""The ranker's first stage: a small network that scores each candidate among the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, sigmoid
from examiner_app.domain.ranking import NEIGHBOURS, VIEWS, WORDS
from examiner_app.storage.array_store import ArrayStore
from examiner_app.views.base import FeatureColumns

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
        ranks = [self.names.index(f"{view}.rank") for view in VIEWS if f"{view}.rank" in self.names]
        inputs = np.hstack(
            [np.stack(quantiles, axis=1), distances, np.isnan(table[:, ranks])], dtype=np.float32
        )
        return np.nan_to_num(inputs, copy=False)


def feature_table(columns: FeatureColumns, names: Sequence[str]) -> Floats:
    absent = np.full(len(columns["label.given"]), np.nan)
    return np.stack([columns.get(name, absent) for name in names], axis=1, dtype=np.float32)


def relation_tables(columns: FeatureColumns) -> Floats:
    """How each candidate stands to each other one. An absent view's table is zero."""
    others = 1 - np.eye(len(columns["label.given"]), dtype=np.float32)
    return np.stack([others * columns.get(name, 0) for name in RELATIONS], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class RankerNetwork:
    """Each candidate is scored by its own features, then again after hearing its relatives."""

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
        inputs, weights = self.scaling(feature_table(columns, self.scaling.names)), self.weights

        def layer(name: str, values: Floats) -> Floats:
            return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

        glance, first = layer("glance", inputs), np.maximum(layer("first", inputs), 0)
        context = slice(len(inputs) - extra)
        attention = np.exp(glance[:, context] - glance[:, context].max(axis=1, keepdims=True))
        field = (attention / attention.sum(axis=1, keepdims=True)).transpose(0, 2, 1) @ first[
            :, context
        ]
        second = np.maximum(layer("second", first) + layer("field", field), 0)
        logits = glance + layer("verdict", second)
        if "heard.weight" in weights:  # a model of format 1 has no second look
            beliefs = sigmoid(logits)
            beliefs[:, context.stop :] = 0
            heard = _hear(relation_tables(columns), beliefs, layer("message", second))
            logits += layer("revision", np.maximum(layer("heard", heard) + layer("own", second), 0))
        return np.asarray(logits.mean(axis=0)[:, 0])


def _hear(relations: Floats, beliefs: Floats, messages: Floats) -> Floats:
    """By each relation: how much belief a candidate's relatives have, and their mean message."""
    relations = np.concatenate([relations, relations[:ONE_WAY].transpose(0, 2, 1)])
    sums = relations @ np.concatenate([beliefs, beliefs * messages], axis=2)[:, None]
    mass = sums[..., :1]
    heard = [np.log(mass + 0.02) / 2 + 1, np.minimum(mass, 3), sums[..., 1:] / (mass + 0.1)]
    return np.concatenate(heard, axis=3).transpose(0, 2, 1, 3).reshape(*beliefs.shape[:2], -1)
