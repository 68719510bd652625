"""What changed between releases of the scheme, and which decisions that outdates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from examiner_app.domain.placement import Moves
from examiner_app.domain.ranking import Suggestion
from examiner_app.domain.scheme import SUBCLASS, Scheme


class Kind(Enum):
    ADDED = "added"
    REMOVED = "removed"
    RETITLED = "retitled"
    SUBDIVIDED = "gained children"


@dataclass(frozen=True)
class Change:
    release: str
    """The first imported release that has it."""
    kind: Kind
    symbol: str
    title: str = ""
    old_titles: Sequence[str] = ()
    """From the subclass down to the place's own."""
    survivor: str = ""
    """Of a removed group, its nearest ancestor that is still a group."""


@dataclass(frozen=True)
class Outdated:
    """An allocated symbol that needs a new look."""

    symbol: str
    release: str
    kind: Kind
    successors: Sequence[Suggestion] = ()


def changes_between(old: Scheme, new: Scheme) -> Iterator[Change]:
    subdivided = set()
    for node, symbol in enumerate(new.symbols):
        title, before = new.titles[node], old.nodes.get(symbol)
        if before is None:
            yield Change(new.release, Kind.ADDED, symbol, title)
            subdivided.add(int(new.parents[node]))
        elif (title, new.references[node]) != (old.titles[before], old.references[before]):
            yield Change(
                new.release, Kind.RETITLED, symbol, new.full_title(node), [old.full_title(before)]
            )
    for node in sorted(subdivided):
        if node >= 0 and new.assignable[node] and new.symbols[node] in old.nodes:
            yield Change(new.release, Kind.SUBDIVIDED, new.symbols[node], new.titles[node])
    for node, symbol in enumerate(old.symbols):
        if symbol not in new.nodes:
            survivor = next(
                (
                    s
                    for at in old.ancestors(node)[::-1]
                    if "/" in (s := old.symbols[at]) and s in new.nodes
                ),
                "",
            )
            yield Change(
                new.release, Kind.REMOVED, symbol, "", old.title_path(node, SUBCLASS), survivor
            )


def survivors_in(changes: Iterable[Change]) -> Moves:
    return Moves({}, {change.symbol: change.survivor for change in changes if change.survivor})


def summarise(changes: Iterable[Change]) -> str:
    counts = Counter(change.kind for change in changes)
    return ", ".join(f"{counts[kind]:,} {kind.value}" for kind in Kind)


class History:
    """The changes up to the scheme in use, over every release that was imported."""

    def __init__(self, scheme: Scheme, changes: Sequence[Change]) -> None:
        self.scheme, self.changes = scheme, changes
        self.latest: dict[Kind, dict[str, Change]] = defaultdict(dict)
        for change in changes:
            self.latest[change.kind][change.symbol] = change

    def outdates(self, symbol: str, release: str) -> Kind | None:
        """Why a decision made under that release needs a new look."""
        if not self.scheme.official or release >= self.scheme.release:
            return None
        if symbol not in self.scheme.nodes:
            return Kind.REMOVED
        change = self.latest[Kind.SUBDIVIDED].get(symbol)
        return Kind.SUBDIVIDED if change and change.release > release else None
