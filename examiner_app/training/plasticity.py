"""How far training on a corpus may change each vector, so that other fields are not forgotten."""

import numpy as np
from scipy.stats import entropy

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words

STIFFNESS = 2.0


def coverage_of(scheme: Scheme, before: Floats, now: Floats | Ints) -> float:
    """How much of the earlier corpus the new one is like: exp(-KL) over the main groups, which for
    one field of it is that field's share. Or more, if it has as many patents in most of them."""
    old, new = (scheme.subtree_sums(c)[scheme.generations[MAIN_GROUP]] for c in (before, now))
    matched = np.minimum(old, new).sum() / max(old.sum(), 1)
    return float(max(np.exp(-entropy(new, old + 0.5 * (new > 0))), matched**2))


def plasticity(old_shares: Floats, new_shares: Floats, coverage: float) -> Floats:
    """From 0 to 1: how freely each token or label may change, by its shares of the earlier texts
    and of the new ones. One that the corpus's fields have to themselves may; one that other fields
    rely on too may only as far as the corpus has those."""
    own = coverage * (new_shares / old_shares.clip(min=1e-9)).clip(min=coverage)
    return np.asarray(own.clip(max=1) ** STIFFNESS, np.float32)


def token_plasticity(old: Vocabulary, new: Vocabulary, shares: Floats, coverage: float) -> Floats:
    """`shares` are of the new texts. A word piece is as free as its stem, a pair as its freer."""
    before = np.pad(old.shares, (0, len(new.stems) - len(old.stems)))
    stems = plasticity(before, shares[len(new.pieces) : new.first_pair], coverage)
    # A fragment has no stem, and belongs to words of every field.
    numbers = new.stems_in(Words(list(new.pieces), *np.zeros((2, 0), int)))
    pieces = np.where(numbers >= 0, stems[numbers], coverage**STIFFNESS)
    pairs = stems[np.array(np.divmod(new.pairs, len(new.stems)))].max(axis=0)
    # Even a field's own words stand in other fields' patents and titles.
    return np.concatenate([pieces, stems, pairs], dtype=np.float32) * np.float32(coverage)
