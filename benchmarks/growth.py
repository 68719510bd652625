"""Fine-tune on the corpus a model that was trained on an eighth of it, and compare it with one
that was trained on all. For the time, also fine-tune on a tenth."""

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


def trained_on(name, patents, ranker_patents):
    if not (model := FOLDER / f"{name}-model").exists():
        inputs = ["--scheme", SCHEME, "--corpus", write(name, patents)]
        inputs += ["--dev", write("dev", islice(read_patents(DEV), 0, None, 5))]
        quick = ["--words-runs", 1, "--transformer-patents", 0, "--ranker-patents", ranker_patents]
        run([*EXAMINER, "train", *inputs, *quick, "--out", model])
    return model


def bundle_of(name, model, patents):
    if not (bundle := FOLDER / name).exists():
        options = ["--scheme", SCHEME, "--model", model, "--corpus", write(name, patents)]
        run([*EXAMINER, "build", *options, "--out", bundle])
    return bundle


def fine_tune(name, model, patents):
    bundle = bundle_of(name, model, patents)
    seconds, memory = run([*EXAMINER, "fine-tune", "--bundle", bundle])
    show(f"fine-tuning on {len(patents):,} patents", seconds, f"s, {memory:.1f} GB")
    return bundle


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    corpus = list(read_patents(*TRAIN))
    eighth = trained_on("eighth", corpus[::8], 2000)
    measure("the eighth, then all", fine_tune("grown", eighth, corpus))
    fine_tune("tenth", eighth, corpus[1::10])
    measure("all at once", bundle_of("whole", trained_on("whole", corpus, 4000), corpus))
