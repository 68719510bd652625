"""Count tagged patents by class, year, applicant or country; a family once."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.domain.errors import InputError

if TYPE_CHECKING:  # the window draws counts, and has no use for the model
    from examiner_app.own_schemes.answer.tags import Tags
    from examiner_app.own_schemes.listing import Facts

DIMENSIONS = CLASS, YEAR, APPLICANT, COUNTRY = "class", "year", "applicant", "country"


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    rows: list[int]
    """Its patents in the pool, with every tagged member of a family."""
    depth: int = 0


@dataclass(frozen=True)
class Counts:
    by: str
    title: str
    unit: str
    bars: list[Bar]
    left_out: int
    """Of the unit: those of which the list does not say this."""


def dimensions_of(tags: Tags) -> list[str]:
    """Those that the list has."""
    facts = tags.pool.listing.facts
    return [by for by in DIMENSIONS if by == CLASS or any(_values(f, by) for f in facts)]


def count_by(tags: Tags, by: str, symbol: str | None = None) -> Counts:
    """Of the patents at or beneath one class, or of all that have any. A family has the year of
    its first tagged member, and counts for each applicant and country of those."""
    if by not in DIMENSIONS:
        raise InputError(f"Patents are counted by {', '.join(DIMENSIONS)}, not by {by}.")
    facts, scheme = tags.pool.listing.facts, tags.definition.scheme
    node = None if symbol is None else scheme.find(symbol)
    tagged = tags.given.any(axis=1) if node is None else tags.given[:, node]
    rows = np.flatnonzero(tagged).tolist()
    families = {row: facts[row].family or f"#{tags.pool.ids[row]}" for row in rows}
    unit = "families" if any(fact.family for fact in facts) else "patents"
    subject = scheme.release if node is None else _name(tags, node)
    title = f"{subject}: {unit} by {'year of publication' if by == YEAR else by}"

    def bar(label: str, members: list[int], depth: int = 0) -> Bar:
        return Bar(label, len({families[row] for row in members}), members, depth)

    if by == CLASS:
        nodes = range(len(scheme))[slice(None) if node is None else scheme.subtree(node)]
        members = (np.flatnonzero(tags.given[:, n]).tolist() for n in nodes)
        depths = scheme.depths[nodes] - scheme.depths[nodes[0]]
        names = (_name(tags, n) for n in nodes)
        return Counts(
            by, title, unit, list(map(bar, names, members, depths.tolist(), strict=True)), 0
        )
    groups, spellings = defaultdict(list), defaultdict[str, Counter[str]](Counter)
    first_years = dict[str, str]()
    for row in sorted(rows, key=lambda row: facts[row].year or "9999") if by == YEAR else ():
        first_years.setdefault(families[row], facts[row].year)
    for row in rows:
        values = [first_years[families[row]]] if by == YEAR else _values(facts[row], by)
        # "ACME Corp." and "Acme Corp" are one applicant.
        for key, value in {re.sub(r"[\W_]+", "", v.casefold()): v for v in values if v}.items():
            groups[key].append(row)
            spellings[key][value] += 1
    counted = {families[row] for members in groups.values() for row in members}
    if by == YEAR:
        years = range(int(min(groups)), int(max(groups)) + 1) if groups else ()
        bars = [bar(str(year), groups[str(year)]) for year in years]
    else:
        bars = [
            bar(spellings[key].most_common(1)[0][0], members) for key, members in groups.items()
        ]
        bars.sort(key=lambda bar: (-bar.count, bar.label))
    return Counts(by, title, unit, bars, len(set(families.values()) - counted))


def _values(facts: Facts, by: str) -> list[str]:
    values = {YEAR: [facts.year], COUNTRY: [facts.country], APPLICANT: facts.applicants}[by]
    return list(filter(None, values))


def _name(tags: Tags, node: int) -> str:
    line = tags.definition.lines[node]
    return line.symbol if line.title in ("", line.symbol) else f"{line.symbol} {line.title}"
