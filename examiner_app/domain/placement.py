"""Place a corpus's symbols in a scheme that may have changed since they were given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from examiner_app.domain.scheme import Scheme

_MOST_REMOVALS = 20
"""Of one group's ancestors in a row."""


@dataclass
class SymbolPlacer:
    """Maps symbols to nodes, counting what became of them."""

    scheme: Scheme
    older: Scheme | None = None
    survivors: Mapping[str, str] = field(default_factory=dict)
    """Of the groups that still earlier releases removed, the ancestor that each left."""
    current: int = 0
    carried: int = 0
    skipped: int = 0

    def place(self, symbols: Iterable[str]) -> list[int]:
        """Distinct nodes, ascending. A retired group goes to its nearest surviving ancestor."""
        nodes = set()
        for symbol in symbols:
            if (node := self._group(symbol)) is not None:
                self.current += 1
            elif (node := self._surviving_ancestor(symbol)) is not None:
                self.carried += 1
            else:
                self.skipped += 1
                continue
            nodes.add(node)
        return sorted(nodes)

    def describe(self) -> str:
        return (
            f"{self.current:,} symbols are groups of release {self.scheme.release}; "
            f"{self.carried:,} retired ones were carried to an ancestor; "
            f"{self.skipped:,} were skipped."
        )

    def _group(self, symbol: str) -> int | None:
        node = self.scheme.nodes.get(symbol)
        return node if node is not None and self.scheme.assignable[node] else None

    def _surviving_ancestor(self, symbol: str) -> int | None:
        if self.older is None or symbol not in self.older.nodes:
            for _ in range(_MOST_REMOVALS):
                symbol = self.survivors.get(symbol, "")
                if not symbol or (node := self._group(symbol)) is not None:
                    return node if symbol else None
            return None
        path = reversed(self.older.ancestors(self.older.nodes[symbol]))
        survivors = (self._group(self.older.symbols[ancestor]) for ancestor in path)
        return next((node for node in survivors if node is not None), None)
