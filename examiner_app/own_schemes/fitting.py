"""Train a head on the weak labels, and decide how far it reaches beyond them."""

from dataclasses import dataclass, replace

import numpy as np

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.progress import Progress
from examiner_app.own_schemes.correction import Inputs
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.label_model import LabelModel
from examiner_app.own_schemes.linear import STEPS, LinearHead, cross_entropy, fit_linear
from examiner_app.own_schemes.model import Uncorrected
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.sample import Sample
from examiner_app.own_schemes.sources import RULE, Sources, Votes

MISSED = np.array([2.6, 2.0, 3.2, 2.8], np.float32)
"""In log odds, by source. Each finds about half of a class, so what resembles its patents
belongs too."""
MOST_GROWTH = np.array([2.6, 2.0, 5.0, 4.0], np.float32)
"""The most by which that multiplies a class's odds in the pool. In a list that is all on one
subject, every patent resembles the matches."""
GROWTH_WITH_DESCRIPTIONS = 1.0
"""A rule that reads a whole description misses little."""
HALF_TRAINED = 3.0
"""With so many weak labels, a class's head counts as much as its sources' own scores."""
MOST_ROWS = 12_000


@dataclass(frozen=True, eq=False)
class Fit:
    base: Uncorrected
    rows: Ints
    """The pool's patents that the model has read. A transformer would take hours over all."""
    inputs: Inputs
    losses: list[list[float]]
    """Each epoch's, in training and in validation."""
    tested: Floats | None
    """The logits of the test split, by a head that has not learned from it."""


def fit_head(
    sources: Sources,
    label_model: LabelModel,
    votes: Votes,
    sample: Sample,
    pool: Pool,
    options: Options,
    progress: Progress,
) -> Fit:
    base = Uncorrected.of_sources(sources, label_model.weights)
    rows: Ints = np.arange(len(pool))
    if not sample.can_train:
        return Fit(base, rows, base.inputs(pool, votes, progress), [], None)
    shift, test = 0.0, sample.splits["test"]
    if options.encoder or options.head != LinearHead.name:
        from examiner_app.own_schemes.neural import fit_neural, sampling_shift

        features, network, losses = fit_neural(sample, pool, options, progress)
        rows, shift = sample.rows if options.encoder else rows, sampling_shift(sample)
        encoded = features.encode(pool, rows, progress)
        base = replace(base, features=features, head=network)
        tested = network(encoded[np.searchsorted(rows, test)].astype(np.float32))
    else:
        pool.nearest(progress)
        features = WordsFeatures.fit(pool, sample.rows)
        encoded = features.encode(pool, rows, progress)
        head, tested, losses = _fit_linear(encoded, sample, pool, options, progress)
        base = replace(base, features=features, head=head)
    counts = sample.targets.sum(axis=0)
    # A class that has only the votes of those beneath it takes the mean of the sources.
    shares = label_model.shares + (1 - label_model.shares.any(axis=0)) / len(MISSED)
    missed, growth = MISSED @ shares.astype(np.float32), MOST_GROWTH @ shares
    growth -= (MOST_GROWTH[RULE] - GROWTH_WITH_DESCRIPTIONS) * shares[RULE] * _described(pool)
    base = replace(base, boost=missed + shift, mix=counts / (counts + HALF_TRAINED))
    votes = votes[rows]
    logits = base.no_correction(base.inputs_from(encoded, votes))[pool.readable[rows]]
    excess = _excess(logits, counts, growth, int(pool.readable.sum()))
    base = replace(base, boost=base.boost - np.minimum(excess / base.mix.clip(min=0.1), missed + 2))
    return Fit(base, rows, base.inputs_from(encoded, votes), losses, tested + base.boost)


def _fit_linear(
    features: Floats, sample: Sample, pool: Pool, options: Options, progress: Progress
) -> tuple[LinearHead, Floats, list[list[float]]]:
    """It is quick, so it learns from all the negatives too. It is tested without the validation
    and test splits, and then learns from those as well."""
    rng, steps = np.random.default_rng(options.seed), options.epochs or STEPS
    # Over the limit, patents are drawn by how rare their rarest class is, and weighted back.
    rarity = (sample.labels / (sample.labels.sum(axis=0) + 1.0)).max(axis=1)
    chances = rarity / max(rarity.sum(), 1e-9) + 1 / len(pool)
    chances = (MOST_ROWS / 2 * chances).clip(max=1) if len(pool) > MOST_ROWS else np.ones(len(pool))
    rows = np.flatnonzero((rng.random(len(pool)) < chances) & pool.readable)
    test = sample.splits["test"]
    apart = (pool.families[rows] % 10 + options.seed) % 10 - 7
    inputs, targets = features[rows].astype(np.float32), sample.targets[rows]
    weights, losses = 1 / chances[rows], list[list[float]]()
    checks = inputs[apart == 1], targets[apart == 1], weights[apart == 1, None]

    def note(head: LinearHead, loss: float) -> None:
        progress("Training", len(losses), 2 * steps)
        total = cross_entropy(head(checks[0]), *checks[1:])[0]
        losses.append([loss, total / max(checks[2].sum(), 1) / targets.shape[1]])

    held = fit_linear(inputs, targets, weights * (apart <= 0), steps, note)
    head = fit_linear(
        inputs, targets, weights, steps, lambda *_: progress("Training", steps, 2 * steps)
    )
    return head, held(features[test].astype(np.float32)), losses


def _described(pool: Pool) -> float:
    """The share of the patents that have a description."""
    return float(np.mean([bool(p.description) for p in pool.patents[:: 1 + len(pool) // 200]]))


def _excess(logits: Floats, counts: Floats, growth: Floats, patents: int) -> Floats:
    """By how much each class's logits must fall, for the class to grow no more than it may."""
    share = (counts + 1) / (patents + 2)
    most = (patents * growth * share / (growth * share + 1 - share)).astype(int)
    ranked = -np.sort(-logits, axis=0)
    return np.asarray(ranked[most.clip(max=len(ranked) - 1), np.arange(len(most))].clip(min=0))
