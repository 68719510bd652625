"""The data, bundles and measuring tools that the benchmarks share.

EXAMINER_DATA names the folder with scheme/ and corpus/; BENCHMARK_WORK, one for what is built.
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line sets it

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("EXAMINER_DATA", ROOT.parent / "shared"))
WORK = Path(os.environ.get("BENCHMARK_WORK", ROOT / "build" / "benchmarks"))
SCHEME = DATA / "scheme" / "CPCTitleList202505.zip"
DEFINITIONS = DATA / "scheme" / "FullCPCDefinitionXML202505.zip"
SCHEME_XML = DATA / "scheme" / "CPCSchemeXML202105.zip"
TRAIN = sorted((DATA / "corpus").glob("train-*.jsonl.gz"))
DEV, TEST, FULL_TEXT = (
    DATA / "corpus" / f"{name}.jsonl.gz" for name in ("dev", "test", "full-text")
)
PAGE_CHARACTERS = 3000
EXAMINER = [sys.executable, "-m", "examiner_app"]

WORK.mkdir(parents=True, exist_ok=True)
os.environ["EXAMINER_HOME"] = str(WORK / "home")  # never the user's own bundle or decisions


def show(name, value, unit=""):
    print(
        f"{name:<62} {value:>10,.4g} {unit}"
        if value < 1000
        else f"{name:<62} {value:>10,.0f} {unit}",
        flush=True,
    )


def run(command, output=None, **options):
    """Run a command to its end. Return seconds, and its peak memory in GB."""
    started = time.perf_counter()
    with open(output or os.devnull, "wb") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, **options)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def timed(name, function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    show(name, time.perf_counter() - started, "s")
    return result


def median_ms(function, inputs):
    times = []
    for value in inputs:
        started = time.perf_counter()
        function(value)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def bundle(with_corpus):
    """Built on first use, which is timed; and again when the weights have changed."""
    path = WORK / ("full" if with_corpus else "scheme")
    manifest = path / "manifest.json"
    if (
        not manifest.exists()
        or manifest.stat().st_mtime < (ROOT / "models/manifest.json").stat().st_mtime
    ):
        corpus = ["--corpus", *TRAIN] if with_corpus else []
        command = [
            *EXAMINER,
            "build",
            "--scheme",
            SCHEME,
            "--definitions",
            DEFINITIONS,
            "--scheme-xml",
            SCHEME_XML,
            *corpus,
            "--out",
            path,
        ]
        seconds, memory = run(command, stderr=subprocess.DEVNULL)
        show(
            f"build with the scheme{' and the corpus' * with_corpus}",
            seconds,
            f"s, {memory:.1f} GB",
        )
    return path


def long_patent(pages):
    """One real patent, with others' descriptions added."""
    from examiner_app import read_patents

    patents = list(read_patents(FULL_TEXT))
    description = "\n\n".join(patent.description for patent in patents)
    return replace(patents[0], description=description[: pages * PAGE_CHARACTERS])
