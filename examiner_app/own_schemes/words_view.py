"""What the words view says of patents and of CPC places, without an imported scheme."""

from functools import cached_property

import numpy as np

from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import Scheme
from examiner_app.storage.locations import shipped
from examiner_app.text.words_encoder import COSINE_SCALE, label_prior

NEAREST = 50
CELL = 32
PROBED = 150
"""Of about 2,000 cells. They hold 99% of the probability that an exact search finds."""
_NEVER = -99.0


class WordsView:
    """A label's score is its product with a patent's unit vector, plus its prior."""

    def __init__(self, model: Model) -> None:
        self.model, self.encoder, labels = model, model.words, model.labels
        size = len(labels.parents)
        self.scheme = Scheme(labels.release, labels.symbols[:size], labels.parents, (), ())
        """The places that have a vector."""
        priors = label_prior(labels.usage["given"][:size])
        self.priors = np.where(self.scheme.assignable, priors, np.float32(_NEVER))

    @classmethod
    def shipped(cls) -> WordsView:
        return cls(Model.open(shipped("models")))

    def label_vectors(self, nodes: Ints | slice) -> Floats:
        return COSINE_SCALE * unit(self.model.labels.vectors[nodes])

    def scores(self, vectors: Floats, nodes: Ints) -> Floats:
        """Of each patent's own row of labels."""
        labels = self._cells[0].reshape(-1, vectors.shape[1])
        parts = chunks(len(vectors), 64)
        products = [(labels[nodes[part]] @ vectors[part, :, None])[..., 0] for part in parts]
        return (
            np.concatenate([np.zeros((0, nodes.shape[1]), np.float32), *products])
            + self.priors[nodes]
        )

    def nearest(self, vectors: Floats) -> Ints:
        """Each patent's likeliest groups, in no order, by an inverted file. Neighbours in the
        tree are alike, so its cells are runs of labels and need no clustering."""
        labels, priors, centres = self._cells
        probed, count = min(PROBED, len(labels)), min(NEAREST, int(self.scheme.assignable.sum()))
        coarse = vectors @ centres.T + priors.max(axis=1)
        cells = np.argpartition(-coarse, probed - 1, axis=1)[:, :probed]
        scores, order = np.empty((cells.size, CELL), np.float32), np.argsort(cells, axis=None)
        used, starts = np.unique(cells.ravel()[order], return_index=True)
        for cell, slots in zip(used.tolist(), np.split(order, starts[1:]), strict=False):
            scores[slots] = vectors[slots // probed] @ labels[cell].T + priors[cell]
        best = np.argpartition(-scores.reshape(len(vectors), probed * CELL), count - 1, axis=1)
        chosen, within = np.divmod(best[:, :count], CELL)
        return (np.take_along_axis(cells, chosen, 1) * CELL + within).astype(np.int32)

    @cached_property
    def _cells(self) -> tuple[Floats, Floats, Floats]:
        """Their labels, those labels' priors, and their centres."""
        size, width = len(self.scheme), self.model.labels.vectors.width
        labels = np.zeros((-(-size // CELL) * CELL, width), np.float32)
        for part in chunks(size, 2048):
            labels[part] = self.label_vectors(part)
        priors = np.pad(self.priors, (0, len(labels) - size), constant_values=_NEVER)
        cells = labels.reshape(-1, CELL, width)
        return cells, priors.reshape(-1, CELL), COSINE_SCALE * unit(cells.sum(axis=1))
