"""Labels by the votes of similar patents, whichever way those were found."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from examiner_app.artifacts.corpus import Corpus
from examiner_app.domain.arrays import Flags, Floats, Ints, maxima_by, sums_by, top_k
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import FeatureColumns, Neighbour, ViewScores, look_up

VOTERS = 80
SHOWN = 10
OWN_DECISION_TRUST = 2.0
_WORDS_SHARPNESS = 16.0
_ABSTAINING_COSINE = 0.45
"""A patent this unlike the query, by words, always abstains. So a corpus with nothing near
gives small shares, where plain normalising would give certainty."""


def vote(
    encoded: EncodedPatent,
    corpora: Sequence[Corpus],
    find: Callable[[Corpus], tuple[Ints, Floats]],
    vote_weight: Callable[[Floats], Floats],
) -> ViewScores | None:
    """`find` gives a corpus's nearest rows and their closeness, which `vote_weight` weighs."""
    found = []
    for number, corpus in enumerate(corpora):
        rows, closeness = find(corpus)
        others = corpus.others(rows, encoded.patent)
        rows, closeness = rows[others], closeness[others]
        trust = corpus.trust[rows] * (OWN_DECISION_TRUST if corpus.private else 1)
        cosines = corpus.vectors[rows] @ encoded.vector
        found.append((np.full(len(rows), number), rows, closeness, cosines, trust))
    if not any(len(rows) for _, rows, *_ in found):
        return None
    voter_labels = sparse.vstack(
        [corpus.labels[part[1]] for corpus, part in zip(corpora, found, strict=True)], format="csr"
    )
    sources, rows, closeness, cosines, trust = map(np.concatenate, zip(*found, strict=True))
    is_voter = np.zeros(len(rows))
    is_voter[top_k(closeness, VOTERS)] = 1
    sizes = np.diff(voter_labels.indptr)
    nodes, slots = np.unique(voter_labels.indices, return_inverse=True)

    def vote_shares(weights: Floats, abstaining: float = 1e-12) -> Floats:
        return sums_by(slots, np.repeat(weights * is_voter, sizes)) / (
            weights @ is_voter + abstaining
        )

    def nearest(values: Floats) -> Floats:
        return maxima_by(slots, np.repeat(values * is_voter, sizes), len(nodes))

    by_words = trust * np.exp(_WORDS_SHARPNESS * (cosines - _ABSTAINING_COSINE))
    own = trust * vote_weight(closeness)

    def features(others: Ints, context: Flags) -> FeatureColumns:
        per_label = {
            "plain_share": vote_shares(trust),
            "own_share": vote_shares(own),
            "words_share": vote_shares(by_words, 1),
            "share_of_few": vote_shares(own / np.sqrt(sizes)) - vote_shares(own),
            "closest": nearest(closeness),
            "most_alike": nearest(cosines),
        }
        overall = {
            "top_closeness": closeness.max(),
            "top_likeness": cosines.max(),
            "mean_likeness": cosines @ is_voter / is_voter.sum(),
        }
        return {name: look_up(nodes, values, others) for name, values in per_label.items()} | {
            name: np.full(len(others), value) for name, value in overall.items()
        }

    shown = tuple(
        Neighbour(corpora[sources[at]], int(rows[at]), float(cosines[at]))
        for at in top_k(cosines, SHOWN)
    )
    return ViewScores.of_votes(
        nodes, vote_shares(np.sqrt(by_words * own / own.max()), 1), features, shown
    )
