"""Build and rank with ten times the corpus. It is recombined, so only its timings mean anything."""

import random
import shutil
import subprocess
from dataclasses import replace
from itertools import islice

from rig import DEFINITIONS, EXAMINER, SCHEME, TEST, TRAIN, WORK, median_ms, run, show

from examiner_app import Classifier, read_patents
from examiner_app.readers.json_lines import json_line


def recombine(path, times, first_number):
    """Each patent's first half, with the second half of another from near it in the scheme."""
    patents, rng = (
        sorted(read_patents(*TRAIN), key=lambda patent: min(patent.cpc)),
        random.Random(0),
    )
    with path.open("wb") as file:
        for number in range(int(times * len(patents))):
            one = patents[at := rng.randrange(len(patents))]
            other = patents[(at + rng.randrange(1, 200)) % len(patents)]
            abstract = (
                one.abstract[: len(one.abstract) // 2] + other.abstract[len(other.abstract) // 2 :]
            )
            file.write(json_line(replace(one, id=f"XX{first_number + number}", abstract=abstract)))
    return path


def build(*options):
    return run([*EXAMINER, "build", *options], stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    folder, figures = WORK / "scale", []
    folder.mkdir(exist_ok=True)
    for name, corpus in {"1": TRAIN, "10": [recombine(folder / "corpus.jsonl", 10, 10**6)]}.items():
        seconds, memory = build(
            "--scheme",
            SCHEME,
            "--definitions",
            DEFINITIONS,
            "--corpus",
            *corpus,
            "--out",
            folder / name,
        )
        disk = sum(file.stat().st_size for file in (folder / name).rglob("*")) / 1e9
        show(
            f"{name} times: build", seconds, f"s, {memory:.1f} GB of memory, {disk:.1f} GB on disk"
        )
        classifier, patents = Classifier.open(folder / name), list(islice(read_patents(TEST), 300))
        figures.append(
            (
                seconds,
                median_ms(classifier.rank, patents),
                median_ms(lambda p, c=classifier: c.rank(p, deep=False), patents),
            )
        )
        del classifier
    for name, small, large in zip(
        ("build", "ranking", "ranking without the transformers"), *figures, strict=True
    ):
        show(f"ratio: {name}", large / small, f"({small:.0f} to {large:.0f})")
    week = recombine(folder / "week.jsonl", 0.05, 10**7)
    show(
        "adding 7,460 patents to the large bundle",
        build("--add", "--corpus", week, "--out", folder / "10")[0],
        "s",
    )
    shutil.rmtree(folder)
