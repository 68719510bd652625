"""Delete the ten words that most support the top label, or ten at random, and compare the falls."""

import random
from dataclasses import replace
from itertools import islice

import numpy as np
from rig import DEV, bundle, show

from examiner_app import Classifier, read_patents
from examiner_app.domain.ranking import CROSS_ENCODER, WORDS
from examiner_app.text.encoded_patent import encode_patents

PATENTS, DELETED = 200, 10


def score(classifier, patent, node, view):
    """The score that the view's explanation divides among the words."""
    (encoded,) = encode_patents([patent], classifier.pipeline.bundle.model.words)
    label = classifier.pipeline.bundle.labels.vectors[np.array([node])][0]
    if view == WORDS:
        return encoded.vector @ label
    (output,) = classifier.pipeline.transformer().run([encoded], [np.array([node])])
    return output.vector @ label + output.additions[0]


def without(patent, words):
    text = list(patent.text)
    for word in words:
        text[word.start : word.end] = " " * (word.end - word.start)
    text = "".join(text)
    return replace(patent, title=text[: len(patent.title)], abstract=text[-len(patent.abstract) :])


if __name__ == "__main__":
    scheme_only, rng = Classifier.open(bundle(False)), random.Random(0)
    for name in (WORDS, CROSS_ENCODER):
        falls, errors = [], []
        for dev in islice(read_patents(DEV), PATENTS):
            symbol = scheme_only.rank(dev, deep=False).labels[0].symbol
            explanation, top = (
                scheme_only.explain(dev, symbol, name),
                scheme_only.scheme.nodes[symbol],
            )
            found = sorted(explanation.words(dev.text), key=lambda word: -word.weight)
            choices = found[:DELETED], rng.sample(found, min(DELETED, len(found)))
            falls.append(
                [
                    score(scheme_only, dev, top, name)
                    - score(scheme_only, without(dev, c), top, name)
                    for c in choices
                ]
            )
            errors.append(abs(explanation.error / explanation.weights.sum()))
        highest, at_random = np.mean(falls, axis=0)
        show(f"{name}: mean fall without the highest words", highest)
        show(f"{name}: mean fall without random words", at_random)
        show(f"{name}: ratio", highest / at_random)
        show(f"{name}: median convergence error, as a share", np.median(errors))
