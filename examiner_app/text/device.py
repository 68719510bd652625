"""Where torch computes, in what precision, and what happens when a GPU fails."""

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from numpy.typing import NDArray

from examiner_app.domain.errors import InputError

# torch raises the second where it was built without the device.
_GPU_FAILURES = RuntimeError, AssertionError


def available_devices() -> list[str]:
    """The best first."""
    gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [*filter(gpus.get, gpus), "cpu"]


class Device:
    """By default CUDA, else MPS, else the CPU; `EXAMINER_DEVICE` overrides."""

    def __init__(self, name: str | None = None) -> None:
        devices = available_devices()
        self.name = name or os.environ.get("EXAMINER_DEVICE") or devices[0]
        if self.kind not in devices:
            raise InputError(
                f"EXAMINER_DEVICE is {self.name}, but this machine has no such device."
            )
        self.notes: tuple[str, ...] = ()
        self._lock = threading.Lock()
        # A GPU that this torch was not built for counts as available, and fails when it is used.
        self.run(lambda: torch.ones(2, device=self.name).sum().item())

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]

    def run[Result](self, work: Callable[[], Result]) -> Result:
        """One piece of work at a time. If the GPU fails, this and all later work goes to the CPU,
        so `work` must put its tensors on the device itself."""
        with self._lock:
            try:
                return work()
            except _GPU_FAILURES as error:
                if self.kind == "cpu":
                    raise
                # MPS and cuBLAS have no exception class for this.
                full = any(sign in str(error).lower() for sign in ("out of memory", "alloc_failed"))
                why = "ran out of memory" if full else "does not work with this build of PyTorch"
            self.name, self.notes = "cpu", (f"The GPU {why}, so the CPU is doing the work.",)
            return work()

    def tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.name)

    @property
    def precision(self) -> torch.dtype:
        """Half where the hardware has it, and it is several times faster."""
        if self.kind == "cuda":
            major, _ = torch.cuda.get_device_capability(self.name)
            return torch.bfloat16 if major >= 8 else torch.float16 if major == 7 else torch.float32
        if self.kind == "cpu" and torch.cpu._is_avx512_bf16_supported():
            return torch.bfloat16
        return torch.float16 if self.kind == "mps" else torch.float32

    def autocast(self) -> AbstractContextManager[object]:
        half = self.precision != torch.float32
        return torch.autocast(self.kind, self.precision) if half else nullcontext()

    def gradient_scaler(self) -> torch.amp.GradScaler:
        """Without it small gradients vanish in float16. In other precisions it does nothing."""
        return torch.amp.GradScaler(self.kind, enabled=self.precision == torch.float16)

    def describe(self) -> str:
        model = f" ({torch.cuda.get_device_name(self.name)})" if self.kind == "cuda" else ""
        return " ".join([f"{self.name}{model}, {str(self.precision)[6:]}.", *self.notes])
