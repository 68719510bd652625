"""green-plastics out of the box, on the frozen patents of green-plastics.tsv, by their title
and abstract alone.

python benchmarks/green_plastics.py [dev|test]
"""

import csv
import sys
from pathlib import Path

import numpy as np
from rig import DATA, show

from examiner_app import Classifier, Patent, read_patents
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.trainer import Trainer


def frozen(split):
    with (Path(__file__).parent / "green-plastics.tsv").open() as file:
        rows = {r["id"]: r for r in csv.DictReader(file, delimiter="\t") if r["split"] == split}
    names = {row["corpus"] for row in rows.values()}
    files = [
        p for n in names for p in (DATA / "corpus").glob(f"{n}{'-*' * (n == 'train')}.jsonl.gz")
    ]
    found = {p.id: Patent(p.id, p.title, p.abstract) for p in read_patents(*files) if p.id in rows}
    return list(rows.values()), [found[name] for name in rows]


def report(name, truth, given):
    right = (truth & given).sum()
    show(f"{name}: precision", right / max(given.sum(), 1), f"recall {right} of {truth.sum()}")


if __name__ == "__main__":
    rows, patents = frozen(*sys.argv[1:] or ["test"])
    classifier = Classifier.of_scheme("green-plastics")
    model, rankings = classifier.backend.model, [r for _, r in classifier.rank_many(patents)]
    truth, given = (
        np.array([bool(r["class"]) for r in rows]),
        np.array([bool(r.allocation) for r in rankings]),
    )
    matched, seen = model.inputs_of(patents).hits[:, 0], model.words.model.record.has_seen(patents)
    report("the rules alone", truth, matched)
    report("out of the box", truth, given)
    report("those that match no rule", truth[~matched], given[~matched])
    report(f"the {seen.sum()} that the encoder saw", truth[seen], given[seen])
    report(f"the {(~seen).sum()} that it did not", truth[~seen], given[~seen])
    for basis in dict.fromkeys(row["basis"] for row in rows):
        among = np.array([row["basis"] == basis for row in rows])
        show(f"given a class: {basis}", given[among].sum(), f"of {among.sum()}")
    branches = [row["class"] in r.allocation for row, r in zip(rows, rankings, strict=True)]
    show("found, and in the right branch", sum(branches), f"of {(truth & given).sum()}")
    trained = Trainer(model.definition, Pool.of(patents, model.words)).model
    report(
        "trained on the list itself",
        truth,
        trained.probabilities(trained.inputs_of(patents))[:, 0] >= 0.5,
    )
