"""Labelled patents, placed in the scheme and weighted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Flags, Floats, Ints, row_of, table_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import ages_of, trust_in

FIRST_GAIN = 3.0
ADDITIONAL_GAIN = 0.7
"""Against a patent's other inventive symbols."""
DEV_LIKE_WEIGHT = 2.0
IPC_WEIGHT = 2.0
"""Makes up for the doubt in a record that names no first symbol, as IPC lists seldom do."""


def placed(patent: Patent, placer: SymbolPlacer) -> Patent | None:
    """With the symbols of the placer's release. Without text or such symbols it teaches nothing."""
    new = {old: placer.scheme.symbols[node] for old, node in placer.pairs(patent)}
    if not (patent.has_text and new):
        return None
    if patent.ipc_first and not (patent.cpc or patent.first):
        patent = replace(patent, first=patent.ipc_first)
    if tuple(new.values()) == patent.symbols:
        return patent
    symbols = tuple(dict.fromkeys(new.values()))
    return replace(
        patent,
        cpc=symbols if patent.cpc else (),
        ipc=() if patent.cpc else symbols,
        first=patent.first and new.get(patent.first, patent.first),
        inventive=patent.inventive and tuple(new.get(s, s) for s in patent.inventive),
    )


def kind_of(patent: Patent) -> int:
    """From 0 to 3. A corpus is pieced together from sources, each with its own fields and habits,
    and what a record states tells them apart."""
    return (patent.first is not None) + 2 * (patent.inventive is not None)


def kinds_like(dev: Examples, own: Ints) -> tuple[int, ...]:
    """The kinds that the dev patents have far more of. `own` counts each in the corpus."""
    kinds = [kind_of(patent) for patent in dev.patents if patent.cpc]
    wanted = np.bincount(kinds, minlength=4) / max(len(kinds), 1)
    return tuple(np.flatnonzero(wanted > 2 * own / own.sum()).tolist())


@dataclass(frozen=True, eq=False)
class Examples:
    """As many as fit in memory: a shard, a sample, or the held-out patents."""

    scheme: Scheme
    patents: Sequence[Patent]
    labels: sparse.csr_array
    """Patents by nodes."""
    emphasis: Floats
    near_duplicates: Floats
    """How many others repeat each patent. A family counts as one."""
    alike: Flags
    """Whether it is of a kind that the dev patents have far more of."""
    seen: Flags
    """Whether the model that training continues was trained on it."""
    newest: int = 0
    """The latest year in the whole corpus."""

    @classmethod
    def of(cls, patents: Iterable[Patent], placer: SymbolPlacer) -> Examples:
        kept = [found for patent in patents if (found := placed(patent, placer))]
        nodes, size = placer.scheme.nodes, len(kept)
        labels = table_of([sorted({nodes[s] for s in p.symbols}) for p in kept], len(placer.scheme))
        ones, nobody = np.ones(size, np.float32), np.zeros(size, bool)
        return cls(placer.scheme, kept, labels, ones, 0 * ones, nobody, nobody)

    def __len__(self) -> int:
        return len(self.patents)

    def __getitem__(self, rows: Ints) -> Examples:
        patents = [self.patents[row] for row in rows.tolist()]
        columns = {name: column[rows] for name, column in self._columns.items()}
        return replace(self, patents=patents, labels=self.labels[rows], **columns)

    def __add__(self, other: Examples) -> Examples:
        labels = sparse.vstack([self.labels, other.labels], format="csr")
        columns: dict[str, Any] = {
            n: np.append(c, other._columns[n]) for n, c in self._columns.items()
        }
        return replace(self, patents=[*self.patents, *other.patents], labels=labels, **columns)

    @property
    def _columns(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("emphasis", "near_duplicates", "alike", "seen")
        }

    def with_cpc(self) -> Examples:
        return self[np.flatnonzero([bool(patent.cpc) for patent in self.patents])]

    def nodes(self, row: int) -> Ints:
        return row_of(self.labels, row)

    @cached_property
    def ages(self) -> Floats:
        return ages_of([patent.year or np.nan for patent in self.patents], self.newest)

    @cached_property
    def complete(self) -> Flags:
        return np.array([patent.first is not None for patent in self.patents], bool)

    @cached_property
    def trust(self) -> Floats:
        return trust_in(self.ages, self.complete)

    @cached_property
    def weights(self) -> Floats:
        weights = self.emphasis * self.trust * np.where(self.alike, DEV_LIKE_WEIGHT, 1)
        weights *= [IPC_WEIGHT if p.ipc and not p.first else 1 for p in self.patents]
        return (weights / (1 + self.near_duplicates)).astype(np.float32)

    @cached_property
    def label_gains(self) -> sparse.csr_array:
        """The labels, each by how much it says of its patent. A patent's average one."""
        table, symbols = self.labels.copy(), self.scheme.symbols
        for row, patent in enumerate(self.patents):
            gains = gains_of(patent, [symbols[node] for node in self.nodes(row).tolist()])
            table.data[table.indptr[row] : table.indptr[row + 1]] = gains / gains.mean()
        return table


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
