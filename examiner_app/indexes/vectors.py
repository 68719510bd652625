"""Find the rows with the highest inner product plus bias."""

from functools import cached_property
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np

from examiner_app.domain.arrays import Floats, Ints, best
from examiner_app.domain.errors import BundleError
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.store.quantised import Quantised

LINKS = 16
BUILD_BREADTH = 100
_BLOCK = 16


class VectorIndex:
    """Through an HNSW graph once it has one; exactly until then, which suits small sets."""

    def __init__(
        self, vectors: Quantised, bias: Floats | None = None, members: Ints | None = None
    ) -> None:
        self.vectors = vectors
        self._bias = np.zeros(len(vectors), np.float32) if bias is None else bias
        self._members = np.arange(len(vectors)) if members is None else members
        # The bias is one more dimension; hnswlib is fastest on multiples of 16.
        self._width = -(-(vectors.width + (bias is not None)) // 16) * 16
        self._graph: Any = None

    def build_graph(self, path: Path, step: str = "", progress: Progress = silent) -> None:
        graph = hnswlib.Index("ip", self._width)
        graph.init_index(max(len(self._members), 1), M=LINKS, ef_construction=BUILD_BREADTH)
        order = np.random.default_rng(0).permutation(self._members)
        for part in chunks(len(order), 4096, step, progress):
            graph.add_items(
                self._widen(self.vectors[order[part]], self._bias[order[part]]), order[part]
            )
        graph.save_index(str(path))
        # hnswlib does not report a failed write.
        if not path.is_file() or path.stat().st_size != graph.index_file_size():
            raise BundleError(f"Cannot write {path}. Is the disk full?")

    def load_graph(self, path: Path, breadth: int) -> None:
        self._graph = hnswlib.Index("ip", self._width)
        self._graph.load_index(str(path))
        self._graph.set_ef(breadth)

    def search(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """For each query the best rows and their scores, best first."""
        count = min(count, len(self._members))
        if self._graph is None or count == len(self._members):
            return self.search_exactly(queries, count)
        rows, distances = self._graph.knn_query(
            self._widen(queries, 1), count, num_threads=1 if len(queries) < 8 else -1
        )
        return rows.astype(np.int64), 1 - distances

    def search_exactly(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        rows = np.zeros((len(queries), count), np.int64)
        scores = np.zeros(rows.shape, np.float32)
        for part in chunks(len(queries) if count else 0, 128):
            everything = self._widen(queries[part], 1) @ self._dense.T
            everything[:, len(self._members) :] = -np.inf
            for at, row in enumerate(everything, part.start):
                top = _best_of_many(row, count)
                rows[at], scores[at] = self._members[top], row[top]
        return rows, scores

    def search_among(self, query: Floats, rows: Ints, count: int) -> Ints:
        scores = [self.score(query, rows[part]) for part in chunks(len(rows), 2048)]
        return rows[best(np.concatenate(scores), count)] if scores else rows

    def score(self, query: Floats, rows: Ints) -> Floats:
        return np.asarray(self.vectors[rows] @ query + self._bias[rows])

    @cached_property
    def _dense(self) -> Floats:
        dense = np.zeros((-(-len(self._members) // _BLOCK) * _BLOCK, self._width), np.float32)
        for part in chunks(len(self._members), 2048):
            rows = self._members[part]
            dense[part] = self._widen(self.vectors[rows], self._bias[rows])
        return dense

    def _widen(self, vectors: Floats, extra: Floats | float) -> Floats:
        wide = np.zeros((len(vectors), self._width), np.float32)
        wide[:, -1] = extra
        wide[:, : vectors.shape[1]] = vectors
        return wide


def _best_of_many(scores: Floats, count: int) -> Ints:
    """As `best`, after a cheap cut: the top scores lie in the blocks with the top maxima."""
    maxima = scores.reshape(_BLOCK, -1).max(axis=0)
    if len(maxima) <= count:
        return best(scores, count)
    contenders = np.flatnonzero(scores >= np.partition(maxima, -count)[-count])
    return contenders[best(scores[contenders], count)]
