"""Match the places of two releases by title, path and subtree."""

from dataclasses import dataclass, replace

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, maxima_by, unit
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import MAIN_GROUP, NO_PARENT, SUBCLASS, Scheme
from examiner_app.domain.signature import BITS, Signature

CANDIDATES = 24
WEIGHTS = {"title": 1.0, "path": 0.4, "subtree": 0.4}
SAME_TITLE = 0.15
SAME_PARENT = 0.45
SAME_NUMBER = 0.1
SAME_SIBLINGS = 0.2
SAME_CHILDREN = 0.45
OTHER_FIELD = -0.4
ENOUGH = 1.4
"""The same title passes with a little likeness of path; half a title needs the same parent."""
SURE = 1.5
TIE = 0.02
MOST_SUCCESSORS = 4
_MANY = 20
_GONE, _LEFT_OUT = -1, -2


def match_releases(old: Signature, new: Signature) -> Moves:
    """Where each place went that the new release lacks, or whose symbol it uses for another."""
    same = np.array([new.scheme.nodes.get(symbol, _GONE) for symbol in old.scheme.symbols])
    kept = (same >= 0) & (old.hashes == new.hashes[same])
    changed = np.ones(len(new.scheme), bool)
    changed[same[kept]] = False
    same[_reused(old, new, same, changed)] = _GONE
    if len(new.scheme) < len(old.scheme) / 2:  # a part of the scheme: the rest has not moved
        subclasses = old.scheme.lift(np.arange(len(same)), SUBCLASS)
        same[same[subclasses] == _GONE] = _LEFT_OUT
    gone, added = np.flatnonzero(same == _GONE), np.ones(len(new.scheme), bool)
    added[same[same >= 0]] = False
    # A group may also have been merged into one of its subclass that had its title already.
    targets = np.flatnonzero(changed | np.isin(new.hashes, old.hashes[gone]))
    successors: dict[int, list[int]] = {}
    if len(gone) and len(targets):
        pairs = _Pairs.between(old, new, same, targets, changed)
        schemes = old.scheme, new.scheme
        first = _with_parents(pairs, *schemes, same)
        pairs = replace(pairs, scores=pairs.scores + _support(first, *schemes))
        successors = _choose(_with_parents(pairs, *schemes, same), added)
    return _as_moves(old.scheme, new.scheme, same, successors)


def _reused(old: Signature, new: Signature, same: Ints, changed: Flags) -> Ints:
    """Symbols with an unlike title now, whose old title is new at another symbol."""
    found = np.flatnonzero((same >= 0) & changed[same] & np.isin(old.hashes, new.hashes[changed]))
    return found[(old.vectors(found) * new.vectors(same[found])).sum(axis=1) < 0.2]


@dataclass(frozen=True, eq=False)
class _Pairs:
    """For each old place, its likeliest new ones."""

    old: Ints
    new: Ints
    scores: Floats

    @classmethod
    def between(
        cls, old: Signature, new: Signature, same: Ints, targets: Ints, changed: Flags
    ) -> _Pairs:
        """From the top down, so that the children of a parent's match are always among them:
        a title such as "Gold as principal constituent" stands in hundreds of places."""
        contexts, theirs = _Contexts(old), _Contexts(new).of(targets)
        fields, went_to = _codes(old.scheme, new.scheme, slice(4)), same.copy()
        count, found = min(CANDIDATES, len(targets)), []
        for generation in old.scheme.generations:
            gone = generation[same[generation] == _GONE]
            for nodes in (gone[part] for part in chunks(len(gone), 1024)):
                table = contexts.of(nodes) @ theirs.T
                table += np.float32(SAME_TITLE) * (old.hashes[nodes, None] == new.hashes[targets])
                table *= old.scheme.assignable[nodes, None] == new.scheme.assignable[targets]
                table *= (fields[0][nodes, None] == fields[1][targets]) | changed[targets]
                above = went_to[old.scheme.parents[nodes], None]
                placed = table + np.float32(SAME_PARENT) * (new.scheme.parents[targets] == above)
                best = np.argpartition(placed, -count)[:, -count:]
                went_to[nodes] = _best(targets[best], np.take_along_axis(placed, best, 1))
                found.append((nodes, targets[best], np.take_along_axis(table, best, 1)))
        return cls(*map(np.concatenate, zip(*found, strict=True)))


class _Contexts:
    """Vectors whose products add up the likeness of titles, paths and subtrees."""

    def __init__(self, signature: Signature) -> None:
        self._scheme, self._titles = signature.scheme, signature.vectors(slice(None))
        self._running = np.zeros((len(self._titles) + 1, BITS), np.float32)
        np.cumsum(self._titles - self._titles.mean(axis=0), axis=0, out=self._running[1:])

    def of(self, nodes: Ints) -> Floats:
        titles = self._titles[nodes]
        parts = {
            "title": titles,
            "path": self._scheme.lineages(nodes, 0.6) @ self._titles - titles,
            "subtree": self._running[self._scheme.ends[nodes]] - self._running[nodes],
        }
        return np.hstack([WEIGHTS[name] ** 0.5 * unit(part) for name, part in parts.items()])


def _with_parents(pairs: _Pairs, old: Scheme, new: Scheme, same: Ints) -> _Pairs:
    """From the top down, since a place most likely went where its parent did."""
    scores, numbers, went_to = pairs.scores.copy(), _codes(old, new, slice(4, None)), same.copy()
    scores += SAME_NUMBER * (numbers[0][pairs.old, None] == numbers[1][pairs.new])
    for depth in range(1, len(old.generations)):
        rows = np.flatnonzero(old.depths[pairs.old] == depth)
        above, options = went_to[old.parents[pairs.old[rows]], None], pairs.new[rows]
        beneath = (above >= 0) & (above <= options) & (options < new.ends[above])
        scores[rows] += SAME_PARENT * beneath * np.where(new.parents[options] == above, 1, 0.6)
        best = _best(options, scores[rows])
        # Without a match of its own, a place hands on to its children where its parent went.
        went_to[pairs.old[rows]] = np.where(scores[rows].max(axis=1) >= ENOUGH, best, above[:, 0])
    return replace(pairs, scores=scores)


def _claims(options: Ints, scores: Floats) -> Floats:
    """For each option, the highest score that any old place has for it."""
    return maxima_by(options.ravel(), scores.ravel(), options.max(initial=0) + 1)[options]


def _less_contested(options: Ints, scores: Floats) -> Floats:
    """Most moves are one to one, so a place that another fits better is a worse choice."""
    return 2 * scores - _claims(options, scores)


def _best(options: Ints, scores: Floats) -> Ints:
    return options[np.arange(len(options)), _less_contested(options, scores).argmax(axis=1)]


def _support(pairs: _Pairs, old: Scheme, new: Scheme) -> Floats:
    """What the sure matches of a place's relatives say. Many fields have a group "Details"."""
    best = pairs.scores.max(axis=1, keepdims=True)
    sure = (pairs.scores == best) & (best >= SURE)

    def keys(olds: Ints, news: Ints) -> Ints:
        return olds.astype(np.int64)[:, None] * len(new) + news

    def sure_with(links: Ints, wanted: Ints) -> Ints:
        found = np.sort(links[sure])
        return found.searchsorted(wanted, "right") - found.searchsorted(wanted)

    parents = keys(old.parents[pairs.old], new.parents[pairs.new])
    subclasses = new.lift(pairs.new, SUBCLASS)
    fields = keys(old.lift(pairs.old, MAIN_GROUP), subclasses)
    own = [new.nodes.get(old.symbols[node][:4], -1) for node in pairs.old.tolist()]
    known_field = (sure_with(fields, fields) > sure) | (subclasses == np.array(own)[:, None])
    wider = keys(old.lift(pairs.old, SUBCLASS), subclasses)
    known_field |= sure_with(wider, wider) > _MANY
    return (
        SAME_SIBLINGS * (sure_with(parents, parents) > sure)
        + SAME_CHILDREN * (sure_with(parents, keys(pairs.old, pairs.new)) > 0)
        + OTHER_FIELD * ~known_field
    )


def _choose(pairs: _Pairs, added: Flags) -> dict[int, list[int]]:
    scores = np.where(pairs.scores < ENOUGH, 0, pairs.scores)
    claims = _claims(pairs.new, scores)
    # A new place that another old one fits far better came from that one, and is no merger.
    scores[scores < claims - SAME_PARENT - SAME_TITLE] = 0
    preference = _less_contested(pairs.new, scores)
    chosen = (scores > 0) & (preference >= preference.max(axis=1, keepdims=True) - TIE)
    # An added place that nothing chose may be a part of one that was split.
    taken = np.zeros(len(added), bool)
    taken[pairs.new[chosen]] = True
    near_best = scores >= scores.max(axis=1, keepdims=True) - SAME_PARENT
    chosen |= (scores > 0) & near_best & (scores == claims) & (added & ~taken)[pairs.new]
    return {
        int(pairs.old[row]): pairs.new[row, order[chosen[row, order]]][:MOST_SUCCESSORS].tolist()
        for row in np.flatnonzero(chosen.any(axis=1))
        for order in [np.argsort(-preference[row], kind="stable")]
    }


def _codes(old: Scheme, new: Scheme, part: slice) -> list[Ints]:
    """For the places of each release, numbers that are equal where this part of the symbol is."""
    codes: dict[str, int] = {}
    return [
        np.array([codes.setdefault(s[part] or s, len(codes)) for s in scheme.symbols])
        for scheme in (old, new)
    ]


def _as_moves(old: Scheme, new: Scheme, same: Ints, successors: dict[int, list[int]]) -> Moves:
    moves, landed = Moves(), same.tolist()
    for node in np.flatnonzero(same == _GONE).tolist():
        symbol, parent = old.symbols[node], int(old.parents[node])
        if node in successors:
            landed[node] = successors[node][0]
            moves.successors[symbol] = [new.symbols[at] for at in successors[node]]
        elif parent != NO_PARENT and landed[parent] >= 0 and new.assignable[landed[parent]]:
            landed[node] = landed[parent]
            moves.survivors[symbol] = new.symbols[landed[node]]
    return moves
