"""A classification scheme: a forest of places, numbered in reading order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import NO_IPC, Guidance
from examiner_app.domain.symbol import as_ipc, parse_symbol

if TYPE_CHECKING:
    from scipy import sparse

NO_PARENT = -1
SECTION, CLASS, SUBCLASS, MAIN_GROUP = range(4)


def squeezed(symbol: str) -> str:
    """In a user's scheme, spaces and letter case do not tell symbols apart."""
    return "".join(symbol.split()).casefold()


class Level(Enum):
    """How fine a ranking is."""

    GROUP = "group"
    IPC = "ipc"
    MAIN_GROUP = "main-group"
    SUBCLASS = "subclass"


@dataclass(frozen=True, eq=False)
class Scheme:
    """A node is a place's position. Its descendants follow it without a gap."""

    release: str
    symbols: Sequence[str]
    parents: Ints
    titles: Sequence[str]
    references: Sequence[str]
    official: bool = True
    """False when the titles are our own stand-ins for the scheme's wording."""
    own: bool = False
    """A user's scheme: any class can be given, and none is first."""
    cpc_only: Flags | None = None
    """The groups that the IPC lacks, where that is known."""
    guidance: Guidance | None = None

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def nodes(self) -> dict[str, int]:
        # Unlike dict(zip()), a comprehension lets the window's thread run meanwhile.
        return {symbol: node for node, symbol in enumerate(self.symbols)}

    def find(self, spelling: str) -> int:
        if self.own:
            alike = (symbol for symbol in self.symbols if squeezed(symbol) == squeezed(spelling))
            symbol = next(alike, spelling)
        else:
            symbol = parse_symbol(spelling)
        if symbol not in self.nodes:
            raise InputError(f"{symbol} is not in the scheme in use ({self.release}).")
        return self.nodes[symbol]

    @cached_property
    def depths(self) -> Ints:
        depths = np.zeros(len(self), np.int8)
        below, above = np.arange(len(self)), self.parents
        while len(below := below[above != NO_PARENT]):
            depths[below] += 1
            above = self.parents[above[above != NO_PARENT]]
        return depths

    @cached_property
    def generations(self) -> list[Ints]:
        """The nodes at each depth, roots first."""
        return [np.flatnonzero(self.depths == depth) for depth in range(self.depths.max() + 1)]

    @cached_property
    def assignable(self) -> Flags:
        """In the CPC only groups can be given to a patent."""
        return self.depths >= (0 if self.own else MAIN_GROUP)

    def can_give(self, symbol: str) -> bool:
        """Also of a group that this release lacks."""
        return self.own or "/" in symbol

    @cached_property
    def ends(self) -> Ints:
        """A node's subtree is range(node, ends[node])."""
        ends = np.arange(1, len(self) + 1)
        for generation in reversed(self.generations[1:]):
            np.maximum.at(ends, self.parents[generation], ends[generation])
        return ends

    def subtree(self, node: int) -> slice:
        return slice(node, int(self.ends[node]))

    def children(self, node: int) -> list[int]:
        """The children of a node; those of NO_PARENT are the roots."""
        child, end = node + 1, len(self) if node == NO_PARENT else self.ends[node]
        children = []
        while child < end:
            children.append(child)
            child = int(self.ends[child])
        return children

    def ancestors(self, node: int) -> list[int]:
        """From the root down to the node's parent."""
        path = []
        while (node := int(self.parents[node])) != NO_PARENT:
            path.append(node)
        return path[::-1]

    def full_title(self, node: int) -> str:
        cited = self.references[node]
        return f"{self.titles[node]} ({cited})" if cited else self.titles[node]

    def with_ancestors(self, spellings: Iterable[str]) -> set[str]:
        nodes = map(self.find, spellings)
        return {self.symbols[place] for node in nodes for place in (*self.ancestors(node), node)}

    def title_path(self, node: int, depth: int = 0) -> list[str]:
        """The titles from a depth down to the node's own, which alone is often a fragment."""
        above = self.ancestors(node)[0 if self.own else depth :]
        return [self.titles[place] for place in (*above, node)]

    def meaning(self, node: int) -> list[str]:
        """The fewest titles that make a phrase: one in lower case continues its parent's."""
        path = self.title_path(node, MAIN_GROUP if self.depths[node] > SUBCLASS else 0)
        whole = [at for at, title in enumerate(path) if title[:1].isupper()]
        # A name of a word or two, such as "Details" or "Rotors", needs its context as well.
        start = next((at for at in whole[::-1] if len(path[at].split()) > 2), 0)
        return path[start:]

    def lift(self, nodes: Ints, depth: int) -> Ints:
        """Each node's ancestor at a depth; a node at or above that depth stands for itself."""
        generation = self.generations[depth]
        above = generation[np.searchsorted(generation, nodes, side="right") - 1]
        return np.where(self.depths[nodes] > depth, above, nodes)

    @cached_property
    def ipc_groups(self) -> Ints:
        """For each node, the nearest place at or above it that the IPC has too."""
        groups = np.arange(len(self))
        for generation in self.generations[MAIN_GROUP + 1 :] if self.cpc_only is not None else ():
            own = generation[np.asarray(self.cpc_only)[generation]]
            groups[own] = groups[self.parents[own]]
        return groups

    def ipc_symbol(self, node: int) -> str:
        """A group's symbol in the IPC, or nothing if it has none. The scheme XML states it;
        without that, it is the nearest place above whose title is not wholly in braces."""
        if stated := self.guidance and self.guidance.ipc[node]:
            return "" if stated == NO_IPC else stated
        if self.cpc_only is None or self.cpc_only[group := self.ipc_groups[node]]:
            return ""
        return as_ipc(self.symbols[group])

    def at_level(self, nodes: Ints, level: Level) -> Ints:
        if level in (Level.GROUP, Level.IPC):
            return nodes
        return self.lift(nodes, MAIN_GROUP if level is Level.MAIN_GROUP else SUBCLASS)

    def lineages(self, nodes: Ints, decay: float = 1.0) -> sparse.csr_array:
        """A row per node: 1 at the node, decay at its parent, decay squared above, and so on."""
        from scipy import sparse

        rows, columns, weights = [np.arange(len(nodes))], [nodes], [np.ones(len(nodes))]
        while (rooted := self.parents[columns[-1]] != NO_PARENT).any():
            rows.append(rows[-1][rooted])
            columns.append(self.parents[columns[-1][rooted]])
            weights.append(weights[-1][rooted] * decay)
        places = np.concatenate(rows), np.concatenate(columns)
        values = np.concatenate(weights, dtype=np.float32)
        return sparse.csr_array((values, places), (len(nodes), len(self)))

    def subtree_sums(self, values: Ints | Floats) -> Floats:
        """For each node, the sum of a per-node value over its subtree."""
        running = np.concatenate([[0], np.cumsum(values)])
        sums: Floats = running[self.ends] - running[:-1]
        return sums
