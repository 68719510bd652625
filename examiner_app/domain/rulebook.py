"""The scheme's rules, looked up by the places that they bind."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations

import numpy as np

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.guidance import Status, Topic
from examiner_app.domain.ranking import Conflict
from examiner_app.domain.references import (
    Kind,
    Rule,
    Spans,
    holds,
    places_in,
    rules_in_note,
    rules_in_references,
    scope_of,
)
from examiner_app.domain.scheme import MAIN_GROUP, SUBCLASS, Scheme
from examiner_app.domain.symbol import is_additional_only

PRIORITIES = (Kind.FIRST_PLACE, Kind.LAST_PLACE, Kind.COMMON)
_BARRED = Status.FROZEN | Status.NOT_ALLOCATABLE


@dataclass(frozen=True)
class Note:
    place: int
    text: str


class Rulebook:
    """A place's text is parsed when it is first asked about."""

    def __init__(self, scheme: Scheme, practice: Mapping[str, bool]) -> None:
        """`practice` says whether the offices keep to a rule: by its `key`, else by its kind."""
        self.scheme, self._practice = scheme, practice
        self._in_references = cache(self._parse_references)
        self._in_notes = cache(self._parse_notes)
        self.binding = lru_cache(20_000)(self._find_binding)

    def _find_binding(self, node: int) -> list[Rule]:
        path = [*self.scheme.ancestors(node), node]
        rules = [rule for place in path for rule in self._in_references(place)]
        rules += [rule for place in path[: SUBCLASS + 1] for rule in self._in_notes(place)]
        return [rule for rule in rules if holds(rule.scope, node)]

    def key(self, rule: Rule) -> str:
        """The same in every release that has the rule."""
        spans = rule.scope if rule.kind in PRIORITIES else rule.targets
        places = rule.place, *(span.start for span in spans[:1])
        return " ".join([*(self.scheme.symbols[place] for place in places), rule.kind.name])

    def is_enforced(self, rule: Rule) -> bool:
        return self._practice.get(self.key(rule), self._practice.get(rule.kind.name, True))

    def status(self, node: int) -> Status:
        return Status(int(guidance.statuses[node]) if (guidance := self.scheme.guidance) else 0)

    def may_give(self, node: int) -> bool:
        return not self.status(node) & _BARRED

    def is_additional_only(self, node: int) -> bool:
        marked = Status.ADDITIONAL_ONLY in self.status(node)
        return marked or is_additional_only(self.scheme.symbols[node])

    def permissions(self, nodes: Ints) -> tuple[Flags, Flags]:
        """For many nodes: whether each may be given, and whether as first or inventive."""
        guidance, symbols = self.scheme.guidance, self.scheme.symbols
        statuses = guidance.statuses[nodes] if guidance else np.zeros(len(nodes), np.uint8)
        marked = statuses & Status.ADDITIONAL_ONLY.value > 0
        numbered = np.array([is_additional_only(symbols[node]) for node in nodes.tolist()], bool)
        return statuses & _BARRED.value == 0, ~(marked | numbered)

    def instead_of(self, node: int) -> Spans:
        """Where the warning on a group that may not be given points."""
        warnings = self.scheme.guidance.texts[Topic.WARNINGS][node] if self.scheme.guidance else ""
        return tuple(span for span in places_in(self.scheme, warnings) if span.start != node)

    def notes(self, node: int, topic: Topic) -> list[Note]:
        """The place's own first, and then those that it inherits."""
        scheme, path = self.scheme, [node, *self.scheme.ancestors(node)[::-1]]
        if not (guidance := scheme.guidance):
            return []
        notes = [Note(place, text) for place in path for text in guidance.paragraphs(topic, place)]
        if topic is Topic.NOTES and len(path) > MAIN_GROUP:
            # A note on a range of groups stands at the first of them.
            notes += [
                Note(place, text)
                for place in self._noted(path[-1 - SUBCLASS])
                if place not in path
                for text in guidance.paragraphs(topic, place)
                if holds(scope_of(scheme, place, text[:120]), node)
            ]
        return notes

    def clashes(self, nodes: Sequence[int]) -> Iterator[tuple[Rule, int, int]]:
        """Each rule that two of these fall under, the one that yields, and the other."""
        binding = {node: self.binding(node) for node in nodes}
        for loser, rules in binding.items():
            for rule in rules:
                if rule.kind in (Kind.PRECEDENCE, Kind.LIMIT) and not holds(rule.targets, loser):
                    yield from ((rule, loser, n) for n in nodes if holds(rule.targets, n))
        ordered = [n for n in sorted(nodes) if any(r.kind in PRIORITIES for r in binding[n])]
        for earlier, later in combinations(ordered, 2):
            if priority := self._priority(binding[earlier], earlier, later):
                first = priority.kind is Kind.FIRST_PLACE
                yield priority, later if first else earlier, earlier if first else later

    def conflicts(self, symbols: Collection[str]) -> tuple[Conflict, ...]:
        """One for each pair: an enforced rule if there is one, and a reference before a note."""
        names, found = self.scheme.symbols, dict[frozenset[int], Conflict]()
        nodes = [self.scheme.nodes[symbol] for symbol in symbols if symbol in self.scheme.nodes]
        clashes = self.clashes(nodes) if nodes[1:] and not self.scheme.own else ()
        for rule, loser, winner in sorted(clashes, key=lambda clash: self._order(clash[0])):
            about = rule.kind.value, names[rule.place], rule.quote, self.is_enforced(rule)
            found.setdefault(
                frozenset((loser, winner)), Conflict(names[loser], names[winner], *about)
            )
        return tuple(found.values())

    def _order(self, rule: Rule) -> tuple[bool, int]:
        return not self.is_enforced(rule), list(Kind).index(rule.kind)

    def _priority(self, rules: Sequence[Rule], earlier: int, later: int) -> Rule | None:
        """The narrowest that covers both. None ranks a group against its own descendant."""
        scheme, pair = self.scheme, (earlier, later)
        if later < scheme.ends[earlier] or any(map(self.is_additional_only, pair)):
            return None
        shared = [rule for rule in rules if rule.kind in PRIORITIES and holds(rule.scope, later)]
        rule = min(shared, key=lambda rule: sum(map(len, rule.scope)), default=None)
        if not rule or rule.kind is Kind.COMMON or any(holds(rule.targets, n) for n in pair):
            return None
        apart = len(set(scheme.lift(np.array(pair), MAIN_GROUP).tolist())) > 1
        return None if rule.by_main_group and apart else rule

    def _parse_references(self, place: int) -> list[Rule]:
        guidance = self.scheme.guidance
        limits = guidance.paragraphs(Topic.LIMITS, place) if guidance else []
        return [
            rule
            for text in (self.scheme.references[place], *(t.replace(";", ",") for t in limits))
            if text
            for rule in rules_in_references(self.scheme, place, text)
        ]

    def _parse_notes(self, place: int) -> list[Rule]:
        """A subclass's include those of its groups."""
        if not (guidance := self.scheme.guidance):
            return []
        places = self._noted(place) if self.scheme.depths[place] == SUBCLASS else [place]
        return [
            rule
            for noted in places
            for note in guidance.paragraphs(Topic.NOTES, noted)
            for rule in rules_in_note(self.scheme, noted, note)
        ]

    def _noted(self, subclass: int) -> list[int]:
        assert self.scheme.guidance
        statuses = self.scheme.guidance.statuses[self.scheme.subtree(subclass)]
        return list((subclass + np.flatnonzero(statuses & Status.HAS_NOTES.value)).tolist())
