"""Step through a training run that can be killed and resumed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from examiner_app.domain.arrays import Ints
from examiner_app.domain.errors import Cancelled
from examiner_app.domain.progress import Progress

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Step:
    shard: int
    rows: Ints
    rng: np.random.Generator
    number: int
    total: int

    @property
    def decay(self) -> float:
        """The learning rate's factor, falling over the run."""
        return 1 - 0.97 * self.number / self.total

    def rise(self, warm_up: int) -> float:
        """Its factor at the start."""
        return min(1, (self.number + 1) / min(warm_up, self.total / 10))

    def set_rates(self, optimiser: torch.optim.Optimizer, warm_up: int = 20) -> None:
        factor = self.decay * self.rise(warm_up)
        for group in optimiser.param_groups:
            group["lr"] = group.setdefault("initial_lr", group["lr"]) * factor


class Batches:
    """Each pass takes the shards in a new order, and each shard's rows in a new order."""

    def __init__(self, sizes: Sequence[int], batch: int, epochs: float, seed: int = 0) -> None:
        self._sizes, self._seed, rng = sizes, seed, np.random.default_rng(seed)
        self._visits = np.concatenate([rng.permutation(len(sizes)) for _ in range(int(epochs) + 1)])
        self._steps = np.maximum(np.array(sizes) // batch, np.array(sizes) > 0)
        self._ends = np.cumsum(self._steps[self._visits])
        self._total = max(int(epochs * self._steps.sum()), 1)

    def __len__(self) -> int:
        return self._total

    def __getitem__(self, number: int) -> Step:
        if number >= self._total:
            raise IndexError(number)
        visit = int(self._ends.searchsorted(number, "right"))
        shard = int(self._visits[visit])
        order = np.random.default_rng([self._seed, visit]).permutation(self._sizes[shard])
        rows = order[self._ends[visit] - number - 1 :: self._steps[shard]]
        return Step(shard, rows, np.random.default_rng([self._seed, number, 1]), number, len(self))


def run_steps(
    name: str,
    batches: Batches,
    model: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    checkpoint: Path,
    progress: Progress,
) -> Iterator[Step]:
    """Each step's randomness follows from its number, so a resumed run ends as an unbroken one."""
    start, saved_at = 0, time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        start = state["done"]

    def save(done: int) -> None:
        pending = checkpoint.with_suffix(".part")
        state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save(state | {"done": done}, pending)
        pending.replace(checkpoint)

    for number in range(start, len(batches)):
        try:
            progress(name, number, len(batches))
        except Cancelled:
            save(number)
            raise
        torch.manual_seed(number)
        yield batches[number]
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or number + 1 == len(batches):
            save(number + 1)
            saved_at = time.monotonic()
    progress(name, len(batches), len(batches))
