"""Accuracy on the test patents at each of a user's three steps, and on whole documents."""

import gzip
import json
from dataclasses import replace

import numpy as np
from rig import FULL_TEXT, TEST, bundle, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.domain.scheme import Level
from examiner_app.domain.symbol import parse_symbols
from examiner_app.evaluation.measure import lift_symbol, ranked_list_of
from examiner_app.evaluation.metrics import ranking_scores
from examiner_app.text.encoded_patent import encode_patents

HEADLINES = ("NDCG@10", "P@1", "R@10", "first@10", "top group's subclass", "calibration error")


def steps(patents):
    runs = {
        "scheme and corpus": (bundle(True), False),
        "scheme only": (bundle(False), False),
        "nothing imported": (None, False),
        "--fast": (bundle(False), True),
    }
    for name, (path, fast) in runs.items():
        evaluation = (Classifier.open(path) if path else Classifier.starter()).evaluate(
            patents, fast=fast
        )
        for measure in evaluation.overall if name == "scheme and corpus" else HEADLINES:
            show(f"{name}: {measure}", evaluation.overall[measure])
        for measure, value in evaluation.by_frequency["never seen"].items():
            show(f"{name}: never-seen symbols: {measure}", value)
        for level in ("main-group", "subclass"):
            show(
                f"{name}: calibration error by {level}",
                evaluation.by_level[level]["calibration error"],
            )


def index_recall(classifier, patents):
    vectors, index = (
        np.stack(
            [r.vector for r in encode_patents(patents, classifier.pipeline.bundle.model.words)]
        ),
        classifier.pipeline.bundle.labels,
    )
    pairs = zip(index.search_exactly(vectors, 100)[0], index.search(vectors, 100)[0], strict=True)
    show(
        "HNSW's share of the exact top 100",
        np.mean([np.isin(exact, found).mean() for exact, found in pairs]),
    )


def whole_documents(classifier):
    """Scored against IPC symbols, which agree with the CPC down to most main groups."""
    whole = list(read_patents(FULL_TEXT))
    with gzip.open(FULL_TEXT) as lines:
        truths = [parse_symbols(";".join(json.loads(line)["ipc"])) for line in lines]
    for name, patents in {
        "abstracts": [replace(p, claims=(), description="") for p in whole],
        "whole documents": whole,
    }.items():
        for level in (Level.SUBCLASS, Level.MAIN_GROUP):
            rankings = (
                ranking for _, ranking in classifier.rank_many(patents, Request(level=level))
            )
            lifted = (
                {lift_symbol(classifier.scheme, symbol, level) for symbol in truth}
                for truth in truths
            )
            ranked_lists = list(map(ranked_list_of, rankings, lifted, strict=False))
            # Ways to read documents were tried on every other patent, from the first.
            for part, chosen in {
                "all": ranked_lists,
                "the untuned half": ranked_lists[1::2],
            }.items():
                scores = ranking_scores(chosen)
                measure = f"{name} by {level.value}, {part}: NDCG@10"
                show(measure, scores["NDCG@10"], f"(P@1 {scores['P@1']:.3f})")


if __name__ == "__main__":
    test, full = list(read_patents(TEST)), Classifier.open(bundle(True))
    steps(test)
    index_recall(full, test)
    whole_documents(full)
