"""Find the rows with the highest inner product plus bias."""

from functools import cached_property
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np

from examiner_app.domain.arrays import Floats, Ints, top_k
from examiner_app.domain.errors import BundleError
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.storage.quantised import Quantised

LINKS = 16
BUILD_BREADTH = 100
GRAPH_WIDTH = 192
"""The graph holds the main axes only, which halves its memory. Its finds are scored in full."""
_SPARE = 72
_AXES_FROM = 30_000
_BLOCK = 16


class VectorIndex:
    """Through an HNSW graph once it has one; exactly until then, which suits small sets."""

    def __init__(
        self, vectors: Quantised, bias: Floats | None = None, members: Ints | None = None
    ) -> None:
        self.vectors = vectors
        self._bias = np.zeros(len(vectors), np.float32) if bias is None else bias
        self._members = np.arange(len(vectors)) if members is None else members
        self._graph: Any = None

    def build_graph(self, path: Path, step: str = "", progress: Progress = silent) -> None:
        order = np.random.default_rng(0).permutation(self._members)
        sample = self.vectors[order[:_AXES_FROM]]
        self._axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1][:, : GRAPH_WIDTH - 1]
        np.save(path.with_suffix(".npy"), self._axes)
        graph = hnswlib.Index("ip", GRAPH_WIDTH)
        graph.init_index(max(len(self._members), 1), M=LINKS, ef_construction=BUILD_BREADTH)
        for part in chunks(len(order), 4096, step, progress):
            rows = order[part]
            graph.add_items(
                _joined(self.vectors[rows] @ self._axes, self._bias[rows], GRAPH_WIDTH), rows
            )
        graph.save_index(str(path))
        # hnswlib does not report a failed write.
        if not path.is_file() or path.stat().st_size != graph.index_file_size():
            raise BundleError(f"Cannot write {path}. Is the disk full?")

    def load_graph(self, path: Path, breadth: int) -> None:
        self._axes = np.load(path.with_suffix(".npy"))
        self._graph = hnswlib.Index("ip", GRAPH_WIDTH)
        self._graph.load_index(str(path))
        self._graph.set_ef(breadth)

    def search(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """For each query the best rows and their scores, best first."""
        count = min(count, len(self._members))
        fetched = count + 8 + _SPARE * (self.vectors.width > GRAPH_WIDTH)
        if self._graph is None or fetched >= len(self._members):
            return self.search_exactly(queries, count)
        near = self._graph.knn_query(
            _joined(queries @ self._axes, 1, GRAPH_WIDTH),
            fetched,
            num_threads=1 if len(queries) < 8 else -1,
        )[0].astype(np.int64)
        scores = np.stack(
            [self.score(query, rows) for query, rows in zip(queries, near, strict=True)]
        )
        order = np.argsort(-scores, kind="stable")[:, :count]
        return np.take_along_axis(near, order, 1), np.take_along_axis(scores, order, 1)

    def search_exactly(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        rows = np.zeros((len(queries), count), np.int64)
        scores = np.zeros(rows.shape, np.float32)
        for part in chunks(len(queries) if count else 0, 128):
            everything = _joined(queries[part], 1, self._dense.shape[1]) @ self._dense.T
            everything[:, len(self._members) :] = -np.inf
            for at, row in enumerate(everything, part.start):
                top = _top_k_of_many(row, count)
                rows[at], scores[at] = self._members[top], row[top]
        return rows, scores

    def search_among(self, query: Floats, rows: Ints, count: int) -> Ints:
        scores = [self.score(query, rows[part]) for part in chunks(len(rows), 2048)]
        return rows[top_k(np.concatenate(scores), count)] if scores else rows

    def score(self, query: Floats, rows: Ints) -> Floats:
        return np.asarray(self.vectors.products(rows, query) + self._bias[rows])

    @cached_property
    def _dense(self) -> Floats:
        width = self.vectors.width + _BLOCK
        dense = np.zeros((-(-len(self._members) // _BLOCK) * _BLOCK, width), np.float32)
        for part in chunks(len(self._members), 2048):
            rows = self._members[part]
            dense[part] = _joined(self.vectors[rows], self._bias[rows], width)
        return dense


def _joined(vectors: Floats, bias: Floats | float, width: int) -> Floats:
    """The bias as the last of so many dimensions."""
    wide = np.zeros((len(vectors), width), np.float32)
    wide[:, : vectors.shape[1]], wide[:, -1] = vectors, bias
    return wide


def _top_k_of_many(scores: Floats, count: int) -> Ints:
    """As `top_k`, after a cheap cut: the top scores lie in the blocks with the top maxima."""
    maxima = scores.reshape(_BLOCK, -1).max(axis=0)
    if len(maxima) <= count:
        return top_k(scores, count)
    contenders = np.flatnonzero(scores >= np.partition(maxima, -count)[-count])
    return contenders[top_k(scores[contenders], count)]
