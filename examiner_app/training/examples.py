"""Labelled patents, placed in the scheme and weighted."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Flags, Floats, Ints, row_of, table_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import RECENT_YEARS, ages_of, trust_in


@dataclass(frozen=True, eq=False)
class Examples:
    scheme: Scheme
    patents: Sequence[Patent]
    labels: sparse.csr_array
    """Patents by nodes."""
    emphasis: Floats

    @classmethod
    def of(
        cls, patents: Iterable[Patent], placer: SymbolPlacer, emphasis: float = 1.0
    ) -> "Examples":
        """Patents with no text, or no symbol in the scheme, teach nothing, and are left out."""
        placed = [
            (patent, nodes)
            for patent in patents
            if patent.has_text and (nodes := placer.place(patent.cpc))
        ]
        labels = table_of([nodes for _, nodes in placed], len(placer.scheme))
        weights = np.full(len(placed), emphasis, np.float32)
        return cls(placer.scheme, [patent for patent, _ in placed], labels, weights)

    def __len__(self) -> int:
        return len(self.patents)

    def __getitem__(self, rows: Ints) -> "Examples":
        patents = [self.patents[row] for row in rows.tolist()]
        return Examples(self.scheme, patents, self.labels[rows], self.emphasis[rows])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            self.scheme,
            [*self.patents, *other.patents],
            sparse.vstack([self.labels, other.labels], format="csr"),
            np.concatenate([self.emphasis, other.emphasis]),
        )

    def without(self, others: "Examples") -> "Examples":
        """All but the patents that are among the others, by number or by text."""
        known = {key for patent in others.patents for key in patent.keys}
        return self[np.flatnonzero([known.isdisjoint(patent.keys) for patent in self.patents])]

    def nodes(self, row: int) -> Ints:
        return row_of(self.labels, row)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.labels.indices, minlength=len(self.scheme))

    @cached_property
    def ages(self) -> Floats:
        return ages_of([patent.year or np.nan for patent in self.patents])

    @cached_property
    def complete(self) -> Flags:
        return np.array([patent.first is not None for patent in self.patents], bool)

    @cached_property
    def weights(self) -> Floats:
        return self.emphasis * trust_in(self.ages, self.complete)

    def hold_out(self, count: int) -> tuple["Examples", "Examples"]:
        """(the rest, the held out). Those held out are as trusted as can be had."""
        shuffled = np.random.default_rng(0).permutation(len(self))
        trust = self.weights / self.emphasis + 0.1 * (self.ages < RECENT_YEARS)
        order = shuffled[np.lexsort((-trust[shuffled], self.emphasis[shuffled]))]
        return self[np.sort(order[count:])], self[order[:count]]


def uniform_sample(patents: Iterable[Patent], most: int, progress: Progress) -> list[Patent]:
    """Reservoir sampling of the labelled patents' leads. The same stream gives the same sample."""
    kept, rng = list[Patent](), random.Random(0)
    for seen, patent in enumerate(patent for patent in patents if patent.cpc):
        progress("Reading the corpus", seen, 0)
        if seen < most:
            kept.append(patent.shortened())
        elif (slot := rng.randrange(seen + 1)) < most:
            kept[slot] = patent.shortened()
    return kept
