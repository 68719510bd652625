"""Join the document's probabilities with those of its single claims."""

from collections.abc import Sequence

import numpy as np

from examiner_app.classify.claims import SAME_INVENTION, Likely, ScoredClaim, overlap
from examiner_app.domain.arrays import Floats, Ints

WEIGHTS = (0.5, 0.3, 0.2)
"""Of the document, of its best independent claim for a group, and of its best dependent one.
Among the best by tools/part_weights.py, and the best of those on dev patents."""
WITH_A_DESCRIPTION = (0.8, 0.15, 0.05)
"""A whole document says much more than its single claims. Chosen on half of the full texts."""
APART = 0.8
_COMPARED = 40


def fuse(
    groups: Ints, likely: Floats, claims: Sequence[ScoredClaim], weights: Sequence[float] = WEIGHTS
) -> Likely:
    """An office gives a symbol for what any one claim has, which a mean over them would drown.
    Groups that only a claim has found come last."""
    if not (claims := [claim for claim in claims if len(claim.groups)]):
        return groups, likely
    added = np.setdiff1d(np.concatenate([claim.supported for claim in claims]), groups)
    groups, likely = np.append(groups, added), np.append(likely, np.zeros(len(added)))
    independent = [claim.of(groups) for claim in claims if claim.claim.parent is None]
    dependent = [claim.of(groups) for claim in claims if claim.claim.parent is not None]
    best = [np.max(rows or [likely], axis=0) for rows in (independent, dependent)]
    return groups, np.maximum(np.asarray(weights) @ [likely, *best], _apart(groups, claims))


def _apart(groups: Ints, claims: Sequence[ScoredClaim]) -> Floats:
    """Where claims are to separate inventions, each one's groups are about as likely as they
    would be in a patent of its own."""
    independent = [claim for claim in claims if claim.claim.parent is None][:_COMPARED]
    rows: list[Floats] = [np.zeros(len(groups))]
    for claim in independent[1:]:
        if (weight := 1 - overlap(claim, independent[0]) / SAME_INVENTION) > 0:
            rows += [APART * weight * one.of(groups) for one in (claim, independent[0])]
    return np.max(rows, axis=0)
