"""The green-plastics paper's own step: rules on descriptions, and a model that reads abstracts.

The scheme is wheels.csv. Each fifth of the full texts is tested by a model of the rest.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from rig import FULL_TEXT, show

from examiner_app import Patent, read_patents
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.metrics import hierarchical_scores
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.trainer import Trainer
from examiner_app.own_schemes.words_view import WordsView

MAIN_GROUPS = ("B60B27/", "B60B33/", "B60C11/", "B60C7/", "B60C1/", "B60C23/")
"""The offices' IPC symbols are the truth for W1 to W6."""
FOLDS = 5

definition, words = SchemeDefinition.read(Path(__file__).with_suffix(".csv")), WordsView.shipped()
labelled = list(read_patents(FULL_TEXT))
truth = np.array([[any(s.startswith(g) for s in p.ipc) for g in MAIN_GROUPS] for p in labelled])
whole = [replace(patent, ipc=(), cpc=()) for patent in labelled]
abstracts = [Patent(patent.id, patent.title, patent.abstract) for patent in whole]
folds = Pool.of(whole, words).families % FOLDS


def report(name, likely):
    scores = hierarchical_scores(truth, likely[:, 1:].astype(float))
    show(
        f"{name}: macro F1",
        scores["macro hF1"],
        f"P {scores['macro hP']:.3f}, R {scores['macro hR']:.3f}",
    )


def cross_validated(pool_patents, tested, options):
    likely = np.zeros((len(whole), len(definition.lines)))
    for fold in range(FOLDS):
        pool = Pool.of((pool_patents[row] for row in np.flatnonzero(folds != fold)), words)
        if pool_patents is whole and tested is abstracts:
            # As in the paper, the description is dropped once the rules have read it.
            index, pool = (
                pool.index,
                Pool.of((abstracts[r] for r in np.flatnonzero(folds != fold)), words),
            )
            pool.vectors()
            pool.index, pool.patents = index, [whole[r] for r in np.flatnonzero(folds != fold)]
        model = Trainer(definition, pool, options).model
        rows = np.flatnonzero(folds == fold)
        likely[rows] = model.probabilities(model.inputs_of([tested[row] for row in rows]))
    return likely


report("the rules on descriptions", PatentSet(whole, words).matches(definition))
report("the rules on abstracts", PatentSet(abstracts, words).matches(definition))
for head in ("linear", "sbnn", "sbhnn"):
    report(
        f"rules on descriptions, {head} on abstracts",
        cross_validated(whole, abstracts, Options(head)),
    )
report("rules and model on whole texts", cross_validated(whole, whole, Options()))
once = [replace(line, k=1) for line in definition.lines]
definition = SchemeDefinition.of(definition.name, once)
report("the rules on abstracts, k = 1", PatentSet(abstracts, words).matches(definition))
report("those rules, and a model on abstracts", cross_validated(abstracts, abstracts, Options()))
