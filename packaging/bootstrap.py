"""Install Examiner into .venv if need be, then run it. `run` starts this with the right Python."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
LINTERS = [
    ["-m", "ruff", "check"],
    ["-m", "ruff", "format", "--check"],
    ["-m", "mypy"],
    ["-c", "from importlinter.cli import lint_imports; raise SystemExit(lint_imports())"],
]
# Debian names a library's package after its file, but for these.
DEBIAN_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}

TORCH_INDEX = "https://download.pytorch.org/whl"
# Each CUDA build, the newest first, with the oldest driver (by its CUDA version) and the oldest
# GPU (by its compute capability) that it runs on.
CUDA_BUILDS = [("cu132", 13, 7.5), ("cu130", 13, 7.5), ("cu126", 12, 5.0)]
OWN_SOURCES = re.compile(
    r"\.(?:(?:extra-)?index-url|find-links)='[^']|\.no-index='(?!0|no|false|off|')", re.IGNORECASE
)


@dataclass(frozen=True)
class TorchSource:
    description: str
    index: str | None = None
    """None leaves the choice to pip."""


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else "window"
    install("dev" if command in ("test", "lint") else "")
    if command == "lint":
        return max(subprocess.call([PYTHON, *linter], cwd=ROOT) for linter in LINTERS)
    if command == "test":
        check_libraries("offscreen")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if command == "window" or command.startswith("--bundle") or Path(command).exists():
        check_libraries(os.environ.get("QT_QPA_PLATFORM", "xcb"))
    # -P: a file such as numpy.py among the user's patents must not be imported.
    line = [str(PYTHON), "-P", "-m", "examiner_app", *arguments]
    return subprocess.call(line) if WINDOWS else os.execv(PYTHON, line)


def install(extra: str) -> None:
    """Once, and again whenever pyproject.toml changes or the folder moves."""
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    wanted = hashlib.sha256(project.encode() + bytes(ROOT)).hexdigest()
    stamps, usable = [VENV / f"installed-{name}" for name in {"", extra}], venv_is_usable()
    if usable and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    if not (WINDOWS or any(map(shutil.which, ("c++", "g++", "clang++")))):
        sys.exit("hnswlib needs a C++ compiler. On Debian or Ubuntu: sudo apt install g++")
    say("Installing into .venv. This takes a few minutes, once.")
    if not usable:
        create_venv()
    requirements = tomllib.loads(project)["project"]["dependencies"]
    install_torch(next(line for line in requirements if line.startswith("torch")))
    say("Fetching the other libraries: about 0.4 GB.")
    if not pip_install("--editable", f".[{extra}]" if extra else "."):
        sys.exit("The installation failed; pip's message is above. Run this again to retry.")
    for stamp in stamps:
        stamp.write_text(wanted)


def venv_is_usable() -> bool:
    """Made by this version of Python, which is still there, and made to its end."""
    packages = "Lib" if WINDOWS else f"lib/python{sys.version_info[0]}.{sys.version_info[1]}"
    settings = (VENV / "pyvenv.cfg").read_text("utf-8") if (VENV / "pyvenv.cfg").exists() else ""
    made_by = re.search(r"^version\w* = (\d+)\.(\d+)", settings, re.MULTILINE)
    return bool(
        made_by
        and tuple(map(int, made_by.groups())) == sys.version_info[:2]
        and (VENV / packages / "site-packages" / "pip").is_dir()
        and output_of(PYTHON, "--version")
    )


def create_venv() -> None:
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=not WINDOWS)
    except subprocess.CalledProcessError, SystemExit:
        sys.exit("Python's venv module is incomplete. On Ubuntu: sudo apt install python3.14-venv")
    except OSError as error:
        sys.exit(f"Cannot replace {VENV}: {error.strerror}. Close what uses it, and run again.")


def install_torch(requirement: str) -> None:
    settings = output_of(PYTHON, "-m", "pip", "config", "list")
    for source in torch_sources(settings, sys.platform, nvidia_gpu()):
        say(f"Fetching {source.description}.")
        options = ["--index-url", source.index, "--retries", "1"] if source.index else []
        if pip_install(requirement, *options):
            return
    sys.exit("PyTorch could not be installed; pip's message is above. Run this again to retry.")


def torch_sources(
    pip_settings: str, platform: str, gpu: tuple[int, float] | None
) -> list[TorchSource]:
    """Where to look, in order. A version does not choose torch's build; only an index does."""
    size = "up to 3 GB" if platform == "linux" else "about 0.2 GB"
    if OWN_SOURCES.search(pip_settings):
        return [TorchSource(f"PyTorch from the index or folder that pip was given: {size}")]
    usual = TorchSource(f"PyTorch from PyPI: {size}")
    if platform == "darwin":  # the only build, and it drives Apple's GPUs
        return [usual]
    for_gpu = [
        TorchSource(f"PyTorch for your GPU ({build}): about 3 GB", f"{TORCH_INDEX}/{build}")
        for build, driver, capability in CUDA_BUILDS
        if gpu and gpu[0] >= driver and gpu[1] >= capability
    ]
    for_cpu = TorchSource("PyTorch for the CPU alone: about 0.2 GB", f"{TORCH_INDEX}/cpu")
    if for_gpu:  # PyPI's build has CUDA on Linux only
        return [*for_gpu, usual if platform == "linux" else for_cpu]
    return [for_cpu, usual]


def nvidia_gpu() -> tuple[int, float] | None:
    """The driver's major CUDA version, and the first GPU's compute capability."""
    driver = re.search(r"CUDA[A-Z ]* Version *: *(\d+)", output_of("nvidia-smi"))
    listed = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    capability = re.match(r"\d+\.\d+", listed)
    return (int(driver[1]), float(capability[0])) if driver and capability else None


def pip_install(*arguments: str) -> bool:
    """Of pip's output, only each download and its size are shown."""
    line = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    with subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, text=True) as pip:
        for said in pip.stdout or ():
            if "Downloading" in said and ".metadata" not in said:
                say(said.rstrip())
    return pip.returncode == 0


def output_of(*command: str | Path) -> str:
    """Empty if it fails, or is not there."""
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, errors="replace")
    except OSError, subprocess.CalledProcessError:
        return ""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def check_libraries(platform: str) -> None:
    """Qt aborts, with no useful message, where a library of its platform plugin is missing."""
    if sys.platform != "linux":
        return
    if platform == "xcb" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        sys.exit("There is no display for the window. `python run --help` lists the commands.")
    for plugin in VENV.glob(f"lib/*/site-packages/PySide6/Qt/plugins/platforms/libq{platform}.so"):
        if missing := sorted(set(re.findall(r"(\S+) => not found", output_of("ldd", plugin)))):
            sys.exit(
                f"The window needs these system libraries: {', '.join(missing)}\n"
                f"On Debian or Ubuntu: sudo apt install {' '.join(map(debian_package, missing))}"
            )


def debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return DEBIAN_PACKAGES.get(library, f"{name}{'-' * name[-1].isdigit()}{version}")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
