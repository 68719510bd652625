"""Where torch computes."""

import os

from examiner_app.domain.errors import InputError


def best_device() -> str:
    """CUDA, else MPS, else the CPU; `EXAMINER_DEVICE` overrides."""
    import torch

    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    chosen = os.environ.get("EXAMINER_DEVICE") or next(name for name in present if present[name])
    if not present.get(chosen.partition(":")[0]):
        raise InputError(f"EXAMINER_DEVICE is {chosen}, but this machine has no such device.")
    return chosen


def has_half_precision(device: str) -> bool:
    """Whether bfloat16 is native there, and so several times faster than float32."""
    import torch

    if device.startswith("cuda"):
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA has an exception class for this; MPS and cuBLAS only have messages."""
    message = str(error).lower()
    return "out of memory" in message or "alloc_failed" in message
