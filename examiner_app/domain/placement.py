"""Place a corpus's symbols in a scheme that may have changed since they were given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from examiner_app.domain.patent import Patent
from examiner_app.domain.scheme import MAIN_GROUP, Scheme

_STEM = re.compile(r"\b[^\W_]{4,6}")


@dataclass(frozen=True)
class Moves:
    """What became of retired symbols. What they became may have been retired in its turn."""

    successors: dict[str, list[str]] = field(default_factory=dict)
    """The same place under other symbols, the best match first; several if it was split."""
    survivors: dict[str, str] = field(default_factory=dict)
    """For a group without a successor, the group that its nearest ancestor is or became."""

    def __or__(self, later: Moves) -> Moves:
        return Moves(self.successors | later.successors, self.survivors | later.survivors)

    def gone_from(self, scheme: Scheme) -> Moves:
        """Without the symbols that this release has."""
        return Moves(
            {old: new for old, new in self.successors.items() if old not in scheme.nodes},
            {old: new for old, new in self.survivors.items() if old not in scheme.nodes},
        )

    def follow(self, symbol: str, scheme: Scheme) -> tuple[list[int], bool]:
        """The places that a retired symbol leads to, and whether by successors alone."""
        found, seen = list[tuple[int, bool]](), {symbol}
        waiting = [(symbol, True)]
        for retired, exact in waiting:
            moved = self.successors.get(retired)
            for later in moved or filter(None, [self.survivors.get(retired)]):
                if (node := scheme.nodes.get(later)) is not None:
                    found.append((node, exact and bool(moved)))
                elif later not in seen:
                    seen.add(later)
                    waiting.append((later, exact and bool(moved)))
        any_exact = any(exact for _, exact in found)
        return [*dict.fromkeys(node for node, exact in found if exact == any_exact)], any_exact


@dataclass
class SymbolPlacer:
    """Maps symbols to nodes, counting what became of them."""

    scheme: Scheme
    moves: Moves = field(default_factory=Moves)
    to_ancestors: bool = True
    """Whether a retired group without a successor goes to its nearest surviving ancestor."""
    current: int = 0
    moved: int = 0
    carried: int = 0
    skipped: int = 0

    def place(self, patent: Patent) -> list[int]:
        """Distinct nodes, ascending."""
        return sorted({node for _, node in self.pairs(patent)})

    def pairs(self, patent: Patent) -> Iterator[tuple[str, int]]:
        """Each of the patent's symbols that has a place, with its node."""
        for symbol in patent.symbols:
            node = self.scheme.nodes.get(symbol)
            nodes, exact = (
                self.moves.follow(symbol, self.scheme) if node is None else ([node], True)
            )
            if not (nodes and self.scheme.assignable[nodes[0]] and (exact or self.to_ancestors)):
                self.skipped += 1
                continue
            self.current += node is not None
            self.moved += exact and node is None
            self.carried += not exact
            yield symbol, self._best_for(patent, nodes) if nodes[1:] else nodes[0]

    def describe(self) -> str:
        return (
            f"{self.current:,} symbols are groups of release {self.scheme.release}; "
            f"{self.moved:,} retired ones went to their successors, "
            f"{self.carried:,} were carried to an ancestor, and {self.skipped:,} were skipped."
        )

    def _best_for(self, patent: Patent, nodes: list[int]) -> int:
        """Of a split group's parts, the one whose titles the patent repeats most."""
        said = set(_STEM.findall(patent.lead.lower()))

        def repeated(node: int) -> int:
            titles = " ".join(self.scheme.title_path(node, MAIN_GROUP))
            return len(said.intersection(_STEM.findall(titles.lower())))

        return max(nodes, key=repeated)
