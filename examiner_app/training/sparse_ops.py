"""Sparse products and updates in torch, for tables too large for a dense optimiser."""

import numpy as np
import torch
from scipy import sparse

from examiner_app.domain.arrays import Floats, Ints


def multiply(table: sparse.csr_array, vectors: torch.Tensor) -> torch.Tensor:
    """table @ vectors, on all cores, with a gradient for the vectors."""
    product: torch.Tensor = _Product.apply(table, vectors)
    return product


def thin(table: sparse.csr_array, share: float, rng: np.random.Generator) -> sparse.csr_array:
    """Drop a share of the entries at random."""
    thinned = table.copy()
    thinned.data *= rng.random(table.nnz) >= share
    thinned.eliminate_zeros()
    return thinned


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, table, vectors):  # type: ignore[no-untyped-def]
        ctx.table = table
        indices, starts, weights = (
            torch.from_numpy(part).to(vectors.device)
            for part in (
                table.indices.astype(np.int64),
                table.indptr[:-1].astype(np.int64),
                table.data,
            )
        )
        return torch.nn.functional.embedding_bag(
            indices, vectors.detach(), starts, mode="sum", per_sample_weights=weights
        )

    @staticmethod
    def backward(ctx, gradient):  # type: ignore[no-untyped-def]
        return None, multiply(ctx.table.T.tocsr(), gradient.contiguous())


class RowTable(torch.nn.Module):
    """Vectors trained by Adagrad with one accumulator a row."""

    vectors: torch.Tensor
    squares: torch.Tensor

    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors)
        self.register_buffer("squares", torch.zeros(len(vectors)))

    def step(self, rows: Ints, gradient: torch.Tensor, rates: Floats) -> None:
        at = torch.from_numpy(rows).to(gradient.device)
        self.squares[at] += torch.linalg.vector_norm(gradient, dim=1) ** 2 / gradient.shape[1]
        gradient *= (-torch.from_numpy(rates).to(at.device) / (self.squares[at].sqrt() + 1e-8))[
            :, None
        ]
        self.vectors.index_add_(0, at, gradient)
