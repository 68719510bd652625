"""Turn confidences into the ranking that the user asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, best
from examiner_app.domain.ranking import WORDS, Ranking, Request, Role, SimilarPatent, Suggestion
from examiner_app.domain.references import yields_to
from examiner_app.domain.scheme import Level
from examiner_app.ranking.allocation import propose
from examiner_app.ranking.calibration import (
    Calibration,
    place_inputs,
    view_inputs,
    view_place_inputs,
)
from examiner_app.ranking.listing import choose_listed, worth_of
from examiner_app.ranking.panel import Hearing, Panel
from examiner_app.ranking.ranker import Weighing
from examiner_app.ranking.scope import Scope

SURE_GROUP = 0.7
SURE_PLACE = 0.8
MIN_SIMILARITY = 0.5
SIMILAR_PATENTS = 10
RIVALS = 20


@dataclass(frozen=True, eq=False)
class Answerer:
    panel: Panel
    calibration: Calibration
    request: Request
    scope: Scope

    def fast(self, hearing: Hearing) -> Ranking:
        """By the words view alone: labels and confidences, and nothing else."""
        scheme, opinion, reading = (
            self.panel.bundle.scheme,
            hearing.opinions[WORDS],
            hearing.reading,
        )
        if self.request.level is not Level.GROUP:
            groups = np.concatenate([opinion.favourites, hearing.asked])
            nodes = _in_order(
                scheme.at_level(groups[self.scope.groups[groups]], self.request.level)
            )
            inputs = view_place_inputs(WORDS, opinion, scheme, nodes, reading)
        elif len(nodes := hearing.asked):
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

    def full(self, weighing: Weighing, confidences: Floats) -> Ranking:
        hearing, nodes = weighing.hearing, weighing.nodes
        bundle, level = self.panel.bundle, self.request.level
        scheme, order = bundle.scheme, best(confidences, len(nodes))
        order = order[self.scope.groups[nodes[order]]]
        groups, group_confidences = nodes[order], confidences[order]
        places, place_confidences = self._places(nodes, confidences, groups)
        allocation = propose(scheme, bundle.usage, groups, group_confidences)
        if level is Level.GROUP:
            ranked, ranked_confidences, roles = groups, group_confidences, allocation
            top = choose_listed(group_confidences, worth_of(weighing)[order], self.request.top)
        else:
            ranked, roles = _in_order(scheme.at_level(groups, level)), {}
            ranked_confidences = place_confidences[np.searchsorted(places, ranked)]
            top = best(ranked_confidences, self.request.top)
        return Ranking(
            self._suggestions(hearing, ranked[top], ranked_confidences[top], roles),
            notes=hearing.reading.notes,
            allocation=allocation,
            sure_place=self._sure_place(places, place_confidences)
            if group_confidences[0] < SURE_GROUP
            else None,
            places=self._by_symbol(places, place_confidences),
            groups=self._by_symbol(nodes, confidences),
            similar=self._similar(hearing),
            read_closely=hearing.read_closely,
        )

    def _places(self, nodes: Ints, confidences: Floats, groups: Ints) -> tuple[Ints, Floats]:
        """The groups and their ancestors. None is less likely than anything beneath it."""
        scheme = self.panel.bundle.scheme
        places = np.unique(scheme.lineages(groups).indices)
        likely = self.calibration(place_inputs(scheme, nodes, confidences, places))
        own = np.searchsorted(places, groups)
        group_confidences = confidences[np.searchsorted(nodes, groups)]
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
