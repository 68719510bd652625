"""Fit the blend with the transformers, and every probability, on unseen patents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.utils.rnn import pad_sequence

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.ltr.calibration import (
    Calibration,
    Inputs,
    blend_inputs,
    place_inputs,
    view_inputs,
    view_place_inputs,
)
from examiner_app.ltr.network import RankerNetwork
from examiner_app.ltr.ranker import Ranker, ScoredCandidates
from examiner_app.training.conditions import Condition
from examiner_app.training.examples import Examples
from examiner_app.training.losses import listwise_loss

_TOP_LABELS = 20
_PLACES_FROM_EVERY = 3


def calibrate(
    conditions: Sequence[Condition], network: RankerNetwork, dev: Examples, progress: Progress
) -> Ranker:
    quick, deep = [], []
    for number, condition in enumerate(conditions):
        pipeline, step = condition.pipeline, f"Calibrating ({number + 1} of {len(conditions)})"
        pipeline.ranker = Ranker(network, np.ones(1), Calibration({}))
        for candidate_sets in condition.retrieve(dev, number, step, progress):
            scored_sets = list(map(pipeline.rank, candidate_sets))
            quick += [(condition, scored) for scored in scored_sets]
            if pipeline.transformer():
                deep += [(condition, scored) for scored in pipeline.rerank(scored_sets)]
    if not quick:
        raise InputError("None of the patents to calibrate on has English text to rank.")
    progress("Fitting the probabilities", 0, 0)
    blend_cases = [
        (blend_inputs(w.logits, w.columns), c.gains(w.candidates.encoded.patent, w.nodes))
        for c, w in deep
    ]
    blend = fit_blend(blend_cases) if deep else np.ones(1)
    blending = Ranker(network, blend, Calibration({}))
    weights = _fit(
        (blending.calibration_inputs(w), _truth(c, w, w.nodes)) for c, w in [*quick, *deep]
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


def _truth(condition: Condition, scored: ScoredCandidates, nodes: Ints) -> Flags:
    return condition.gains(scored.candidates.encoded.patent, nodes) > 0


def _samples(
    ranker: Ranker, condition: Condition, scored: ScoredCandidates, whole: Scheme, with_places: bool
) -> Iterator[tuple[Inputs, Flags]]:
    scheme, encoded = condition.pipeline.bundle.scheme, scored.candidates.encoded
    given = [whole.nodes[symbol] for symbol in encoded.patent.cpc if symbol in whole.nodes]
    covering = {whole.symbols[place] for node in given for place in (*whole.ancestors(node), node)}

    def above(groups: Ints) -> tuple[Ints, Flags]:
        places = np.unique(scheme.lineages(groups).indices)
        return places, np.array(
            [scheme.symbols[place] in covering for place in places.tolist()], bool
        )

    for view, view_scores in scored.candidates.by_view.items():
        own = view_scores.top_labels[:_TOP_LABELS]
        yield (
            view_inputs(view, view_scores.log_share_of(own), encoded),
            _truth(condition, scored, own),
        )
        if with_places:
            places, truth = above(scheme.lift(view_scores.top_labels, MAIN_GROUP))
            yield view_place_inputs(view, view_scores, scheme, places, encoded), truth
    if with_places:
        places, truth = above(scored.nodes)
        yield place_inputs(scheme, scored.nodes, ranker.probabilities(scored), places), truth


def _fit(samples: Iterator[tuple[Inputs, Flags]]) -> dict[str, Floats]:
    tables, truths = defaultdict(list), defaultdict(list)
    for (name, table), truth in samples:
        tables[name].append(table)
        truths[name].append(truth)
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
