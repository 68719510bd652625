"""The ranker's first stage: a small network that scores each candidate among the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats
from examiner_app.domain.ranking import VIEWS
from examiner_app.store.columns import Columns
from examiner_app.views.opinion import Details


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
        """From `tabulate`. An absent view gives zeros, and a flag that says so."""
        quantiles = [
            np.interp(*parts) for parts in zip(table.T, self.knots, self.levels, strict=True)
        ]
        distances = np.arcsinh((table - self.means) / self.spreads)
        ranks = [self.names.index(f"{view}.rank") for view in VIEWS if f"{view}.rank" in self.names]
        inputs = np.hstack(
            [np.stack(quantiles, axis=1), distances, np.isnan(table[:, ranks])], dtype=np.float32
        )
        return np.nan_to_num(inputs, copy=False)


def tabulate(columns: Details, names: Sequence[str]) -> Floats:
    absent = np.full(len(columns["label.given"]), np.nan)
    return np.stack([columns.get(name, absent) for name in names], axis=1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Merit:
    scaling: Scaling
    weights: Mapping[str, Floats]
    """Of several networks, stacked; their scores are averaged."""

    @classmethod
    def load(cls, folder: Columns) -> "Merit":
        return cls(
            Scaling(folder.names("features"), **(folder / "scaling").arrays()),
            (folder / "weights").arrays(),
        )

    def save(self, folder: Columns) -> None:
        folder.put_names("features", self.scaling.names)
        (folder / "scaling").put(
            **{name: values for name, values in vars(self.scaling).items() if name != "names"}
        )
        (folder / "weights").put(**self.weights)

    def __call__(self, columns: Details) -> Floats:
        inputs, weights = self.scaling(tabulate(columns, self.scaling.names)), self.weights

        def layer(name: str, values: Floats) -> Floats:
            return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

        glance, first = layer("glance", inputs), np.maximum(layer("first", inputs), 0)
        attention = np.exp(glance - glance.max(axis=1, keepdims=True))
        field = (attention / attention.sum(axis=1, keepdims=True)).transpose(0, 2, 1) @ first
        second = np.maximum(layer("second", first) + layer("field", field), 0)
        return np.asarray((glance + layer("verdict", second)).mean(axis=0)[:, 0])
