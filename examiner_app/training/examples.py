"""Labelled patents, placed in the scheme and weighted."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Flags, Floats, Ints, row_of, table_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import RECENT_YEARS, ages_of, trust_in
from examiner_app.training.near_duplicates import count_near_duplicates

FIRST_GAIN = 3.0
ADDITIONAL_GAIN = 0.7
"""Against a patent's other inventive symbols."""
DEV_LIKE_WEIGHT = 2.0


@dataclass(frozen=True, eq=False)
class Examples:
    scheme: Scheme
    patents: Sequence[Patent]
    labels: sparse.csr_array
    """Patents by nodes."""
    emphasis: Floats
    near_duplicates: Floats
    """How many others repeat each patent. A family counts as one."""
    alike: Flags
    """Whether it is of a kind that the dev patents have far more of."""

    @classmethod
    def of(cls, patents: Iterable[Patent], placer: SymbolPlacer, emphasis: float = 1.0) -> Examples:
        """Patents with no text, or no symbol in the scheme, teach nothing, and are left out."""
        placed = [
            (patent, nodes)
            for patent in patents
            if patent.has_text and (nodes := placer.place(patent.cpc))
        ]
        labels = table_of([nodes for _, nodes in placed], len(placer.scheme))
        return cls(
            placer.scheme,
            [patent for patent, _ in placed],
            labels,
            np.full(len(placed), emphasis, np.float32),
            np.zeros(len(placed), np.float32),
            np.zeros(len(placed), bool),
        )

    def __len__(self) -> int:
        return len(self.patents)

    def __getitem__(self, rows: Ints) -> Examples:
        patents = [self.patents[row] for row in rows.tolist()]
        return Examples(self.scheme, patents, self.labels[rows], *(c[rows] for c in self._columns))

    def __add__(self, other: Examples) -> Examples:
        return Examples(
            self.scheme,
            [*self.patents, *other.patents],
            sparse.vstack([self.labels, other.labels], format="csr"),
            *map(np.concatenate, zip(self._columns, other._columns, strict=True)),
        )

    @property
    def _columns(self) -> tuple[Any, ...]:
        return self.emphasis, self.near_duplicates, self.alike

    def with_near_duplicates(self, progress: Progress) -> Examples:
        return replace(
            self, near_duplicates=count_near_duplicates([p.lead for p in self.patents], progress)
        )

    def compared_with(self, dev: Examples) -> Examples:
        """A corpus is pieced together from sources, each with its own fields and habits.

        What a record states tells the sources apart, and the dev patents show which is wanted.
        """
        own, wanted = (np.bincount(e._kinds, minlength=4) / len(e) for e in (self, dev))
        return replace(self, alike=(wanted > 2 * own)[self._kinds])

    @property
    def _kinds(self) -> Ints:
        names_inventive = np.array([patent.inventive is not None for patent in self.patents])
        return np.asarray(self.complete + 2 * names_inventive)

    def without(self, others: Examples) -> Examples:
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
    def trust(self) -> Floats:
        return trust_in(self.ages, self.complete)

    @cached_property
    def weights(self) -> Floats:
        weights = self.emphasis * self.trust * np.where(self.alike, DEV_LIKE_WEIGHT, 1)
        return (weights / (1 + self.near_duplicates)).astype(np.float32)

    @cached_property
    def label_gains(self) -> sparse.csr_array:
        """The labels, each by how much it says of its patent. A patent's average one."""
        table, symbols = self.labels.copy(), self.scheme.symbols
        for row, patent in enumerate(self.patents):
            gains = gains_of(patent, [symbols[node] for node in self.nodes(row).tolist()])
            table.data[table.indptr[row] : table.indptr[row + 1]] = gains / gains.mean()
        return table

    def hold_out(self, count: int) -> tuple[Examples, Examples]:
        """(the rest, the held out). Those are drawn to be like new patents; decisions go last."""
        odds = self.weights * self.trust**3 * (1 + (self.ages <= RECENT_YEARS))
        waits = np.random.default_rng(0).exponential(size=len(self)) / odds
        order = np.lexsort((waits, self.emphasis))
        return self[np.sort(order[count:])], self[order[:count]]


def gains_of(patent: Patent, symbols: Sequence[str]) -> Floats:
    """How much it matters to find each of these, if it is one of the patent's symbols."""
    inventive = patent.inventive or symbols
    return np.array(
        [
            FIRST_GAIN if s == patent.first else 1 if s in inventive else ADDITIONAL_GAIN
            for s in symbols
        ],
        np.float32,
    )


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
