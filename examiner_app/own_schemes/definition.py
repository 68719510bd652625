"""A scheme of your own, as its CSV gives it: classes, and what defines each."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.domain.errors import InputError
from examiner_app.domain.scheme import NO_PARENT, Scheme, squeezed
from examiner_app.domain.spreadsheet import as_cell, from_cell
from examiner_app.own_schemes.rules import Place, Rule, parse_places, parse_rule, upgrade_rule
from examiner_app.readers.tables import read_csv_file
from examiner_app.storage.atomic import replacing
from examiner_app.storage.locations import built_in_schemes

MAX_CLASSES = 500
MAX_DEPTH = 20
MAX_DESCRIPTION = 5000
_PLACES = ("places", "cpc", "ipc")


@dataclass(frozen=True)
class SchemeClass:
    symbol: str
    parent: str = ""
    title: str = ""
    rule: str = ""
    k: int = 1
    """How often the rule must match."""
    id: str = field(default="", compare=False)
    """Stays when the symbol changes. Reviews belong to it."""
    description: str = ""
    places: str = ""
    """The CPC or IPC places that the class corresponds to."""


@dataclass(frozen=True, eq=False)
class SchemeDefinition:
    name: str
    lines: tuple[SchemeClass, ...]
    """Each followed by its descendants, so that a line's position is its node."""
    rules: tuple[Rule | None, ...]
    places: tuple[tuple[Place, ...], ...]

    @classmethod
    def of(cls, name: str, lines: Sequence[SchemeClass]) -> SchemeDefinition:
        """Check the lines, which may be in any order."""
        ordered, rules, places = _in_tree_order(lines), [], []
        for line in ordered:
            with blaming("rule", line):
                rules.append(parse_rule(line.rule) if line.rule.strip() else None)
            with blaming("places", line):
                places.append(parse_places(line.places))
            if len(line.description) > MAX_DESCRIPTION:
                limit = f"{MAX_DESCRIPTION:,} characters"
                raise InputError(f"The description of {line.symbol} is over the limit of {limit}.")
        return cls(name, tuple(ordered), tuple(rules), tuple(places))

    @classmethod
    def read(cls, source: str | Path, stored: bool = False) -> SchemeDefinition:
        """From a file, or by the name of a built-in scheme. A `stored` one has ids, or is of
        format 1, where a class was known by its symbol."""
        path = (
            Path(source)
            if Path(source).exists()
            else built_in_schemes().get(str(source), Path(source))
        )
        lines = []
        for number, cells in read_csv_file(path, ("symbol",)):
            if not cells.keys() & {
                "title",
                "rule",
                "keywords",
                "description",
                "definition",
                *_PLACES,
            }:
                raise InputError(f"{path.name} has no column title, rule, description or places.")
            row = defaultdict(str, {name: from_cell(cell.strip()) for name, cell in cells.items()})
            k = (row["k"] or row["threshold"] or "1").removesuffix(".0")
            if not (k.isdecimal() and len(k) < 5):
                raise InputError(f"{path.name}, row {number}: k is {k[:20]!r}, not a whole number.")
            line = SchemeClass(
                row["symbol"],
                row["parent"],
                row["title"],
                row["rule"] or row["keywords"],
                int(k),
                description=row["description"] or row["definition"],
                places="; ".join(filter(None, map(row.get, _PLACES))),
            )
            if stored and "id" not in cells:
                line = replace(line, rule=line.rule and upgrade_rule(line.rule))
            lines.append(replace(line, id=row["id"] or line.symbol) if stored else line)
        try:
            return cls.of(path.stem, lines)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from error

    def write(self, path: Path, stored: bool = False) -> None:
        names = [field.name for field in fields(SchemeClass) if stored or field.name != "id"]
        with replacing(path, "utf-8-sig") as file:
            rows = ([as_cell(str(getattr(line, name))) for name in names] for line in self.lines)
            csv.writer(file).writerows([names, *rows])

    @property
    def ids(self) -> list[str]:
        return [line.id or line.symbol for line in self.lines]

    def renamed(self, symbols_by_id: Mapping[str, str]) -> SchemeDefinition:
        new = {line.symbol: symbols_by_id.get(line.id, line.symbol) for line in self.lines}
        lines = (replace(n, symbol=new[n.symbol], parent=new.get(n.parent, "")) for n in self.lines)
        return replace(self, lines=tuple(lines))

    @cached_property
    def scheme(self) -> Scheme:
        symbols = [line.symbol for line in self.lines]
        parents = [symbols.index(line.parent) if line.parent else NO_PARENT for line in self.lines]
        titles = [line.title or line.symbol for line in self.lines]
        return Scheme(self.name, symbols, np.array(parents), titles, [""] * len(symbols), own=True)

    @cached_property
    def lineage(self) -> Floats:
        """Row n has ones at class n and its ancestors."""
        return np.asarray(self.scheme.lineages(np.arange(len(self.lines))).toarray())

    def with_ancestors(self, labels: Flags) -> Flags:
        return labels.astype(np.float32) @ self.lineage > 0

    def deepest(self, labels: Flags) -> Flags:
        """Without the classes that have one of the others beneath them."""
        above = self.lineage - np.eye(len(self.lines), dtype=np.float32)
        return labels & ~(labels.astype(np.float32) @ above > 0)

    def up_the_tree(self, values: Floats) -> Floats:
        """Patents by classes: each class gets the highest value at or beneath it."""
        raised = values.copy()
        for node in range(len(self.lines) - 1, 0, -1):
            if (parent := self.scheme.parents[node]) != NO_PARENT:
                np.maximum(raised[:, parent], raised[:, node], out=raised[:, parent])
        return raised

    def flags(self, symbols: Sequence[str]) -> Flags:
        return self.with_ancestors(
            np.isin(np.arange(len(self.lines)), list(map(self.scheme.find, symbols)))
        )

    def symbols(self, flags: Flags) -> list[str]:
        return [self.lines[node].symbol for node in np.flatnonzero(flags)]


@contextmanager
def blaming(part: str, line: SchemeClass) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"The {part} of {line.symbol}: {error}") from error


def _in_tree_order(lines: Sequence[SchemeClass]) -> list[SchemeClass]:
    if not 0 < len(lines) <= MAX_CLASSES:
        raise InputError(f"A scheme needs from 1 to {MAX_CLASSES} classes.")
    spelled: dict[str, str] = {}
    for line in lines:
        if not (key := squeezed(line.symbol)):
            raise InputError(f"The class “{line.title or line.rule}” has no symbol.")
        if key in spelled:
            raise InputError(f"{line.symbol} is listed twice.")
        if line.k < 1:
            raise InputError(f"k of {line.symbol} must be at least 1.")
        spelled[key] = line.symbol.strip()
    children = defaultdict(list)
    for line in lines:
        if (parent := squeezed(line.parent)) and parent not in spelled:
            raise InputError(f"The parent of {line.symbol}, {line.parent}, is not in the scheme.")
        children[parent].append(
            replace(line, symbol=line.symbol.strip(), parent=spelled.get(parent, ""))
        )

    def beneath(parent: str, depth: int) -> list[SchemeClass]:
        if depth > MAX_DEPTH:
            raise InputError(f"The scheme is deeper than the limit of {MAX_DEPTH} levels.")
        return [
            d
            for line in children[parent]
            for d in (line, *beneath(squeezed(line.symbol), depth + 1))
        ]

    ordered = beneath("", 0)
    if lost := set(spelled.values()) - {line.symbol for line in ordered}:
        raise InputError(f"The parents of {', '.join(sorted(lost))} go round in a circle.")
    return ordered
