"""Where a patent goes when its group was removed or subdivided."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Floats, top_k, unit
from examiner_app.domain.decision import Decision
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Request, Suggestion
from examiner_app.domain.revisions import Kind, Outdated
from examiner_app.domain.scheme import SUBCLASS

SUCCESSORS = 5
_CANDIDATES = 30
_LIKENESS_WEIGHT = 10.0
"""A removed group has usually moved under much the same title, which counts beside the text."""
_MATCHED = 2.0
"""Above any cosine: where the releases' match found a successor, it comes first."""


class Reclassifier:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self.history = pipeline, pipeline.bundle.history()
        self._candidates_for = lru_cache(1024)(self._find_candidates)
        self._added_vectors = lru_cache(1)(self._encode_added)

    def outdated(self, patent: Patent | None, decisions: Iterable[Decision]) -> list[Outdated]:
        return [
            Outdated(d.symbol, d.release, kind, self._successors(patent, d, kind) if patent else ())
            for d in decisions
            if d.role and (kind := self.history.outdates(d.symbol, d.release))
        ]

    def _successors(self, patent: Patent, decision: Decision, kind: Kind) -> list[Suggestion]:
        scheme = self._pipeline.scheme
        if kind is Kind.SUBDIVIDED:
            likeness = dict.fromkeys(
                scheme.symbols[scheme.subtree(scheme.nodes[decision.symbol])], 0.0
            )
        else:
            nodes, exact = self._pipeline.bundle.moves.follow(decision.symbol, scheme)
            matched = {scheme.symbols[node]: _MATCHED for node in nodes if exact}
            likeness = self._candidates_for(decision.symbol, decision.title) | matched
        request = Request(min(len(likeness), 100) or _CANDIDATES, only=frozenset(likeness) or None)
        labels = self._pipeline.answer(patent, request).labels
        scores = [
            np.log(label.confidence) + _LIKENESS_WEIGHT * likeness.get(label.symbol, 0)
            for label in labels
        ]
        return [labels[at] for at in top_k(np.array(scores), SUCCESSORS)]

    def _find_candidates(self, symbol: str, title: str) -> dict[str, float]:
        """The new groups, and those near the gap, whose titles are most like the removed one's."""
        scheme, change = self._pipeline.scheme, self.history.latest[Kind.REMOVED].get(symbol)
        survivor = scheme.nodes.get(change.survivor if change else f"{symbol.partition('/')[0]}/00")
        around = [] if survivor is None else list(range(survivor, scheme.ends[survivor]))
        added, vectors = self._added_vectors()
        if not (nodes := [*added, *around]):
            return {}
        old = self._encode([list(change.old_titles) if change else [title]])[0]
        likeness = np.concatenate([vectors, self._encode_places(around)]) @ old
        kept = [*top_k(likeness, _CANDIDATES), *range(len(added), len(nodes))[:1]]
        return {scheme.symbols[nodes[at]]: float(likeness[at]) for at in kept}

    def _encode_added(self) -> tuple[list[int], Floats]:
        scheme = self._pipeline.scheme
        added = [
            scheme.nodes[s]
            for s in self.history.latest[Kind.ADDED]
            if "/" in s and s in scheme.nodes
        ]
        return added, self._encode_places(added)

    def _encode_places(self, nodes: list[int]) -> Floats:
        return self._encode([self._pipeline.scheme.title_path(node, SUBCLASS) for node in nodes])

    def _encode(self, paths: list[list[str]]) -> Floats:
        """By the wording alone: each title, with less and less of those above it."""
        words = self._pipeline.bundle.model.words
        titles = list(dict.fromkeys(["", *(title for path in paths for title in path)]))
        vectors = dict(zip(titles, unit(words.encode_titles(titles)), strict=True))
        sums = [sum(0.5**up * vectors[t] for up, t in enumerate(path[::-1])) for path in paths]
        return unit(np.array(sums, np.float32).reshape(len(paths), words.singles.width))
