"""A stratified random sample, whose reviews say how right the tags of a whole pool are."""

from dataclasses import astuple, dataclass

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, sums_by
from examiner_app.domain.plurals import counted
from examiner_app.domain.scheme import Scheme

BANDS = (0.02, 0.15, 0.5, 0.85)
"""Of the likeliest class's probability. Above 0.5 each class has strata of its own."""
MOST_STRATA = 24
LEAST_REVIEWS = 30
PRIOR_WEIGHT = 0.5
"""Jeffreys's: so many imagined mistakes, which the strata on one side of the cut share."""
DRAWS = 2000
CLOSE_ENOUGH = 0.2
"""Of a class's count; or for a small class, a twentieth of that of the pool."""


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The longer side: a rare class may be much larger than it seems, but hardly smaller."""
        return max(self.estimate - self.low, self.high - self.estimate)


@dataclass(frozen=True)
class ClassEstimate:
    """With 95% intervals. A class that no patent is tagged with has no precision."""

    symbol: str
    tagged: int
    count: Interval
    precision: Interval | None
    recall: Interval | None


@dataclass(frozen=True)
class AuditReport:
    reviewed: int
    patents: int
    classes: list[ClassEstimate]
    more_reviews: int
    """About how many more would settle every count; 0 once they are settled."""

    def table(self) -> list[list[str]]:
        """The header, then a row for each class."""

        def spelled(interval: Interval | None, form: str) -> str:
            return (
                "{0:{3}} ({1:{3}} to {2:{3}})".format(*astuple(interval), form) if interval else ""
            )

        rows = (
            [
                c.symbol,
                f"{c.tagged:,}",
                spelled(c.count, ",.0f"),
                spelled(c.precision, ".0%"),
                spelled(c.recall, ".0%"),
            ]
            for c in self.classes
        )
        return [["Class", "Tagged", "True count", "Precision", "Recall"], *rows]

    @property
    def verdict(self) -> str:
        if not self.patents:
            return "No patent of the list has a text, so none can be audited."
        if not self.classes:
            return f"The audit needs {counted(self.more_reviews, 'more review')} to say anything."
        margin = f"{CLOSE_ENOUGH:.0%} of itself or {CLOSE_ENOUGH / 20:.0%} of all the patents"
        if not self.more_reviews:
            return (
                f"More reviews would no longer change the answer: each count is sure to {margin}."
            )
        return (
            f"More reviews may still change the answer. About {self.more_reviews:,} more would "
            f"make each count sure to {margin}."
        )


def draw_sample(
    scheme: Scheme, likely: Floats, eligible: Flags, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each patent's stratum, and the eligible ones in an order of which every beginning is a
    stratified random sample. So an audit can be stopped, or continued, at any time."""
    top = likely.max(axis=1)
    strata = np.digitize(top, BANDS)
    deepest = np.argmax((likely >= 0.5) * (scheme.depths + 1 + likely / 2), axis=1)
    common = np.argsort(-np.bincount(deepest[top >= 0.5], minlength=len(scheme)))[:MOST_STRATA]
    own = (top >= 0.5) & np.isin(deepest, common)
    strata = np.unique(np.where(own, len(BANDS) + 1 + deepest, strata), return_inverse=True)[1]
    rows = rng.permutation(np.flatnonzero(eligible))
    rows = rows[np.argsort(strata[rows], kind="stable")]
    sizes = np.bincount(strata[rows], minlength=strata.max() + 1)
    doubt = sums_by(strata[rows], (top * (1 - top))[rows] + 0.01, len(sizes)) / sizes.clip(min=1)
    # Between Neyman's allocation, which is best for the total, and equal shares for all classes.
    shares = sizes**0.6 * doubt**0.5
    places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[strata[rows]]
    return strata, rows[np.argsort(places / shares[strata[rows]], kind="stable")]


def estimate(
    scheme: Scheme, likely: Floats, verdicts: Floats, strata: Ints, sampled: Flags
) -> AuditReport:
    """`verdicts` are all the reviews, NaN where there is none. Those of `sampled` patents, on
    which the model was not trained, stand for the others of their stratum."""
    reviewed = int((sampled & ~np.isnan(verdicts).all(axis=1)).sum())
    left = int(np.isnan(verdicts).any(axis=1).sum())
    if not len(likely) or (left and reviewed < LEAST_REVIEWS):
        return AuditReport(reviewed, len(likely), [], min(LEAST_REVIEWS - reviewed, left))
    rng = np.random.default_rng(0)
    classes = [
        _estimate_class(symbol, likely[:, node], verdicts[:, node], strata, sampled, rng)
        for node, symbol in enumerate(scheme.symbols)
    ]
    excess = max(
        c.count.margin / (CLOSE_ENOUGH * max(c.count.estimate, len(likely) / 20)) for c in classes
    )
    # An interval narrows with the root of the reviews, and closes when no patent is left.
    growth = max(excess**2 - 1, 0) * left / max(left + reviewed * excess**2, 1)
    return AuditReport(
        reviewed, len(likely), classes, min(10 * int(np.ceil(reviewed * growth / 10)), left)
    )


def _estimate_class(
    symbol: str,
    likely: Floats,
    verdicts: Floats,
    strata: Ints,
    sampled: Flags,
    rng: np.random.Generator,
) -> ClassEstimate:
    """Each stratum is parted into the patents with the tag and those without. The intervals are
    Bayesian, from a beta-binomial posterior of the mistakes among each part's unreviewed ones."""
    known, tagged, holds = ~np.isnan(verdicts), likely >= 0.5, verdicts == 1
    parts, size = 2 * strata + tagged, 2 * int(strata.max()) + 2

    def total(values: Floats | Flags) -> Floats:
        return sums_by(parts, values, size).reshape(-1, 2)

    left, seen = total(~known), total(known & sampled)
    wrong = total(known & sampled & (holds != tagged))
    # The imagined mistakes go where the model expects its own, or where few were looked at.
    expected = total(~known * (np.minimum(likely, 1 - likely) + 0.002))
    prior = PRIOR_WEIGHT * expected / expected.sum(axis=0).clip(min=1e-9)
    unseen = np.where(seen == 0, expected / left.clip(min=1), 0)
    alpha = np.where(seen == 0, unseen, wrong + prior).clip(min=1e-6)
    beta = np.where(seen == 0, 1 - unseen, seen - wrong + PRIOR_WEIGHT)
    drawn = rng.binomial(left.astype(int), rng.beta(alpha, beta, (DRAWS, *alpha.shape)))
    best = left * np.where(seen == 0, unseen, wrong / seen.clip(min=1))
    missed, false = np.concatenate([best[None], drawn]).sum(axis=1).T
    given = int(holds.sum() + left[:, 1].sum())
    right = given - false

    def interval(values: Floats) -> Interval:
        low, high = np.quantile(values[1:], [0.025, 0.975])
        return Interval(*map(float, (values[0], min(low, values[0]), max(high, values[0]))))

    count = right + missed
    precision = interval(right / given) if given else None
    recall = interval(right / count.clip(min=1e-9)) if count[0] else None
    return ClassEstimate(symbol, given, interval(count), precision, recall)
