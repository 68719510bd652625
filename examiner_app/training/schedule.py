"""Step through a training run that can be killed and resumed."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from examiner_app.domain.arrays import Ints
from examiner_app.domain.progress import Progress

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True, eq=False)
class Step:
    rows: Ints
    rng: np.random.Generator
    number: int
    total: int

    @property
    def decay(self) -> float:
        """The learning rate's factor, falling over the run."""
        return 1 - 0.97 * self.number / self.total

    def set_rates(self, optimiser: torch.optim.Optimizer, warm_up: int = 20) -> None:
        rise = min(1, (self.number + 1) / min(warm_up, self.total / 10))
        for group in optimiser.param_groups:
            group["lr"] = group.setdefault("initial_lr", group["lr"]) * self.decay * rise


def shuffled_batches(examples: int, batch: int, epochs: float, seed: int = 0) -> Ints:
    size = min(batch, examples)
    steps, rng = max(int(epochs * examples / size), 1), np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(examples) for _ in range(int(epochs) + 1)])
    return order[: steps * size].reshape(steps, size)


def run_steps(
    name: str,
    batches: Ints,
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
    for number in range(start, len(batches)):
        progress(name, number, len(batches))
        torch.manual_seed(number)
        yield Step(batches[number], np.random.default_rng(number), number, len(batches))
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or number + 1 == len(batches):
            pending = checkpoint.with_suffix(".part")
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state | {"done": number + 1}, pending)
            pending.replace(checkpoint)
            saved_at = time.monotonic()
    progress(name, len(batches), len(batches))
