import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture
def bootstrap(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("bootstrap", ROOT / "packaging/bootstrap.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    monkeypatch.setattr(module, "PYTHON", tmp_path / module.PYTHON.relative_to(ROOT))
    monkeypatch.setattr(module, "VENV", tmp_path / ".venv")
    return module


@pytest.mark.parametrize(
    ("platform", "gpu", "builds"),
    [
        ("linux", None, ["cpu", None]),
        ("win32", None, ["cpu", None]),
        ("darwin", None, [None]),
        ("win32", (13, 8.9), ["cu132", "cu130", "cu126", "cpu"]),
        ("linux", (12, 8.6), ["cu126", None]),
        ("win32", (13, 6.1), ["cu126", "cpu"]),
        ("linux", (11, 3.7), ["cpu", None]),
    ],
)
def test_torchs_build_fits_the_machine(bootstrap, platform, gpu, builds):
    sources = bootstrap.torch_sources("global.cert='x'\n:env:.no-index='0'", platform, gpu)
    assert [source.index for source in sources] == [
        build and f"https://download.pytorch.org/whl/{build}" for build in builds
    ]
    assert all(" GB" in source.description for source in sources)


@pytest.mark.parametrize("name", ["INDEX_URL", "EXTRA_INDEX_URL", "FIND_LINKS", "NO_INDEX"])
def test_where_pip_was_given_a_source_no_other_is_asked(bootstrap, monkeypatch, name):
    asked = []
    for variable in [variable for variable in os.environ if variable.startswith("PIP_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setattr(bootstrap, "PYTHON", sys.executable)
    monkeypatch.setattr(bootstrap, "pip_install", lambda *line: asked.append(line) or True)
    monkeypatch.setattr(sys, "platform", "linux")
    bootstrap.install_torch("torch")
    monkeypatch.setenv(f"PIP_{name}", "1")
    bootstrap.install_torch("torch")
    assert ["--index-url" in line for line in asked] == [True, False]


def test_the_gpu_is_read_from_its_driver(bootstrap, monkeypatch):
    banner = "| NVIDIA-SMI 580.65    Driver Version: 580.65    CUDA Version: 13.0 |"
    monkeypatch.setattr(bootstrap, "output_of", lambda *line: "8.9\n" if line[1:] else banner)
    assert bootstrap.nvidia_gpu() == (13, 8.9)


def test_an_environment_of_another_python_is_replaced(bootstrap, monkeypatch):
    installed = []
    monkeypatch.setattr(bootstrap, "pip_install", lambda *line: installed.append(line) or True)
    (old := bootstrap.VENV / "lib/python3.11/site-packages/pip").mkdir(parents=True)
    (bootstrap.VENV / "pyvenv.cfg").write_text("version = 3.11.7\n")
    (bootstrap.VENV / "installed-").touch()
    for _ in range(2):
        bootstrap.install("")
    assert not old.exists()
    assert bootstrap.output_of(bootstrap.PYTHON, "--version").startswith("Python 3.14")
    assert [line[0][:5] for line in installed] == ["torch", "--edi"]


@posix
def test_run_hands_over_to_the_python_that_is_named_or_says_what_to_install(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / ".python-version").write_text("3.99\n")

    def run():
        line, paths = [sys.executable, tmp_path / "run", "a b"], {"PATH": str(tmp_path)}
        return subprocess.run(line, env=paths, capture_output=True, text=True)

    missing = run()
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)
    assert "needs Python 3.99" in missing.stderr
    (python := tmp_path / "python3.99").write_text(
        '#!/bin/sh\n[ "$1" = -c ] && echo 3.99 || echo "$1|$2"'
    )
    python.chmod(0o755)
    assert run().stdout == f"{tmp_path}/packaging/bootstrap.py|a b\n"
