"""Train on an eighth of the corpus, and fine-tune on all of it; then, for the time, on a tenth."""

import sys
from itertools import islice

from rig import DEV, EXAMINER, SCHEME, TEST, TRAIN, WORK, run, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.evaluation.metrics import RankedList, ranking_scores
from examiner_app.readers.json_lines import json_line

FOLDER = WORK / "growth"


def write(name, patents):
    (path := FOLDER / f"{name}.jsonl").write_bytes(b"".join(map(json_line, patents)))
    return path


def measure(name, bundle):
    """Without transformers, which a CPU cannot train in the time."""
    classifier, patents = Classifier.open(bundle), list(read_patents(TEST))
    for views, request in {"words": Request(fast=True), "all": Request(deep=False)}.items():
        lists = [
            RankedList([label.symbol for label in ranking.labels], set(patent.cpc))
            for patent, ranking in classifier.rank_many(patents, request)
        ]
        show(f"{name}: NDCG@10, {views}", ranking_scores(lists)["NDCG@10"])


def fine_tune(name, patents):
    bundle, options = FOLDER / name, ["--scheme", SCHEME, "--model", FOLDER / "eighth"]
    if not bundle.exists():
        run([*EXAMINER, "build", *options, "--corpus", write(name, patents), "--out", bundle])
    seconds, memory = run([*EXAMINER, "fine-tune", "--bundle", bundle])
    show(f"fine-tuning on {len(patents):,} patents", seconds, f"s, {memory:.1f} GB")
    return bundle


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    corpus = list(read_patents(*TRAIN))
    if not (FOLDER / "eighth").exists():
        inputs = ["--scheme", SCHEME, "--corpus", write("first", corpus[::8])]
        inputs += ["--dev", write("dev", islice(read_patents(DEV), 0, None, 5))]
        quick = ["--words-runs", 1, "--transformer-patents", 0, "--ranker-patents", 2000]
        run([*EXAMINER, "train", *inputs, *quick, "--out", FOLDER / "eighth"])
    if "tenth" not in sys.argv:
        measure("the eighth, then all", fine_tune("all", corpus))
    if "all" not in sys.argv:
        fine_tune("tenth", corpus[::10])
