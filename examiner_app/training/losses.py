"""The contrastive loss against sampled labels, shared by the views that score by cosine."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.text.words_encoder import COSINE_SCALE, label_prior


@dataclass(frozen=True, eq=False)
class BatchLabels:
    """One batch's labels, and what to add to each one's score."""

    nodes: Ints
    offsets: Floats
    rows: Ints
    columns: Ints
    """With `rows`: where the right answers are."""
    right_offsets: Floats
    gains: Floats

    @classmethod
    def among(
        cls, nodes: Ints, offsets: Floats, labels: sparse.csr_array, counts: Floats
    ) -> BatchLabels:
        """The nodes must ascend, and include the batch's labels."""
        rows = np.repeat(np.arange(labels.shape[0]), np.diff(labels.indptr))
        # A patent must not see itself in its label's count, or rare labels look too likely.
        own_prior = label_prior(np.maximum(counts[labels.indices] - 1, 0))
        columns = np.searchsorted(nodes, labels.indices)
        return cls(nodes, offsets, rows, columns, own_prior, labels.data)


class LabelSampler:
    """Negatives are the batch's own labels and random ones, each corrected for its chance."""

    def __init__(
        self, shares: Floats, counts: Floats, assignable: Flags, batch: int, extra: int
    ) -> None:
        """`shares` are of the texts that have each label; `counts` give its prior."""
        self._groups, self._extra, self._counts = np.flatnonzero(assignable), extra, counts
        chance = 1 - (1 - shares) ** batch * (1 - 1 / len(self._groups)) ** extra
        self._offsets = (label_prior(counts) - np.log(chance)).astype(np.float32)

    def draw(self, labels: sparse.csr_array, rng: np.random.Generator) -> BatchLabels:
        nodes = np.union1d(labels.indices, rng.choice(self._groups, self._extra))
        return BatchLabels.among(nodes, self._offsets[nodes], labels, self._counts)


def contrastive_loss(
    texts: torch.Tensor, labels: torch.Tensor, batch_labels: BatchLabels, weights: Floats
) -> torch.Tensor:
    """Each right label against the wrong ones only, so that right labels do not compete.

    Both sides are unit vectors. A patent counts by the root of its number of labels.
    """

    def tensor(array: Floats | Ints) -> torch.Tensor:
        return torch.from_numpy(array).to(texts.device)

    rows = tensor(batch_labels.rows)
    columns = tensor(batch_labels.columns)
    scaled = texts * COSINE_SCALE
    right = (scaled[rows] * labels[columns]).sum(dim=1) + tensor(batch_labels.right_offsets)
    wrong = _WrongMass.apply(scaled, labels, tensor(batch_labels.offsets), rows, columns)
    sizes = np.maximum(np.bincount(batch_labels.rows, minlength=len(weights)), 1)
    shares = ((weights / np.sqrt(6 * sizes))[batch_labels.rows] * batch_labels.gains).astype(
        np.float32
    )
    return (torch.nn.functional.softplus(wrong[rows] - right) * tensor(shares)).sum()


def listwise_loss(scores: torch.Tensor, gains: torch.Tensor) -> torch.Tensor:
    """The same for given scores: a row of candidates a patent, the right ones with a gain."""
    right = gains > 0
    wrong = scores.masked_fill(right, -1e4).logsumexp(dim=1, keepdim=True)
    losses = torch.nn.functional.softplus(wrong - scores) * right * gains
    return (losses.sum(dim=1) / (6 * right.sum(dim=1).clamp(min=1)).sqrt()).sum()


class _WrongMass(torch.autograd.Function):
    """Log-sum-exp over the wrong labels, in place: autograd would copy the table four times."""

    @staticmethod
    def forward(ctx, texts, labels, offsets, rows, columns):  # type: ignore[no-untyped-def]
        scores = torch.addmm(offsets, texts, labels.T)
        scores[rows, columns] = -60.0
        peaks = scores.amax(dim=1, keepdim=True)
        masses = scores.sub_(peaks).exp_().sum(dim=1)
        ctx.save_for_backward(texts, labels, scores, masses)
        return masses.log() + peaks[:, 0]

    @staticmethod
    def backward(ctx, gradient):  # type: ignore[no-untyped-def]
        texts, labels, scores, masses = ctx.saved_tensors
        scale = (gradient / masses)[:, None]
        for_labels = scores.T @ (texts * scale) if ctx.needs_input_grad[1] else None
        return (scores @ labels) * scale, for_labels, None, None, None
