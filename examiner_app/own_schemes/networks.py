"""From a patent's features to a logit for each class."""

import torch
from torch import nn

from examiner_app.domain.arrays import Floats

_DROPOUT = 0.5
_INPUT_SCALE = 6.0
"""Features have about unit length, and a hidden layer wants each of about unit size."""


class Linear(nn.Module):
    def __init__(self, width: int, lineage: Floats) -> None:
        super().__init__()
        self.out = nn.Linear(width, len(lineage))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.sub(self.out(features * _INPUT_SCALE), 3)


class Flat(nn.Module):
    """SBNN: one hidden layer for all classes."""

    def __init__(self, width: int, lineage: Floats) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(width, 256), nn.ReLU(), nn.Dropout(_DROPOUT), nn.Linear(256, len(lineage))
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.sub(self.layers(features * _INPUT_SCALE), 3)


class Hierarchical(nn.Module):
    """SBHNN: a hidden layer for each class, added to its parent's."""

    def __init__(self, width: int, lineage: Floats, hidden: int = 64) -> None:
        super().__init__()
        self._lineage = torch.from_numpy(lineage)
        self.own = nn.Sequential(
            nn.Linear(width, len(lineage) * hidden), nn.ReLU(), nn.Dropout(_DROPOUT)
        )
        self.out = nn.Parameter(torch.randn(len(lineage), hidden) / hidden)
        self.bias = nn.Parameter(torch.full((len(lineage),), -3.0))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        own = self.own(features * _INPUT_SCALE).view(len(features), *self.out.shape)
        return torch.add(((self._lineage @ own) * self.out).sum(dim=2), self.bias)


NETWORKS = {"linear": Linear, "sbnn": Flat, "sbhnn": Hierarchical}
