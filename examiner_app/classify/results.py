"""Turn confidences into the ranking that the user asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from examiner_app.classify.allocation import propose
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints, best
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
from examiner_app.ltr.candidates import Hearing, Panel
from examiner_app.ltr.ranker import UNRETRIEVED, Ranker, Weighing, score_others
from examiner_app.text.invention import looks_like_an_invention
from examiner_app.views.words import FAVOURITES

LIKELY_GROUP = 0.15
"""Where no group reaches this, nothing is proposed."""
SURE_GROUP = 0.7
SURE_PLACE = 0.8
MIN_SIMILARITY = 0.5
SIMILAR_PATENTS = 10
RIVALS = 20


@dataclass(frozen=True, eq=False)
class Answerer:
    panel: Panel
    ranker: Ranker
    request: Request
    scope: Scope

    @property
    def calibration(self) -> Calibration:
        return self.ranker.calibration

    def fast(self, hearing: Hearing) -> Ranking:
        """By the words view alone: labels and confidences, and nothing else."""
        scheme, opinion, reading = (
            self.panel.bundle.scheme,
            hearing.opinions[WORDS],
            hearing.reading,
        )
        asked = self._asked(hearing)
        if self.request.level is not Level.GROUP:
            groups = np.concatenate([opinion.favourites, asked])
            nodes = _in_order(
                scheme.at_level(groups[self.scope.groups[groups]], self.request.level)
            )
            inputs = view_place_inputs(WORDS, opinion, scheme, nodes, reading)
        elif len(nodes := asked):
            inputs = view_inputs(WORDS, opinion.judge(nodes), reading)
        else:
            nodes, shares = (
                opinion.favourites[: self.request.top],
                opinion.shares[: self.request.top],
            )
            inputs = view_inputs(WORDS, np.log(shares), reading)
        confidences = self.calibration(inputs)
        top = best(confidences, self.request.top)
        labels = tuple(
            Suggestion(scheme.symbols[node], scheme.titles[node], confidence, {WORDS: confidence})
            for node, confidence in zip(nodes[top].tolist(), confidences[top].tolist(), strict=True)
        )
        return Ranking(labels, notes=reading.notes)

    def full(self, weighing: Weighing) -> Ranking:
        hearing, bundle, request = weighing.hearing, self.panel.bundle, self.request
        scheme, reading = bundle.scheme, hearing.reading
        likely = self.ranker.confidences(weighing)
        places, place_confidences = self._places(weighing.nodes, likely)
        others = np.setdiff1d(self._asked(hearing), weighing.nodes)
        nodes = np.append(weighing.nodes, others)
        confidences = np.append(likely, score_others(self.panel, self.ranker, weighing, others))
        order = best(confidences, len(nodes))
        order = order[self.scope.groups[nodes[order]]]
        groups, group_confidences = nodes[order], confidences[order]

        no_proposal = None
        if not looks_like_an_invention(reading):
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
            self._suggestions(hearing, ranked[top], ranked_confidences[top], roles),
            notes=reading.notes,
            allocation=allocation,
            no_proposal=no_proposal,
            sure_place=self._sure_place(places, place_confidences) if unsure else None,
            places=by_place,
            groups=by_group,
            similar=self._similar(hearing),
            earlier=self.panel.finished.copies_of(reading.patent),
            read_closely=hearing.read_closely,
        )

    def _asked(self, hearing: Hearing) -> Ints:
        """More groups, where the usual candidates cannot fill the request."""
        request, labels, vector = self.request, self.panel.bundle.labels, hearing.reading.vector
        count = (
            request.top * {Level.GROUP: 1, Level.MAIN_GROUP: 30, Level.SUBCLASS: 60}[request.level]
        )
        if self.scope.narrowed:
            return labels.search_among(vector, self.scope.nodes, max(count, 50))
        if count > FAVOURITES // 2:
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
        self, hearing: Hearing, nodes: Ints, confidences: Floats, roles: Mapping[str, Role]
    ) -> tuple[Suggestion, ...]:
        scheme, reading = self.panel.bundle.scheme, hearing.reading
        views: list[dict[str, float]] = [{} for _ in nodes]
        for name, opinion in hearing.opinions.items():
            if self.request.level is Level.GROUP:
                inputs = view_inputs(name, opinion.judge(nodes), reading)
            else:
                inputs = view_place_inputs(name, opinion, scheme, nodes, reading)
            judged = np.ones(len(nodes), bool)
            if opinion.partial:
                judged = np.isin(nodes, scheme.at_level(opinion.favourites, self.request.level))
            for at, score in enumerate(self.calibration(inputs).tolist()):
                if judged[at]:
                    views[at][name] = score
        rivals = nodes[:RIVALS].tolist()
        supports = reading.support(self.panel.bundle.labels.vectors[nodes]).argmax(axis=1)
        return tuple(
            Suggestion(
                scheme.symbols[node],
                scheme.titles[node],
                confidence,
                scores,
                reading.passages[support],
                roles.get(scheme.symbols[node]),
                tuple(scheme.symbols[other] for other in yields_to(scheme, node, rivals)),
            )
            for node, confidence, scores, support in zip(
                nodes.tolist(), confidences.tolist(), views, supports, strict=True
            )
        )

    def _similar(self, hearing: Hearing) -> tuple[SimilarPatent, ...]:
        scheme = self.panel.bundle.scheme
        found = {
            (near.corpus, near.row): near.similarity
            for o in hearing.opinions.values()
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
