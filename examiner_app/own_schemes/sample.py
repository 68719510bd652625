"""Choose the patents to train on, and split them."""

from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.label_model import WEAK_CUT
from examiner_app.own_schemes.places import unknown_places
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.rules import terms_of

NEGATIVES = 2
NEAR_MISS_SHARE = 0.1
TOO_FEW = 20
LEAST_TO_TRAIN = 5
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Sample:
    definition: SchemeDefinition
    targets: Floats
    """Of the whole pool: the sources' weighted share of votes."""
    labels: Flags
    splits: dict[str, Ints]
    thinning: float
    """How many of the pool's negatives each sampled one stands for."""

    @classmethod
    def draw(
        cls,
        definition: SchemeDefinition,
        pool: Pool,
        targets: Floats,
        seed: int = 0,
        usable: Flags | bool = True,
    ) -> Sample:
        labels = targets >= WEAK_CUT
        rng, hit = np.random.default_rng(seed), np.asarray(labels.any(axis=1))
        positives, others = np.flatnonzero(hit & usable), np.flatnonzero(~hit & usable)
        wanted = min(NEGATIVES * len(positives), len(others))
        # Drawn with a chance that grows with how nearly they match.
        nearness = _nearness(definition, pool, hit)[others] * rng.random(len(others))
        near = others[
            np.argsort(-nearness)[: min(int(NEAR_MISS_SHARE * wanted), int((nearness > 0).sum()))]
        ]
        rest = rng.permutation(np.setdiff1d(others, near))[: wanted - len(near)]
        rows = np.sort(np.concatenate([positives, near, rest]))
        tenths = splits_of(pool, rows, seed)
        splits = {name: rows[tenths == at] for at, name in enumerate(SPLITS)}
        return cls(definition, targets, labels, splits, max(len(others), 1) / max(wanted, 1))

    @property
    def rows(self) -> Ints:
        return np.sort(np.concatenate(list(self.splits.values())))

    @property
    def can_train(self) -> bool:
        hit = self.labels[self.splits["train"]].any(axis=1)
        return int(min(hit.sum(), (~hit).sum())) >= LEAST_TO_TRAIN and all(
            map(len, self.splits.values())
        )

    def counts(self) -> dict[str, dict[str, float]]:
        """Patents of each class, in each split."""
        columns = {
            name: [
                *self.labels[rows].sum(axis=0).tolist(),
                int((~self.labels[rows].any(axis=1)).sum()),
            ]
            for name, rows in self.splits.items()
        }
        names = [*self.definition.scheme.symbols, "no class"]
        return {
            name: {split: columns[split][at] for split in SPLITS} for at, name in enumerate(names)
        }

    def warnings(self) -> list[str]:
        counts = self.labels[self.splits["train"]].sum(axis=0)
        few = [
            f"{s} ({n})"
            for s, n in zip(self.definition.scheme.symbols, counts, strict=True)
            if n < TOO_FEW
        ]
        said = f"Under {TOO_FEW} patents to learn from, so these rest mostly on their definitions"
        listed = ", ".join(few[:8]) + f" and {len(few) - 8} more" * (len(few) > 8)
        return [*unknown_places(self.definition), *[f"{said}: {listed}."] * bool(few)]


def splits_of(pool: Pool, rows: Ints, seed: int) -> Ints:
    """Each patent's position in `SPLITS`, which are 80/10/10."""
    return np.asarray(((pool.families[rows] % 10 + seed) % 10 - 7).clip(min=0))


def _nearness(definition: SchemeDefinition, pool: Pool, hit: Flags) -> Floats:
    """A near miss holds keywords typical of the matches: plain plastics, for green ones."""
    nearness = np.zeros(len(pool))
    for term in dict.fromkeys(t for rule in definition.rules if rule for t in terms_of(rule)):
        holds = pool.index.hits(term) > 0
        nearness += holds * (holds & hit).sum() / np.sqrt(max(int(holds.sum()), 1))
    return nearness
