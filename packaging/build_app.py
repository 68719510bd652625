"""Build dist/Examiner: a folder that runs without Python or a compiler."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from examiner_app import Classifier

ROOT = Path(__file__).resolve().parent.parent
BUILD, DIST = ROOT / "build" / "app", ROOT / "dist"
# These load their modules or data by name, which PyInstaller's analysis cannot see.
COLLECTED = {
    "--collect-submodules": [
        "examiner_app",
        "transformers.models.bert",
        "transformers.models.distilbert",
        "rapidocr.inference_engine.onnxruntime",
    ],
    "--collect-data": ["kernels", "lark", "py3langid", "rapidocr"],
    "--recursive-copy-metadata": ["examiner"],
    "--hidden-import": ["matplotlib.backends.backend_svg", "matplotlib.backends.backend_agg"],
    "--exclude-module": [
        "tkinter",
        "pytest",
        "hypothesis",
        "mypy",
        "distributed",
        "dask",
        "IPython",
    ],
}


def portable_hnswlib():
    """By default it is compiled for this very processor, and would crash on an older one."""
    target = BUILD / "portable"
    if not target.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-cache-dir"]
        subprocess.run(
            [*pip, "--target", target, "hnswlib>=0.8,<0.9"],
            env=os.environ | {"HNSWLIB_NO_NATIVE": "1"},
            check=True,
        )
    return target


def icon():
    """PyInstaller converts it for Windows and macOS."""
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources/icon.svg")).render(painter)
    image.save(str(path := BUILD / "examiner.png"))
    return path


def build(bundle):
    BUILD.mkdir(parents=True, exist_ok=True)
    data = {ROOT / "models": "models", ROOT / "resources": "resources"}
    if bundle:
        Classifier.open(bundle)  # refuses a damaged one
        data[bundle.resolve()] = "bundle"
    PyInstaller.__main__.run(
        [
            str(ROOT / "packaging/launcher.py"),
            *("--name", "examiner", "--noconfirm", "--log-level", "WARN", "--icon", str(icon())),
            *("--paths", str(portable_hnswlib()), "--paths", str(ROOT)),
            *(
                "--distpath",
                str(BUILD / "dist"),
                "--workpath",
                str(BUILD),
                "--specpath",
                str(BUILD),
            ),
            *{"darwin": ["--windowed"], "win32": ["--hide-console", "hide-early"]}.get(
                sys.platform, []
            ),
            *(f"--add-data={source}:{name}" for source, name in data.items()),
            *(f"{option}={name}" for option, names in COLLECTED.items() for name in names),
        ]
    )
    suffix = ".app" if sys.platform == "darwin" else ""
    shutil.rmtree(app := DIST / f"Examiner{suffix}", ignore_errors=True)
    DIST.mkdir(exist_ok=True)
    shutil.move(BUILD / "dist" / f"examiner{suffix}", app)
    if sys.platform == "linux":
        shutil.rmtree(app / "_internal/torch/test", ignore_errors=True)
        shutil.copy(icon(), app)
        shutil.copy(ROOT / "packaging/examiner.desktop", app)
    print(f"Built {app}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bundle", type=Path, help="embed this bundle, made by `examiner build --out`"
    )
    build(parser.parse_args().bundle)
