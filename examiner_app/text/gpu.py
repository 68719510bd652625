"""Tell that a machine has no GPU, without the seconds that importing torch would take."""

import os
import platform
import shutil

_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL


def may_use_gpu() -> bool:
    if chosen := os.environ.get("EXAMINER_DEVICE"):
        return chosen != "cpu"
    apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return apple or any(map(os.path.exists, _DRIVER_FILES)) or bool(shutil.which("nvidia-smi"))
