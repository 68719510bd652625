"""Labels by the votes of similar patents, whichever way those were found."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Flags, Floats, Ints, best, maxima_by, sums_by
from examiner_app.text.encoded_patent import Reading
from examiner_app.views.base import Details, Neighbour, Opinion, look_up

VOTERS = 80
SHOWN = 10
OWN_DECISION_TRUST = 2.0
_WORDS_SHARPNESS = 16.0
_STRANGER = 0.45
"""A patent this unlike the query, by words, always abstains. So a corpus with nothing near
gives small shares, where plain normalising would give certainty."""


def vote(
    reading: Reading,
    corpora: Sequence[Corpus],
    find: Callable[[Corpus], tuple[Ints, Floats]],
    weigh: Callable[[Floats], Floats],
) -> Opinion | None:
    """`find` gives a corpus's nearest rows and their closeness; `weigh` turns that into votes."""
    found = []
    for number, corpus in enumerate(corpora):
        rows, closeness = find(corpus)
        others = corpus.others(rows, reading.patent)
        rows, closeness = rows[others], closeness[others]
        trust = corpus.trust[rows] * (OWN_DECISION_TRUST if corpus.private else 1)
        likeness = corpus.vectors[rows] @ reading.vector
        found.append((np.full(len(rows), number), rows, closeness, likeness, trust))
    if not any(len(rows) for _, rows, *_ in found):
        return None
    ballots = sparse.vstack(
        [corpus.labels[part[1]] for corpus, part in zip(corpora, found, strict=True)], format="csr"
    )
    sources, rows, closeness, likeness, trust = map(np.concatenate, zip(*found, strict=True))
    seated = np.zeros(len(rows))
    seated[best(closeness, VOTERS)] = 1
    sizes = np.diff(ballots.indptr)
    nodes, slots = np.unique(ballots.indices, return_inverse=True)

    def tally(weights: Floats, abstaining: float = 1e-12) -> Floats:
        return sums_by(slots, np.repeat(weights * seated, sizes)) / (weights @ seated + abstaining)

    def nearest(values: Floats) -> Floats:
        return maxima_by(slots, np.repeat(values * seated, sizes), len(nodes))

    by_words = trust * np.exp(_WORDS_SHARPNESS * (likeness - _STRANGER))
    own = trust * weigh(closeness)

    def details(others: Ints, context: Flags) -> Details:
        per_label = {
            "plain_share": tally(trust),
            "own_share": tally(own),
            "words_share": tally(by_words, 1),
            "share_of_few": tally(own / np.sqrt(sizes)) - tally(own),
            "closest": nearest(closeness),
            "most_alike": nearest(likeness),
        }
        overall = {
            "top_closeness": closeness.max(),
            "top_likeness": likeness.max(),
            "mean_likeness": likeness @ seated / seated.sum(),
        }
        return {name: look_up(nodes, values, others) for name, values in per_label.items()} | {
            name: np.full(len(others), value) for name, value in overall.items()
        }

    shown = tuple(
        Neighbour(corpora[sources[at]], int(rows[at]), float(likeness[at]))
        for at in best(likeness, SHOWN)
    )
    return Opinion.of_votes(nodes, tally(np.sqrt(by_words * own / own.max()), 1), details, shown)
