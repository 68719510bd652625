"""Find patents that repeat one another, as continuations and other members of a family do."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from examiner_app.domain.arrays import Floats
from examiner_app.domain.progress import chunks

SHARED_PAIRS = 0.1
"""The least cosine between near-duplicates, over their rare word pairs."""
_MOST_HOLDERS = 60
"""A commoner pair says little, and the cost of comparing grows with its square."""
_FEWEST_PAIRS = 20


def count_near_duplicates(texts: Sequence[str]) -> Floats:
    """For each text, how many of the others nearly repeat it."""
    if not texts:
        return np.zeros(0, np.float32)
    hasher = HashingVectorizer(
        stop_words="english", ngram_range=(2, 2), n_features=2**23, binary=True, norm=None
    )
    parts = [hasher.transform(texts[part]) for part in chunks(len(texts), 8192)]
    pairs = sparse.csr_array(sparse.vstack(parts), dtype=np.float32)
    sizes = np.maximum(np.diff(pairs.indptr), _FEWEST_PAIRS)
    rare = np.bincount(pairs.indices)[pairs.indices] <= _MOST_HOLDERS
    pairs.data = rare * np.repeat(sizes**-0.5, np.diff(pairs.indptr)).astype(np.float32)
    pairs.eliminate_zeros()
    holders, near_duplicates = pairs.T.tocsr(), np.zeros(len(texts), np.float32)
    for part in chunks(len(texts), 4096):
        rows, others = (pairs[part] @ holders >= SHARED_PAIRS).nonzero()
        near_duplicates[part] = np.bincount(
            rows, others != rows + part.start, part.stop - part.start
        )
    return near_duplicates
