"""Lay probabilities out as the `Ranking` that was asked for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.rules import rulebook_of
from examiner_app.classify.allocation import Proposal
from examiner_app.classify.probabilities import UNRETRIEVED, Probabilities
from examiner_app.classify.results_ipc import ipc_labels
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints, top_k
from examiner_app.domain.ranking import NO_INVENTION, WORDS, Ranking, SimilarPatent, Suggestion
from examiner_app.domain.references import Kind
from examiner_app.domain.scheme import Level, Scheme
from examiner_app.ltr.candidates import Candidates
from examiner_app.ltr.ranker import Ranker

SURE_GROUP = 0.7
SURE_PLACE = 0.8
MIN_SIMILARITY = 0.5
SIMILAR_PATENTS = 10
PRECEDENCE_CHECKED = 20


def words_view_ranking(
    bundle: Bundle, ranker: Ranker, candidates: Candidates, scope: Scope
) -> Ranking:
    """Labels and probabilities, and nothing else."""
    scheme, request, encoded = bundle.scheme, scope.request, candidates.encoded
    nodes, asked = candidates.by_view[WORDS].top_labels, scope.groups_to_ask(bundle, encoded)
    if request.level is Level.IPC:
        if len(asked):
            candidates = _also_scoring(candidates, asked)
        return Ranking(ipc_labels(bundle, ranker, candidates, None, {}, scope), notes=encoded.notes)
    if request.level is Level.GROUP:
        nodes = asked if len(asked) else nodes[: request.top]
    else:
        nodes = np.append(nodes, asked)
        nodes = _each_once(scheme.at_level(nodes[scope.groups[nodes]], request.level))
    ((_, likely),) = _by_view(scheme, ranker, candidates, nodes, request.level)
    top = top_k(likely, request.top)
    labels = tuple(
        Suggestion(
            scheme.symbols[node], scheme.titles[node], p, {WORDS: p}, ipc=scheme.ipc_symbol(node)
        )
        for node, p in zip(nodes[top].tolist(), likely[top].tolist(), strict=True)
    )
    return Ranking(labels, notes=encoded.notes)


def _also_scoring(candidates: Candidates, asked: Ints) -> Candidates:
    scores = candidates.by_view[WORDS]
    nodes = np.union1d(scores.top_labels, asked)
    wider = replace(scores, top_labels=nodes, shares=np.exp(scores.log_share_of(nodes)))
    return Candidates(candidates.encoded, {WORDS: wider})


def full_ranking(
    bundle: Bundle,
    ranker: Ranker,
    candidates: Candidates,
    probabilities: Probabilities,
    proposal: Proposal,
    scope: Scope,
) -> Ranking:
    scheme = bundle.scheme
    if scope.request.level is Level.IPC:
        likely = probabilities.groups, probabilities.of_groups
        labels = ipc_labels(bundle, ranker, candidates, likely, proposal.allocation, scope)
    else:
        labels = _labels(bundle, ranker, candidates, probabilities, proposal, scope)
    unsure = probabilities.of_groups.max() < SURE_GROUP and proposal.why_not != NO_INVENTION
    return Ranking(
        labels,
        allocation=proposal.allocation,
        no_proposal=proposal.why_not,
        sure_place=_sure_place(scheme, probabilities, scope) if unsure else None,
        places=_by_symbol(scheme, probabilities.places, probabilities.of_places),
        groups=_by_symbol(scheme, probabilities.groups, probabilities.of_groups),
        similar=_similar_patents(scheme, candidates),
        read_closely=candidates.reranked_passages,
        conflicts=proposal.conflicts,
        offers=proposal.offers,
    )


def _labels(
    bundle: Bundle,
    ranker: Ranker,
    candidates: Candidates,
    probabilities: Probabilities,
    proposal: Proposal,
    scope: Scope,
) -> tuple[Suggestion, ...]:
    scheme, request, encoded = bundle.scheme, scope.request, candidates.encoded
    nodes, likely = probabilities.ranked_groups(scope.groups)
    if request.level is not Level.GROUP:
        groups = dict(zip(nodes.tolist(), likely.tolist(), strict=True))
        places = dict(zip(probabilities.places.tolist(), probabilities.of_places, strict=True))
        nodes = _each_once(scheme.at_level(nodes, request.level))
        likely = np.array(
            [(groups if scheme.ends[n] == n + 1 else places).get(n, UNRETRIEVED) for n in nodes]
        )
    top = np.argsort(-likely, kind="stable")[: request.top]
    nodes, winners = nodes[top], defaultdict[str, dict[str, None]](dict)
    for rule, loser, winner in rulebook_of(scheme).clashes(nodes[:PRECEDENCE_CHECKED].tolist()):
        if rule.kind is Kind.PRECEDENCE:
            winners[scheme.symbols[loser]][scheme.symbols[winner]] = None
    for conflict in proposal.conflicts:
        winners[conflict.loser][conflict.winner] = None
    views = dict(_by_view(scheme, ranker, candidates, nodes, request.level))
    supports = encoded.support(bundle.labels.vectors[nodes]).argmax(axis=1)
    return tuple(
        Suggestion(
            symbol := scheme.symbols[node],
            scheme.titles[node],
            float(likely[top[at]]),
            {name: float(p[at]) for name, p in views.items() if not np.isnan(p[at])},
            encoded.passages[supports[at]],
            proposal.allocation.get(symbol) if request.level is Level.GROUP else None,
            tuple(winners[symbol]),
            scheme.ipc_symbol(node),
        )
        for at, node in enumerate(nodes.tolist())
    )


def _by_view(
    scheme: Scheme, ranker: Ranker, candidates: Candidates, nodes: Ints, level: Level
) -> Iterator[tuple[str, Floats]]:
    """Each view's own probabilities; NaN for a label that it did not score."""
    calibration, encoded = ranker.calibration, candidates.encoded
    for name, scores in candidates.by_view.items():
        if level is Level.GROUP:
            likely = calibration.of_view(name, scores.log_share_of(nodes), encoded)
        else:
            likely = calibration.of_view_by_place(name, scores, scheme, nodes, encoded)
        if scores.partial:
            likely[~np.isin(nodes, scheme.at_level(scores.top_labels, level))] = np.nan
        yield name, likely


def _sure_place(scheme: Scheme, probabilities: Probabilities, scope: Scope) -> Suggestion | None:
    """The deepest that is sure, if it is within the scope."""
    places, likely = probabilities.places, probabilities.of_places
    at = np.argmax((likely >= SURE_PLACE) * (scheme.depths[places] + likely))
    if likely[at] < SURE_PLACE or not scope.groups[scheme.subtree(node := places[at])].any():
        return None
    return Suggestion(scheme.symbols[node], scheme.titles[node], float(likely[at]), {})


def _similar_patents(scheme: Scheme, candidates: Candidates) -> tuple[SimilarPatent, ...]:
    neighbours = (near for scores in candidates.by_view.values() for near in scores.neighbours)
    found = {(near.corpus, near.row): near.similarity for near in neighbours}
    nearest = sorted(found.items(), key=lambda pair: -pair[1])[:SIMILAR_PATENTS]
    return tuple(
        corpus.cite(row, similarity, scheme)
        for (corpus, row), similarity in nearest
        if similarity >= MIN_SIMILARITY
    )


def _by_symbol(scheme: Scheme, nodes: Ints, values: Floats) -> dict[str, float]:
    return dict(zip(map(scheme.symbols.__getitem__, nodes.tolist()), values.tolist(), strict=True))


def _each_once(nodes: Ints) -> Ints:
    """Where it first stands."""
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])]
