"""Turn confidences into the ranking that the user asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from examiner_app.classify.allocation import propose
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints, top_k
from examiner_app.domain.ranking import (
    NO_INVENTION,
    NO_LIKELY_GROUP,
    WORDS,
    Ranking,
    Request,
    Role,
    SimilarPatent,
    Suggestion,
)
from examiner_app.domain.references import yields_to
from examiner_app.domain.scheme import Level
from examiner_app.ltr.calibration import (
    Calibration,
    place_inputs,
    view_inputs,
    view_place_inputs,
)
from examiner_app.ltr.candidates import Candidates, Panel
from examiner_app.ltr.ranker import UNRETRIEVED, Ranker, ScoredCandidates, score_others
from examiner_app.text.invention import looks_like_an_invention
from examiner_app.views.words import TOP_K

LIKELY_GROUP = 0.15
"""Where no group reaches this, nothing is proposed."""
SURE_GROUP = 0.7
SURE_PLACE = 0.8
MIN_SIMILARITY = 0.5
SIMILAR_PATENTS = 10
PRECEDENCE_CHECKED = 20


@dataclass(frozen=True, eq=False)
class Answerer:
    panel: Panel
    ranker: Ranker
    request: Request
    scope: Scope

    @property
    def calibration(self) -> Calibration:
        return self.ranker.calibration

    def fast(self, candidates: Candidates) -> Ranking:
        """By the words view alone: labels and confidences, and nothing else."""
        scheme, view_scores, encoded = (
            self.panel.bundle.scheme,
            candidates.by_view[WORDS],
            candidates.encoded,
        )
        asked = self._asked(candidates)
        if self.request.level is not Level.GROUP:
            groups = np.concatenate([view_scores.top_labels, asked])
            nodes = _in_order(
                scheme.at_level(groups[self.scope.groups[groups]], self.request.level)
            )
            inputs = view_place_inputs(WORDS, view_scores, scheme, nodes, encoded)
        elif len(nodes := asked):
            inputs = view_inputs(WORDS, view_scores.log_share_of(nodes), encoded)
        else:
            nodes, shares = (
                view_scores.top_labels[: self.request.top],
                view_scores.shares[: self.request.top],
            )
            inputs = view_inputs(WORDS, np.log(shares), encoded)
        confidences = self.calibration(inputs)
        top = top_k(confidences, self.request.top)
        labels = tuple(
            Suggestion(scheme.symbols[node], scheme.titles[node], confidence, {WORDS: confidence})
            for node, confidence in zip(nodes[top].tolist(), confidences[top].tolist(), strict=True)
        )
        return Ranking(labels, notes=encoded.notes)

    def full(self, scored: ScoredCandidates) -> Ranking:
        candidates, bundle, request = scored.candidates, self.panel.bundle, self.request
        scheme, encoded = bundle.scheme, candidates.encoded
        likely = self.ranker.confidences(scored)
        places, place_confidences = self._places(scored.nodes, likely)
        others = np.setdiff1d(self._asked(candidates), scored.nodes)
        nodes = np.append(scored.nodes, others)
        confidences = np.append(likely, score_others(self.panel, self.ranker, scored, others))
        order = top_k(confidences, len(nodes))
        order = order[self.scope.groups[nodes[order]]]
        groups, group_confidences = nodes[order], confidences[order]

        no_proposal = None
        if not looks_like_an_invention(encoded):
            no_proposal = NO_INVENTION
        elif group_confidences[0] < LIKELY_GROUP and not request.within:
            no_proposal = NO_LIKELY_GROUP
        allocation = {} if no_proposal else propose(scheme, bundle.usage, groups, group_confidences)
        by_group, by_place = (
            self._by_symbol(nodes, confidences),
            self._by_symbol(places, place_confidences),
        )
        if request.level is Level.GROUP:
            ranked, ranked_confidences, roles = groups, group_confidences, allocation
        else:
            ranked, roles = _in_order(scheme.at_level(groups, request.level)), {}
            ranked_confidences = np.array(
                [self._of_place(n, by_place, by_group) for n in ranked.tolist()]
            )
        top = np.argsort(-ranked_confidences, kind="stable")[: request.top]
        unsure = likely.max() < SURE_GROUP and no_proposal != NO_INVENTION
        return Ranking(
            self._suggestions(candidates, ranked[top], ranked_confidences[top], roles),
            notes=encoded.notes,
            allocation=allocation,
            no_proposal=no_proposal,
            sure_place=self._sure_place(places, place_confidences) if unsure else None,
            places=by_place,
            groups=by_group,
            similar=self._similar(candidates),
            earlier=self.panel.finished.copies_of(encoded.patent),
            read_closely=candidates.read_closely,
        )

    def _asked(self, candidates: Candidates) -> Ints:
        """More groups, where the usual candidates cannot fill the request."""
        request, labels, vector = self.request, self.panel.bundle.labels, candidates.encoded.vector
        count = (
            request.top * {Level.GROUP: 1, Level.MAIN_GROUP: 30, Level.SUBCLASS: 60}[request.level]
        )
        if self.scope.narrowed:
            return labels.search_among(vector, self.scope.nodes, max(count, 50))
        if count > TOP_K // 2:
            return labels.search(vector[None], count)[0][0]
        return np.zeros(0, np.int64)

    def _of_place(
        self, node: int, places: Mapping[str, float], groups: Mapping[str, float]
    ) -> float:
        scheme = self.panel.bundle.scheme
        if scheme.ends[node] == node + 1:
            return groups[scheme.symbols[node]]
        return places.get(scheme.symbols[node], UNRETRIEVED)

    def _places(self, groups: Ints, group_confidences: Floats) -> tuple[Ints, Floats]:
        """The groups and their ancestors. None is less likely than anything beneath it."""
        scheme = self.panel.bundle.scheme
        places = np.unique(scheme.lineages(groups).indices)
        inputs = place_inputs(scheme, groups, group_confidences, places)
        likely = np.maximum(self.calibration(inputs), UNRETRIEVED)
        own = np.searchsorted(places, groups)
        is_leaf = scheme.ends[groups] == groups + 1
        likely[own] = np.where(
            is_leaf, group_confidences, np.maximum(likely[own], group_confidences)
        )
        for depth in range(scheme.depths[places].max(), 0, -1):
            at = np.flatnonzero(scheme.depths[places] == depth)
            np.maximum.at(likely, np.searchsorted(places, scheme.parents[places[at]]), likely[at])
        return places, likely

    def _sure_place(self, places: Ints, confidences: Floats) -> Suggestion | None:
        scheme = self.panel.bundle.scheme
        if not (sure := confidences >= SURE_PLACE).any():
            return None
        at = np.argmax(sure * (scheme.depths[places] + confidences))
        if not self.scope.groups[scheme.subtree(places[at])].any():
            return None
        return Suggestion(
            scheme.symbols[places[at]], scheme.titles[places[at]], float(confidences[at]), {}
        )

    def _suggestions(
        self, candidates: Candidates, nodes: Ints, confidences: Floats, roles: Mapping[str, Role]
    ) -> tuple[Suggestion, ...]:
        scheme, encoded = self.panel.bundle.scheme, candidates.encoded
        views: list[dict[str, float]] = [{} for _ in nodes]
        for name, view_scores in candidates.by_view.items():
            if self.request.level is Level.GROUP:
                inputs = view_inputs(name, view_scores.log_share_of(nodes), encoded)
            else:
                inputs = view_place_inputs(name, view_scores, scheme, nodes, encoded)
            judged = np.ones(len(nodes), bool)
            if view_scores.partial:
                judged = np.isin(nodes, scheme.at_level(view_scores.top_labels, self.request.level))
            for at, score in enumerate(self.calibration(inputs).tolist()):
                if judged[at]:
                    views[at][name] = score
        leading = nodes[:PRECEDENCE_CHECKED].tolist()
        supports = encoded.support(self.panel.bundle.labels.vectors[nodes]).argmax(axis=1)
        return tuple(
            Suggestion(
                scheme.symbols[node],
                scheme.titles[node],
                confidence,
                scores,
                encoded.passages[support],
                roles.get(scheme.symbols[node]),
                tuple(scheme.symbols[other] for other in yields_to(scheme, node, leading)),
            )
            for node, confidence, scores, support in zip(
                nodes.tolist(), confidences.tolist(), views, supports, strict=True
            )
        )

    def _similar(self, candidates: Candidates) -> tuple[SimilarPatent, ...]:
        scheme = self.panel.bundle.scheme
        found = {
            (near.corpus, near.row): near.similarity
            for o in candidates.by_view.values()
            for near in o.neighbours
        }
        nearest = sorted(found.items(), key=lambda pair: -pair[1])[:SIMILAR_PATENTS]
        return tuple(
            corpus.cite(row, similarity, scheme)
            for (corpus, row), similarity in nearest
            if similarity >= MIN_SIMILARITY
        )

    def _by_symbol(self, nodes: Ints, values: Floats) -> dict[str, float]:
        symbols = self.panel.bundle.scheme.symbols
        return {
            symbols[node]: value
            for node, value in zip(nodes.tolist(), values.tolist(), strict=True)
        }


def _in_order(nodes: Ints) -> Ints:
    """Each node once, where it first stands."""
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])]
