"""A head's input features from the words view."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.words_view import WordsView

PROFILE_WIDTH = 256
SCALES = np.array([1.05, 0.77, 1.3], np.float32)
"""The weights of the vector and of the profile, and the softmax's temperature."""
_FITTED_ON, _MOST_PLACES = 6000, 6000
_FLOOR = 1e-6


@dataclass(frozen=True, eq=False)
class WordsFeatures:
    """The patent's vector, and its profile: how the words view spreads it over the CPC.

    The profile joins what no keyword does: a patent on electrolytes lies where batteries lie.
    """

    words: WordsView
    mean: Floats
    columns: Ints
    """For each place its column in the profile, from 1; or 0."""
    projection: Floats
    centre: Floats = field(default_factory=lambda: np.zeros(1, np.float32))
    scales: Floats = field(default_factory=lambda: np.array([0.5, 0.6, 1], np.float32))
    """The defaults are those of own scheme formats 1 and 2."""

    @classmethod
    def plain(cls, words: WordsView) -> WordsFeatures:
        """Without a profile, for too few patents to fit one."""
        mean, nothing = np.zeros(words.model.labels.vectors.width, np.float32), np.zeros((0, 0))
        return cls(words, mean, np.zeros(0, int), nothing.astype(np.float32), scales=SCALES)

    @classmethod
    def fit(cls, patents: PatentSet, rows: Ints) -> WordsFeatures:
        """Keep the places that these patents reach, along the directions in which they differ."""
        from sklearn.utils.extmath import randomized_svd

        words, rows = patents.words, rows[:: 1 + len(rows) // _FITTED_ON]
        vectors, nearest = patents.vectors()[rows].astype(np.float32), patents.nearest()[rows]
        likely = _label_shares(words, vectors, nearest, SCALES)
        reached = words.scheme.subtree_sums(
            np.bincount(nearest.ravel(), np.sqrt(likely).ravel(), len(words.scheme))
        )
        places = np.argsort(-reached, kind="stable")[
            : min(_MOST_PLACES, int((reached > 0.5).sum()))
        ]
        columns = np.zeros(len(words.scheme), np.int64)
        columns[places] = np.arange(1, len(places) + 1)
        mean = patents.vectors()[:: 1 + len(patents) // _FITTED_ON].mean(axis=0, dtype=np.float32)
        draft = cls(words, mean, columns, np.zeros((0, 0), np.float32), scales=SCALES)
        roots = _roots(draft._masses(likely, nearest))
        axes = randomized_svd(roots, min(PROFILE_WIDTH, *roots.shape), n_iter=1, random_state=0)[2]
        projection = np.ascontiguousarray(axes.T, np.float32)
        everyone = np.arange(0, len(patents), 1 + len(patents) // 1000)
        draft = cls(words, mean, columns, projection, scales=SCALES)
        centre = draft.encode(patents, everyone)[:, len(mean) :].mean(axis=0, dtype=np.float32)
        return cls(words, mean, columns, projection, centre / SCALES[1], SCALES)

    @property
    def width(self) -> int:
        return len(self.mean) + int(self.projection.shape[1])

    @property
    def arrays(self) -> Mapping[str, np.ndarray]:
        return {
            name: getattr(self, name)
            for name in ("mean", "columns", "projection", "centre", "scales")
        }

    def encode(self, patents: PatentSet, rows: Ints, progress: Progress = silent) -> Floats:
        features = np.zeros((len(rows), self.width), np.float16)
        vectors = patents.vectors(progress)
        nearest = self.nearest_in(patents, progress)
        for part in chunks(len(rows), 2048, "Encoding the patents", progress):
            features[part] = self.of_vectors(
                vectors[rows[part]].astype(np.float32), nearest[rows[part]]
            )
        return features

    def nearest_in(self, patents: PatentSet, progress: Progress = silent) -> Ints:
        """Only a profile needs them."""
        return (
            patents.nearest(progress) if self.projection.size else np.zeros((len(patents), 0), int)
        )

    def of_vectors(self, vectors: Floats, nearest: Ints) -> Floats:
        parts = [self.scales[0] * (vectors - self.mean)]
        if self.projection.size:
            likely = _label_shares(self.words, vectors, nearest, self.scales)
            profile = _roots(self._masses(likely, nearest)) @ self.projection
            parts.append(self.scales[1] * (profile - self.centre))
        return np.concatenate(parts, axis=1)

    def slopes(self, vectors: Floats, nearest: Ints, outer: Floats) -> Floats:
        """By the vectors, the gradient of what has the gradient `outer` by their features."""
        slopes = self.scales[0] * outer[:, : len(self.mean)]
        if self.projection.size:
            likely = _label_shares(self.words, vectors, nearest, self.scales)
            by_mass = self._masses(likely, nearest)
            by_mass.data = 0.5 / np.sqrt(by_mass.data + _FLOOR)
            by_mass = by_mass.toarray() * (outer[:, len(self.mean) :] @ self.projection.T)
            by_label = np.stack(
                [self._above[n] @ row for n, row in zip(nearest, by_mass, strict=True)]
            )
            by_score = likely * (by_label - (likely * by_label).sum(axis=1, keepdims=True))
            pulls = np.einsum("pl,plw->pw", by_score, self.words.label_vectors(nearest))
            slopes = slopes + self.scales[1] / self.scales[2] * pulls
        return np.asarray(slopes)

    def _masses(self, likely: Floats, nearest: Ints) -> sparse.csr_array:
        """The probability at or beneath each kept place."""
        starts = np.arange(len(likely) + 1) * likely.shape[1]
        shape = len(likely), len(self.words.scheme)
        return sparse.csr_array((likely.ravel(), nearest.ravel(), starts), shape) @ self._above

    @cached_property
    def _above(self) -> sparse.csr_array:
        """Labels by kept places."""
        scheme, kept = self.words.scheme, np.flatnonzero(self.columns)
        return scheme.lineages(np.arange(len(scheme)))[:, kept[np.argsort(self.columns[kept])]]


def _label_shares(words: WordsView, vectors: Floats, nearest: Ints, scales: Floats) -> Floats:
    """The softmax over each patent's nearest labels."""
    scores = words.scores(vectors, nearest) / scales[2]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _roots(masses: sparse.csr_array) -> sparse.csr_array:
    masses.data = np.sqrt(masses.data + _FLOOR) - np.float32(_FLOOR**0.5)
    return masses
