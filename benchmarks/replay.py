"""Replay the dev set's G06F patents as decisions: rank each, then finish it with its true symbols.

The transformers are left out, because their blend was fitted on the dev patents. The ranker's
first stage, which then sets the order alone, was fitted without them.
"""

import tempfile
from pathlib import Path

import numpy as np
from rig import DEV, bundle, show

from examiner_app import Classifier, Learner, Workspace, read_patents
from examiner_app.domain.decision import Decision, Review
from examiner_app.evaluation.measure import ranked_list_of
from examiner_app.evaluation.metrics import ranking_scores


def ndcg(classifier, patent):
    return ranking_scores([ranked_list_of(classifier.rank(patent, deep=False), patent.cpc)])[
        "NDCG@10"
    ]


def finished(patent):
    review = Review()
    for symbol in dict.fromkeys([patent.first, *patent.cpc]):
        review = review.accept(Decision(symbol))
    return review.finish()


def replay(classifier, patents):
    before, after = [ndcg(classifier, patent) for patent in patents], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(Path(folder) / "replay.sqlite") as workspace,
    ):
        learner = Learner(classifier, workspace)
        for patent, key in zip(patents, workspace.add(patents), strict=True):
            after.append(ndcg(classifier, patent))
            workspace.decide(key, lambda _, patent=patent: finished(patent))
            learner.catch_up()
    return np.array(before), np.array(after)


if __name__ == "__main__":
    field = [patent for patent in read_patents(DEV) if (patent.first or "").startswith("G06F")]
    for name, path in {
        "nothing imported": None,
        "scheme only": bundle(False),
        "scheme and corpus": bundle(True),
    }.items():
        plain, learning = replay(Classifier.open(path) if path else Classifier.starter(), field)
        gains = learning - plain
        show(f"{name}: NDCG@10 of {len(field)} patents without decisions", plain.mean())
        show(f"{name}: gain from them", gains.mean(), f"± {gains.std() / len(gains) ** 0.5:.4f}")
        show(f"{name}: gain in the second half", gains[len(gains) // 2 :].mean())
