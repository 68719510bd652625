"""Fit the ranker's network, on patents that the views have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from scipy.special import ndtri
from torch.nn.utils.rnn import pad_sequence

from examiner_app.domain.arrays import Floats
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, numbered
from examiner_app.ltr.features import build_features
from examiner_app.ltr.network import (
    LAYERS,
    ONE_WAY,
    RELATIONS,
    RankerNetwork,
    Scaling,
    feature_table,
    forward,
    relation_tables,
)
from examiner_app.training.conditions import Condition
from examiner_app.training.examples import Examples
from examiner_app.training.losses import listwise_loss
from examiner_app.training.schedule import Batches

NETWORKS = 3
HIDDEN = 192
MESSAGE = 16
EPOCHS = 4
RATE = 3e-3
CONTINUED_EPOCHS = 2
CONTINUED_RATE = 1e-3
BATCH = 32
MIN_STEPS = 100
VIEW_DROPOUT = 0.08
AUXILIARY_WEIGHT = 0.3
POINTWISE_WEIGHT = 0.1
"""Makes logits mean the same from one patent to the next, which a ranking loss does not."""
_QUANTILES = np.linspace(0, 1, 33).clip(1e-3, 1 - 1e-3)


@dataclass(frozen=True, eq=False)
class _Case:
    inputs: torch.Tensor
    relations: torch.Tensor
    """In bytes, as roots, since there is a table of pairs for every patent."""
    gains: torch.Tensor


def fit_ranker_network(
    conditions: Sequence[Condition],
    examples: Examples,
    progress: Progress,
    start: RankerNetwork | None = None,
) -> RankerNetwork:
    rng, names = np.random.default_rng(0), list(start.scaling.names if start else ())
    tables, relations, gains = [], [], []
    for number, condition in enumerate(conditions):
        step = numbered("Ranking held-out patents", number, len(conditions))
        for candidates in chain.from_iterable(condition.retrieve(examples, number, step, progress)):
            if names and len(candidates.by_view) > 2 and rng.random() < VIEW_DROPOUT:
                candidates = candidates.without(rng.choice(list(candidates.by_view)))
            columns = build_features(condition.pipeline.bundle, candidates, candidates.nodes)
            if not (number or start):
                names += [n for n, column in columns.items() if column.ndim == 1 and n not in names]
            tables.append(feature_table(columns, names))
            relations.append(np.rint(255 * np.sqrt(relation_tables(columns))).astype(np.uint8))
            gains.append(condition.gains(candidates.encoded.patent, candidates.nodes))
    if not tables:
        raise InputError("None of the held-out patents has text that can be ranked.")

    def padded(table: Floats) -> Floats:
        return np.pad(table, ((0, 0), (0, len(names) - table.shape[1])), constant_values=np.nan)

    sample = map(padded, tables[:: 1 + len(tables) // 3000])
    scaling = start.scaling if start else _fit_scaling(names, np.vstack([*sample]))
    # Each table goes as it is scaled, since together they take gigabytes.
    cases = [
        _Case(torch.from_numpy(scaling(padded(tables.pop()))).half(), *map(torch.from_numpy, rest))
        for rest in zip(relations[::-1], gains[::-1], strict=True)
    ]
    states = [_train(cases, seed, start, progress) for seed in range(NETWORKS)]
    stacked = {name: np.stack([state[name].detach() for state in states]) for name in states[0]}
    return RankerNetwork(scaling, stacked)


def _fit_scaling(names: list[str], table: Floats) -> Scaling:
    table[:, np.isnan(table).all(axis=0)] = 0
    knots = np.nanquantile(table, _QUANTILES, axis=0).T
    tied = knots[:, :, None] == knots[:, None, :]
    levels = tied @ ndtri(_QUANTILES) / tied.sum(axis=2)
    spreads = np.nanstd(table, axis=0)
    return Scaling(
        names,
        np.ascontiguousarray(knots),
        levels,
        np.nanmean(table, axis=0),
        np.where(spreads > 1e-6, spreads, 1),
    )


def _train(
    cases: Sequence[_Case], seed: int, start: RankerNetwork | None, progress: Progress
) -> dict[str, torch.Tensor]:
    torch.manual_seed(seed)
    if start:
        weights = {n: torch.tensor(w[seed]).requires_grad_() for n, w in start.weights.items()}
        rate, epochs = CONTINUED_RATE, float(CONTINUED_EPOCHS)
    else:
        weights = _initial_weights(cases[0].inputs.shape[1])
        rate, epochs = RATE, max(EPOCHS, MIN_STEPS * BATCH / len(cases))
    optimiser = torch.optim.AdamW(weights.values(), rate, weight_decay=0.3, fused=True)
    batches = Batches([len(cases)], BATCH, epochs, seed)
    for step in map(batches.__getitem__, range(len(batches))):
        progress("Fitting the ranker", seed * step.total + step.number, NETWORKS * step.total)
        batch = [cases[row] for row in step.rows]
        gains = pad_sequence([case.gains for case in batch], True, -1)
        relations = torch.zeros(len(batch), len(RELATIONS), gains.shape[1], gains.shape[1])
        for table, case in zip(relations, batch, strict=True):
            table[:, : len(case.gains), : len(case.gains)] = case.relations
        inputs = pad_sequence([case.inputs for case in batch], True).float()
        relations.div_(255).square_()
        before, after = forward(torch, weights, inputs, relations, gains >= 0, torch.Tensor.detach)
        optimiser.zero_grad()
        (_loss(after, gains) + AUXILIARY_WEIGHT * _loss(before, gains)).backward()
        step.set_rates(optimiser, warm_up=100)
        optimiser.step()
    return weights


def _initial_weights(inputs: int) -> dict[str, torch.Tensor]:
    half, related = HIDDEN // 2, (len(RELATIONS) + ONE_WAY) * (MESSAGE + 2)
    shapes = {
        "linear": (inputs, 1),
        "first": (inputs, HIDDEN),
        "second": (HIDDEN, half),
        "pooled": (HIDDEN, half),
        "output": (half, 1),
        "message": (half, MESSAGE),
        "related": (related, HIDDEN),
        "own": (half, HIDDEN),
        "change": (HIDDEN, 1),
    }
    weights = {}
    for name, shape in shapes.items():
        layer = torch.nn.Linear(*shape)
        weights[f"{LAYERS[name]}.weight"] = layer.weight.detach().T.contiguous()
        weights[f"{LAYERS[name]}.bias"] = layer.bias.detach()[None]
    weights[f"{LAYERS['output']}.bias"].fill_(-3)  # most candidates are wrong
    return {name: values.requires_grad_() for name, values in weights.items()}


def _loss(logits: torch.Tensor, gains: torch.Tensor) -> torch.Tensor:
    """Padding has a negative gain."""
    pointwise = torch.nn.functional.softplus(torch.where(gains > 0, -logits, logits))[gains >= 0]
    listwise = listwise_loss(logits.masked_fill(gains < 0, -1e4), gains)
    return listwise + POINTWISE_WEIGHT / 6**0.5 * pointwise.sum()
