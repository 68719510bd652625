"""Speed through the Python API and the command line, beside PARL's published configuration."""

import subprocess
import time
from dataclasses import replace

from rig import EXAMINER, TEST, WORK, bundle, long_patent, median_ms, run, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.domain.ranking import CROSS_ENCODER


def different(patent):
    """The last few readings are cached."""
    return [replace(patent, title=f"Wheel {number}") for number in range(5)]


def parl(classifier, patents):
    """DistilBERT reads the patent once, then once with each of 30 labels. Indexes count as free."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, scheme = "distilbert/distilbert-base-uncased", classifier.scheme
    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def read(patent):
        labels = classifier.rank(patent, top=30, fast=True).labels
        titles = [" ".join(scheme.title_path(scheme.nodes[label.symbol], 3)) for label in labels]
        for texts in ([[patent.summary]], [[patent.summary] * len(titles), titles]):
            network(
                **tokenizer(
                    *texts, padding=True, truncation=True, max_length=512, return_tensors="pt"
                )
            )

    return median_ms(read, patents)


def api(classifier, patents):
    classifier.explain(patents[-1], classifier.rank(patents[-1]).labels[0].symbol)
    show(
        "one abstract, --fast",
        median_ms(lambda p: classifier.rank(p, fast=True), patents[:200]),
        "ms",
    )
    show(
        "one abstract, without the transformers",
        median_ms(lambda p: classifier.rank(p, deep=False), patents[:200]),
        "ms",
    )
    show("one abstract, all views", ours := median_ms(classifier.rank, patents[:200]), "ms")
    for pages in (100, 1000):
        show(
            f"{pages} pages, all views",
            median_ms(classifier.rank, different(long_patent(pages))),
            "ms",
        )
    for name, some in {
        "an abstract": patents[:20],
        "100 pages": different(long_patent(100)),
    }.items():
        show(
            f"explain {name}, words view",
            median_ms(lambda p: classifier.explain(p, "G06F3/01"), some),
            "ms",
        )
        show(
            f"explain {name}, cross-encoder",
            median_ms(lambda p: classifier.explain(p, "G06F3/01", CROSS_ENCODER), some),
            "ms",
        )
    started = time.perf_counter()
    list(classifier.rank_many(patents[:500], Request()))
    show(
        f"batch, all views, on {classifier.pipeline.transformer().device.name}",
        500 / (time.perf_counter() - started),
        "a second",
    )
    show("PARL's configuration, one abstract", theirs := parl(classifier, patents[:9]), "ms")
    show("ratio", theirs / ours)


def command_line(patents):
    (draft := WORK / "draft.txt").write_text(patents[0].text, "utf-8")
    show("examiner --help", run([*EXAMINER, "--help"])[0], "s")
    for options in (["--fast"], []):
        seconds, memory = run(
            [*EXAMINER, "classify", draft, "--bundle", bundle(True), *options],
            stderr=subprocess.DEVNULL,
        )
        show(" ".join(["examiner classify, one patent", *options]), seconds, f"s, {memory:.2f} GB")


if __name__ == "__main__":
    test = list(read_patents(TEST))
    command_line(test)
    api(Classifier.open(bundle(True)), test)
