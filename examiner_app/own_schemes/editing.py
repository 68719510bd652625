"""Keep each class's identity while a scheme is edited."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from examiner_app.domain.scheme import squeezed
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.sources import is_described
from examiner_app.workspace.classes import new_id


def with_ids(lines: Sequence[SchemeClass], old: Sequence[SchemeClass]) -> list[SchemeClass]:
    """A line without an id is the old class with its title and rule, else the one with its
    symbol, else a new class."""
    ids, free = dict[int, str](), {line.id: line for line in old}
    for at, line in enumerate(lines):
        if line.id and line.id not in ids.values():
            ids[at] = line.id
            free.pop(line.id, None)
    for likeness in (
        lambda line: (squeezed(line.symbol), line.title, line.rule),
        lambda line: (line.title or line.rule) and (line.title, line.rule),
        lambda line: squeezed(line.symbol),
    ):
        alike = {likeness(line): class_id for class_id, line in free.items() if likeness(line)}
        for at, line in enumerate(lines):
            if at not in ids and (class_id := alike.pop(likeness(line), None)):
                ids[at] = free.pop(class_id).id
    return [replace(line, id=ids.get(at) or new_id()) for at, line in enumerate(lines)]


@dataclass(frozen=True)
class RemovedClass:
    line: SchemeClass
    parent_id: str
    child_ids: Sequence[str]

    @classmethod
    def of(cls, line: SchemeClass, definition: SchemeDefinition) -> Self:
        parent = next((other.id for other in definition.lines if other.symbol == line.parent), "")
        return cls(line, parent, [c.id for c in definition.lines if c.parent == line.symbol])

    def restored_in(self, lines: Sequence[SchemeClass]) -> list[SchemeClass]:
        """Its children go back beneath it, unless they were moved since."""
        symbol = self.line.symbol
        while squeezed(symbol) in (squeezed(line.symbol) for line in lines):
            symbol += " (restored)"
        parent = next((line.symbol for line in lines if line.id == self.parent_id), "")
        return [
            *(
                replace(line, parent=symbol)
                if line.id in self.child_ids and line.parent == parent
                else line
                for line in lines
            ),
            replace(self.line, symbol=symbol, parent=parent),
        ]


def meaning_of(definition: SchemeDefinition) -> dict[str, tuple[object, ...]]:
    """All of each class that a model depends on: not its symbol, and seldom its title."""
    ids = dict(zip(definition.scheme.symbols, definition.ids, strict=True))
    parts = zip(
        definition.lines,
        definition.rules,
        definition.places,
        is_described(definition).tolist(),
        strict=True,
    )
    return {
        line.id: (
            ids.get(line.parent),
            rule,
            line.k,
            places,
            described and (line.title, line.description),
        )
        for line, rule, places, described in parts
    }
