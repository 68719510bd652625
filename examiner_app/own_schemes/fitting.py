"""Train a head on weak labels, then correct it by reviews."""

import math
from copy import deepcopy

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.progress import Progress
from examiner_app.own_schemes.features import Batch, Features, TransformerFeatures, WordsFeatures
from examiner_app.own_schemes.heads import HEADS
from examiner_app.own_schemes.model import Correction, SchemeModel
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.sample import Sample
from examiner_app.text.device import Device
from examiner_app.training.schedule import Batches

POSITIVE_WEIGHT = 2.0
"""The paper's gamma."""
MISSED_BY_RULES = 3.3
"""In log odds. Rules find about half of a class, so what resembles their matches belongs too."""
PENALTY = 18.0
HEAD_RATE, BACKBONE_RATE = 4e-3, 5e-5
UNREVIEWED_WEIGHT = 0.03
REVIEW_PENALTY = 0.2
_UNREVIEWED_ROWS = 4000
_FLOAT16_SCALE = 256


def fit_head(
    sample: Sample, pool: Pool, options: Options, progress: Progress
) -> tuple[SchemeModel, list[list[float]]]:
    """Also return each epoch's training and validation loss. The best epoch is kept."""
    sample.check()
    device = Device(None if options.encoder else "cpu")
    return device.run(lambda: _fit_head(sample, pool, options, device, progress))


def _fit_head(
    sample: Sample, pool: Pool, options: Options, device: Device, progress: Progress
) -> tuple[SchemeModel, list[list[float]]]:
    torch.manual_seed(options.seed)
    train, validation = (
        Batch(pool, pool.encodings(progress), sample.splits[s]) for s in ("train", "validation")
    )
    features = _features(pool, train, options, device)
    definition = sample.definition
    tuned = bool(options.encoder)
    width = features(train[:1]).shape[1]
    head = HEADS[options.head](width, definition.lineage)
    boost = MISSED_BY_RULES - math.log(POSITIVE_WEIGHT * sample.thinning)
    scheme_model = SchemeModel(
        definition, pool.words, features, head, boost, Correction.none(width, len(definition.lines))
    )
    # The paper's beta: the higher a class, the more it counts.
    importance = torch.from_numpy(np.maximum(4.0 - definition.scheme.depths, 1)).float()

    def loss_of(inputs: torch.Tensor, rows: Ints) -> torch.Tensor:
        truth = torch.from_numpy(sample.labels[rows]).float()
        losses = cross_entropy(
            head(inputs.float()), truth, pos_weight=torch.tensor(POSITIVE_WEIGHT), reduction="none"
        )
        return (losses @ importance).mean() / importance.mean()

    groups = [
        {"params": head.parameters(), "weight_decay": 2 * PENALTY / len(train)},
        {"params": features.parameters(), "lr": BACKBONE_RATE},
    ]
    optimiser, model = torch.optim.Adam(groups, HEAD_RATE), torch.nn.ModuleList([features, head])
    # torch's gradient scaler takes no model that is partly on the CPU, as the head is.
    scale = _FLOAT16_SCALE if device.precision == torch.float16 else 1
    size = 16 if tuned else min(128, 1 + len(train) // 20)
    epochs = options.epochs or (2 if tuned else 20)
    batches, losses = Batches([len(train)], size, epochs), list[list[float]]()
    frozen, checks = (
        (None, None) if tuned else (scheme_model.encode(train), scheme_model.encode(validation))
    )
    for epoch in np.array_split(np.arange(len(batches)), epochs):
        model.train()
        total = 0.0
        for number in epoch.tolist():
            progress("Training", number, len(batches))
            at = (step := batches[number]).rows
            loss = loss_of(features(train[at]) if frozen is None else frozen[at], train.rows[at])
            optimiser.zero_grad()
            (loss * scale).backward()
            for parameter in model.parameters() if scale != 1 else ():
                if parameter.grad is not None:
                    parameter.grad.div_(scale).nan_to_num_(0, 0, 0)
            step.set_rates(optimiser)
            optimiser.step()
            total += loss.item()
        model.eval()
        checked = loss_of(
            scheme_model.encode(validation) if checks is None else checks, validation.rows
        ).item()
        losses.append([total / max(len(epoch), 1), checked])
        if checked <= min(loss for _, loss in losses):
            best_state = deepcopy(model.state_dict())
    model.load_state_dict(best_state)
    return scheme_model, losses


def _features(pool: Pool, train: Batch, options: Options, device: Device) -> Features:
    if not options.encoder:
        return WordsFeatures.fit(pool.words, train.encodings[train.rows])
    from examiner_app.training.transformer import untrained

    return TransformerFeatures(untrained(options.encoder, device), device)


def fit_correction(
    scheme_model: SchemeModel,
    reviewed: tuple[torch.Tensor, Flags],
    truth: Floats,
    unreviewed: tuple[torch.Tensor, Flags],
) -> Correction:
    """Truth is NaN where a review says nothing. Unreviewed patents hold the rest in place."""
    start = Correction.none(*scheme_model.correction.weights.shape)
    if not len(truth):
        return start
    every = slice(None, None, 1 + len(unreviewed[1]) // _UNREVIEWED_ROWS)
    features = torch.cat([reviewed[0], unreviewed[0][every]]).float()
    hits = torch.from_numpy(np.concatenate([reviewed[1], unreviewed[1][every]])).float()
    with torch.no_grad():
        logits = scheme_model.uncorrected(features)
    targets = start(features, logits, hits).sigmoid()
    weights = torch.full(hits.shape, UNREVIEWED_WEIGHT)
    known = torch.from_numpy(truth).float()
    targets[: len(truth)] = known.nan_to_num()
    weights[: len(truth)] = ~known.isnan() * (1 + 0.5 * known.nan_to_num())
    fitted = [values.clone().requires_grad_() for values in vars(start).values()]
    optimiser = torch.optim.LBFGS(fitted, max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = cross_entropy(
            Correction(*fitted)(features, logits, hits), targets, weights, reduction="sum"
        )
        total = total + REVIEW_PENALTY * sum(
            (now - then).square().sum()
            for now, then in zip(fitted, vars(start).values(), strict=True)
        )
        total.backward()
        return total

    optimiser.step(loss)
    return Correction(*(values.detach() for values in fitted))
