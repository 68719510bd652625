"""Fit the ranker's first stage, on patents that the views have not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import ndtri
from torch.nn.utils.rnn import pad_sequence

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress
from examiner_app.ranking.features import features
from examiner_app.ranking.merit import Merit, Scaling, tabulate
from examiner_app.training.conditions import Condition
from examiner_app.training.contrast import listwise_loss
from examiner_app.training.examples import Examples
from examiner_app.training.schedule import Step, shuffled_batches

NETWORKS = 3
HIDDEN = 192
EPOCHS = 4
BATCH = 32
MIN_STEPS = 100
VIEW_DROPOUT = 0.08
POINTWISE_WEIGHT = 0.1
"""Makes merits mean the same from one patent to the next, which a ranking loss does not."""
_QUANTILES = np.linspace(0, 1, 33).clip(1e-3, 1 - 1e-3)


class _Network(torch.nn.Module):
    """`Merit` computes the same without torch."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.glance, self.first = torch.nn.Linear(inputs, 1), torch.nn.Linear(inputs, HIDDEN)
        self.second, self.field = (
            torch.nn.Linear(HIDDEN, HIDDEN // 2),
            torch.nn.Linear(HIDDEN, HIDDEN // 2),
        )
        self.verdict = torch.nn.Linear(HIDDEN // 2, 1)
        torch.nn.init.constant_(self.verdict.bias, -3)

    def forward(self, inputs: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        glance, first = self.glance(inputs), self.first(inputs).relu()
        field = glance.masked_fill(~real[..., None], -1e4).softmax(dim=1).transpose(1, 2) @ first
        merits: torch.Tensor = glance + self.verdict(
            (self.second(first) + self.field(field)).relu()
        )
        return merits[..., 0]


def fit_merit(conditions: Sequence[Condition], examples: Examples, progress: Progress) -> Merit:
    rng, names = np.random.default_rng(0), list[str]()
    tables, truths = [], []
    for number, condition in enumerate(conditions):
        step = f"Ranking held-out patents ({number + 1} of {len(conditions)})"
        for hearing in (
            hearing
            for batch in condition.hear(examples, number, step, progress)
            for hearing in batch
        ):
            if names and len(hearing.opinions) > 2 and rng.random() < VIEW_DROPOUT:
                dropped = rng.choice(list(hearing.opinions))
                hearing = replace(
                    hearing, opinions={n: o for n, o in hearing.opinions.items() if n != dropped}
                )
            nodes = hearing.candidates()
            columns = features(condition.panel.bundle, hearing.reading, hearing.opinions, nodes)
            names += [name for name in columns if name not in names] if not number else []
            tables.append(tabulate(columns, names))
            truths.append(condition.truth(hearing.reading.patent, nodes))
    if not tables:
        raise InputError("None of the held-out patents has English text to rank.")
    tables = [
        np.pad(table, ((0, 0), (0, len(names) - table.shape[1])), constant_values=np.nan)
        for table in tables
    ]
    scaling = _fit_scaling(names, np.concatenate(tables[:: 1 + len(tables) // 3000]))
    inputs = [torch.from_numpy(scaling(table)).half() for table in tables]
    states = [_train(inputs, truths, seed, progress) for seed in range(NETWORKS)]
    stacked = {name: np.stack([state[name].numpy() for state in states]) for name in states[0]}
    return Merit(
        scaling,
        {
            name: np.ascontiguousarray(w.transpose(0, 2, 1) if w.ndim == 3 else w[:, None])
            for name, w in stacked.items()
        },
    )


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
    inputs: list[torch.Tensor], truths: list[Flags], seed: int, progress: Progress
) -> dict[str, torch.Tensor]:
    torch.manual_seed(seed)
    network, order = (
        _Network(inputs[0].shape[1]),
        np.random.default_rng(seed).permutation(len(inputs)),
    )
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.3, fused=True)
    batches = order[
        shuffled_batches(len(inputs), BATCH, max(EPOCHS, MIN_STEPS * BATCH / len(inputs)))
    ]
    for number, rows in enumerate(batches):
        progress("Fitting the ranker", seed * len(batches) + number, NETWORKS * len(batches))
        marks = pad_sequence([torch.from_numpy(truths[row]).float() for row in rows], True, -1)
        real, right = marks >= 0, marks > 0
        merits = network(pad_sequence([inputs[row] for row in rows], True).float(), real)
        pointwise = torch.nn.functional.softplus(torch.where(right, -merits, merits))[real].sum()
        optimiser.zero_grad()
        (
            listwise_loss(merits.masked_fill(~real, -1e4), right)
            + POINTWISE_WEIGHT / 6**0.5 * pointwise
        ).backward()
        Step(rows, np.random.default_rng(), number, len(batches)).set_rates(optimiser, warm_up=100)
        optimiser.step()
    return network.state_dict()
