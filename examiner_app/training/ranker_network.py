"""The ranker's first stage in torch, to be trained. `RankerNetwork` computes the same without torch."""

import torch
from torch.nn import Linear

from examiner_app.ltr.network import ONE_WAY, RELATIONS

HIDDEN = 192
MESSAGE = 16


class TrainableNetwork(torch.nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        half, heard = HIDDEN // 2, (len(RELATIONS) + ONE_WAY) * (MESSAGE + 2)
        self.glance, self.first = Linear(inputs, 1), Linear(inputs, HIDDEN)
        self.second, self.field = Linear(HIDDEN, half), Linear(HIDDEN, half)
        self.verdict, self.message = Linear(half, 1), Linear(half, MESSAGE)
        self.heard, self.own = Linear(heard, HIDDEN), Linear(half, HIDDEN)
        self.revision = Linear(HIDDEN, 1)
        torch.nn.init.constant_(self.verdict.bias, -3)

    def forward(
        self, inputs: torch.Tensor, relations: torch.Tensor, real: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The merits before and after hearing the relatives."""
        glance, first = self.glance(inputs), self.first(inputs).relu()
        field = glance.masked_fill(~real[..., None], -1e4).softmax(dim=1).transpose(1, 2) @ first
        second = (self.second(first) + self.field(field)).relu()
        logits = glance + self.verdict(second)
        heard = _hear(relations, logits.detach().sigmoid(), self.message(second))
        revised = logits + self.revision((self.heard(heard) + self.own(second)).relu())
        return logits[..., 0], revised[..., 0]


def _hear(relations: torch.Tensor, beliefs: torch.Tensor, messages: torch.Tensor) -> torch.Tensor:
    relations = torch.cat([relations, relations[:, :ONE_WAY].transpose(2, 3)], dim=1)
    sent = torch.cat([beliefs, beliefs * messages], dim=2)
    sums = (relations.flatten(1, 2) @ sent).unflatten(1, relations.shape[1:3]).transpose(1, 2)
    mass = sums[..., :1]
    heard = [(mass + 0.02).log() / 2 + 1, mass.clamp(max=3), sums[..., 1:] / (mass + 0.1)]
    return torch.cat(heard, dim=3).flatten(2)
