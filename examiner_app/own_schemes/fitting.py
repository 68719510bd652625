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
from examiner_app.own_schemes.rules import terms_of
from examiner_app.own_schemes.sample import Sample, splits_of
from examiner_app.own_schemes.sources import PLACES, RULE, Sources, Votes

MISSED = np.array([2.6, 1.0, 3.2, 2.8], np.float32)
"""In log odds, by source. Each finds about half of a class, so what resembles its patents
belongs too."""
MOST_GROWTH = np.array([2.6, 1.2, 5.0, 4.0], np.float32)
"""The most by which that multiplies a class's odds in the pool. In a list that is all on one
subject, every patent resembles the matches."""
LEAST_GROWTH = 1.5
"""On few patents a head is unsure of all but its own examples."""
MOST_RAISED = 1.5
"""In log odds, to reach that. A rule may well find all of its class."""
GROWTH_WITH_DESCRIPTIONS = 1.3
"""A rule that reads a whole description misses little."""
HALF_TRAINED = np.array([3.0, 12.0, 100.0, 100.0], np.float32)
"""With so many weak labels, a class's head counts as much as its sources' own scores. This goes
by how many sources score: two that agree are hard to beat."""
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
    counts, lineage = sample.targets.sum(axis=0), sources.definition.lineage
    cast = label_model.shares * (votes.cast.sum(axis=1) + 1e-3) + 1e-9

    def by_votes(values: Floats) -> Floats:
        """A class takes after the sources that give it its patents, its children's too."""
        return np.asarray(
            (values * cast).sum(axis=0) @ lineage / (cast.sum(axis=0) @ lineage), np.float32
        )

    most = MOST_GROWTH.copy()
    most[RULE] += _described(pool) * (GROWTH_WITH_DESCRIPTIONS - most[RULE])
    # A rule without keywords is a list of places.
    kinds = np.indices(cast.shape)[0]
    kinds[RULE, [rule is not None and not terms_of(rule) for rule in sources.definition.rules]] = (
        PLACES
    )
    missed, growth = by_votes(MISSED[kinds]), by_votes(most[kinds])
    mix = counts / (counts + by_votes(HALF_TRAINED[sources.scoring.sum(axis=0)]))
    base = replace(base, boost=missed + shift, mix=mix)
    votes = votes[rows]
    ranked = -np.sort(-base.inputs_from(encoded, votes).logits[pool.readable[rows]], axis=0)
    bounds = np.minimum(LEAST_GROWTH, growth / 1.5), growth
    raised, lowered = (
        -_cut_for(ranked, counts, bound, int(pool.readable.sum())) for bound in bounds
    )
    change = (raised.clip(min=0) * mix + lowered.clip(max=0)) / mix.clip(min=0.1)
    base = replace(base, boost=base.boost + change.clip(-missed - 2, MOST_RAISED))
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
    apart = splits_of(pool, rows, options.seed)
    inputs, targets = features[rows].astype(np.float32), sample.targets[rows]
    weights, losses = 1 / chances[rows], list[list[float]]()
    checks = inputs[apart == 1], targets[apart == 1], weights[apart == 1, None]

    def note(head: LinearHead, loss: float) -> None:
        progress("Training", len(losses), 2 * steps)
        total = cross_entropy(head(checks[0]), *checks[1:])[0]
        losses.append([loss, total / max(checks[2].sum(), 1) / targets.shape[1]])

    held = fit_linear(inputs, targets, weights * (apart == 0), steps, note)
    head = fit_linear(
        inputs, targets, weights, steps, lambda *_: progress("Training", steps, 2 * steps)
    )
    return head, held(features[test].astype(np.float32)), losses


def _described(pool: Pool) -> float:
    """The share of the patents that have a description."""
    return float(np.mean([bool(p.description) for p in pool.patents[:: 1 + len(pool) // 200]]))


def _cut_for(ranked: Floats, counts: Floats, growth: Floats, patents: int) -> Floats:
    """The logit above which each class has its counted odds times `growth`."""
    share = (counts + 0.5) / (patents + 1)
    sizes = (patents * growth * share / (growth * share + 1 - share)).astype(int)
    return np.asarray(ranked[sizes.clip(max=len(ranked) - 1), np.arange(len(sizes))])
