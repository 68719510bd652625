"""Find how much a patent's claims should count against its abstract.

python tools/part_weights.py BUNDLE CORPUS...

The patents need claims and IPC symbols, and the bundle's model must not have been trained on them.
Each file counts alike. The best weights go into text/passage_choice.py and classify/fusion.py.
"""

import sys
from itertools import islice, product

import numpy as np

from examiner_app import Classifier, read_patents
from examiner_app.classify.fusion import fuse
from examiner_app.domain.passages import Part
from examiner_app.evaluation.measure import with_ipc_truth
from examiner_app.evaluation.metrics import RankedList, ranking_scores
from examiner_app.ltr.ipc import IpcGroups
from examiner_app.text.encoded_patent import encode_usable
from examiner_app.text.passage_choice import PART_WEIGHTS

PATENTS_A_FILE = 600


def ndcg(bundle, encoded, likely_groups):
    lists = []
    for patent, groups in zip((e.patent for e in encoded), likely_groups, strict=True):
        ipc = IpcGroups.of(bundle, *groups)
        lists.append(
            RankedList([ipc.symbols[at] for at in np.argsort(-ipc.sums)[:10]], set(patent.cpc))
        )
    return ranking_scores(lists)["NDCG@10"]


def by_words(pipeline, patents, weights):
    """For the mean of the parts' vectors."""
    PART_WEIGHTS.update(zip((Part.INDEPENDENT_CLAIM, Part.DEPENDENT_CLAIM), weights, strict=True))
    encoded = encode_usable(patents, pipeline.bundle.model.words)
    scores = (found.by_view["words"] for found in pipeline.retrieve(encoded, words_only=True))
    return ndcg(pipeline.bundle, encoded, ((s.top_labels, s.shares) for s in scores))


def best_of(name, options, scores):
    means = np.mean(scores, axis=0)
    for at in np.argsort(-means)[:4]:
        print(name, options[at], *(f"{row[at]:.4f}" for row in scores))
    print(name, options[0], *(f"{row[0]:.4f}" for row in scores))
    return options[means.argmax()]


if __name__ == "__main__":
    pipeline = Classifier.open(sys.argv[1]).pipeline
    sets = [
        with_ipc_truth(
            pipeline.scheme, islice((p for p in read_patents(file) if p.claims), PATENTS_A_FILE)
        )
        for file in sys.argv[2:]
    ]
    options = [(0.4, 0.2), *product((0.4, 0.8), (0.5, 1, 1.6))]
    best = best_of("parts", options, [[by_words(pipeline, s, w) for w in options] for s in sets])
    by_words(pipeline, sets[0][:2], best)
    tenths = [(10 - i - d, i, d) for i in range(5) for d in range(7) if i + d < 9]
    options, scores = [tuple(n / 10 for n in weights) for weights in tenths], []
    for patents in sets:
        encoded = encode_usable(patents, pipeline.bundle.model.words)
        found = [
            (s.nodes, pipeline.ranker.probabilities(s), pipeline.score_claims(e.patent))
            for e, s in zip(encoded, pipeline.score(encoded, deep=False), strict=True)
        ]
        scores.append(
            [ndcg(pipeline.bundle, encoded, (fuse(*f, w) for f in found)) for w in options]
        )
    best_of("fusion", options, scores)
