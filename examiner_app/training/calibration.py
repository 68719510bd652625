"""Fit the blend with the transformers, and every probability, on unseen patents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.utils.rnn import pad_sequence

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, numbered
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.ltr.calibration import (
    Calibration,
    Inputs,
    blend_inputs,
    first_inputs,
    place_inputs,
    view_inputs,
    view_place_inputs,
)
from examiner_app.ltr.ipc import IpcGroups
from examiner_app.ltr.network import RankerNetwork
from examiner_app.ltr.ranker import Ranker, ScoredCandidates
from examiner_app.training.conditions import Condition
from examiner_app.training.examples import Examples
from examiner_app.training.ipc import settled_by_ipc
from examiner_app.training.losses import listwise_loss

type Truth = Floats | Flags
"""For each label whether it is right; NaN where the patent's symbols do not say."""
_TOP_LABELS = 20
_PLACES_FROM_EVERY = 3


def calibrate(
    conditions: Sequence[Condition], network: RankerNetwork, dev: Examples, progress: Progress
) -> Ranker:
    quick, deep = [], []
    for number, condition in enumerate(conditions):
        pipeline, step = condition.pipeline, numbered("Calibrating", number, len(conditions))
        pipeline.ranker = Ranker(network, np.ones(1), Calibration({}))
        for at, candidate_sets in enumerate(condition.retrieve(dev, number, step, progress)):
            scored_sets = list(map(pipeline.rank, candidate_sets))
            quick += [(condition, scored) for scored in scored_sets]
            # Reranking takes most of the time, and differs little between the conditions.
            if not (number and at % 3) and pipeline.transformer():
                deep += [(condition, scored) for scored in pipeline.rerank(scored_sets)]
    if not quick:
        raise InputError("None of the patents to calibrate on has text that can be ranked.")
    progress("Fitting the probabilities", 0, 0)
    blend_cases = [
        (blend_inputs(w.logits, w.columns), c.gains(w.candidates.encoded.patent, w.nodes))
        for c, w in [(c, w) for c, w in deep if w.candidates.encoded.patent.cpc] or deep
    ]
    blend = fit_blend(blend_cases) if deep else np.ones(1)
    blending = Ranker(network, blend, Calibration({}))
    weights = _fit(
        (blending.calibration_inputs(w), _truth(c, w, w.nodes, dev.scheme))
        for c, w in [*quick, *deep]
    )
    ranker = Ranker(network, blend, Calibration(weights))
    cases = enumerate(deep or quick)
    weights = weights | _fit(
        sample
        for at, (c, w) in cases
        for sample in _samples(ranker, c, w, dev.scheme, at % _PLACES_FROM_EVERY == 0)
    )
    return Ranker(network, blend, Calibration(weights))


def fit_blend(cases: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Linear weights that rank best, drawn a little towards the network's logit alone."""
    inputs = pad_sequence([torch.from_numpy(table).float() for table, _ in cases], True)
    gains = pad_sequence([torch.from_numpy(column) for _, column in cases], True, -1)
    plain = torch.eye(inputs.shape[2])[0]
    weights = plain.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = (inputs * weights).sum(dim=2).masked_fill(gains < 0, -1e4)
        total = (listwise_loss(scores, gains) + 10 * (weights - plain).square().sum()) / len(cases)
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach().numpy()


def _truth(condition: Condition, scored: ScoredCandidates, nodes: Ints, whole: Scheme) -> Truth:
    patent = scored.candidates.encoded.patent
    symbols = [condition.pipeline.scheme.symbols[node] for node in nodes.tolist()]
    right = np.isin(symbols, patent.symbols)
    return right if patent.cpc else np.where(settled_by_ipc(whole, symbols, False), right, np.nan)


def _samples(
    ranker: Ranker, condition: Condition, scored: ScoredCandidates, whole: Scheme, with_places: bool
) -> Iterator[tuple[Inputs, Truth]]:
    scheme, encoded = condition.pipeline.bundle.scheme, scored.candidates.encoded
    patent, likely = encoded.patent, ranker.probabilities(scored)
    covering = whole.with_ancestors(patent.symbols)

    def above(groups: Ints) -> tuple[Ints, Truth]:
        places = np.unique(scheme.lineages(groups).indices)
        symbols = [scheme.symbols[place] for place in places.tolist()]
        right = np.array([symbol in covering for symbol in symbols], bool)
        settled = bool(patent.cpc) or settled_by_ipc(whole, symbols, True)
        return places, np.where(settled, right, np.nan)

    if not (patent.cpc or patent.claims):  # with claims, `likely` is not yet what a user sees
        by_view = {view: (s.top_labels, s.shares) for view, s in scored.candidates.by_view.items()}
        for view, groups in ({"": (scored.nodes, likely)} | by_view).items():
            ipc = IpcGroups.of(condition.pipeline.bundle, *groups)
            yield ipc.inputs(view), np.isin(ipc.symbols, patent.ipc)
    if patent.first:
        is_first = scored.nodes == scheme.nodes.get(patent.first, -1)
        given = _truth(condition, scored, scored.nodes, whole) == 1
        yield first_inputs(likely, scored.columns), np.where(given, is_first, np.nan)
    for view, view_scores in scored.candidates.by_view.items():
        own = view_scores.top_labels[:_TOP_LABELS]
        yield (
            view_inputs(view, view_scores.log_share_of(own), encoded),
            _truth(condition, scored, own, whole),
        )
        if with_places:
            places, truth = above(scheme.lift(view_scores.top_labels, MAIN_GROUP))
            yield view_place_inputs(view, view_scores, scheme, places, encoded), truth
    if with_places:
        places, truth = above(scored.nodes)
        yield place_inputs(scheme, scored.nodes, likely, places), truth


def _fit(samples: Iterator[tuple[Inputs, Truth]]) -> dict[str, Floats]:
    tables, truths = defaultdict(list), defaultdict(list)
    for (name, table), truth in samples:
        known = ~np.isnan(truth)
        tables[name].append(table[known])
        truths[name].append(truth[known] > 0)
    weights = {}
    for name in tables:
        table = np.concatenate(tables[name], dtype=float)
        # One imagined case of each outcome keeps a small sample from giving certainty.
        imagined = np.tile(table.sum(axis=0) / max(len(table), 1), (2, 1))
        model = LogisticRegression(solver="newton-cholesky").fit(
            np.vstack([table, imagined]), np.concatenate([*truths[name], [False, True]])
        )
        weights[name] = np.append(model.coef_[0], model.intercept_)
    return weights
