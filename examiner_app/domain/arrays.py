"""Array types and the few operations on them that every layer needs."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # the window needs this module, and SciPy would delay it by a quarter second
    from scipy import sparse

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[..., None])


def sums_by(slots: Ints, values: Floats | Flags, count: int = 0) -> Floats:
    """For each of at least `count` slots, the sum of the values that fall in it."""
    return np.bincount(slots, values, count).astype(float, copy=False)


def maxima_by(slots: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` slots, the highest of zero and the values that fall in it."""
    maxima = np.zeros(count, values.dtype)
    np.maximum.at(maxima, slots, values)
    return maxima


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-40, 40))))


def softmax(scores: Floats, among: Flags) -> Floats:
    """Zero for the others."""
    weights = np.exp(np.where(among, scores - scores[among].max(), -np.inf))
    return np.asarray(weights / weights.sum())


def top_k(scores: Floats, count: int) -> Ints:
    """Positions of the highest scores, highest first."""
    if len(scores) <= count:
        return np.argsort(-scores, kind="stable")
    top = np.sort(np.argpartition(-scores, count)[:count])
    return top[np.argsort(-scores[top], kind="stable")]


def table_of(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    """A sparse table with ones in the listed columns of each row."""
    from scipy import sparse

    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(rows), width)
    )


def row_of(table: sparse.csr_array, row: int) -> Ints:
    """The columns in use in one row."""
    return np.asarray(table.indices[table.indptr[row] : table.indptr[row + 1]])
