"""Look from the label's side: how like this patent are the patents that were given it?

Voting hears only the nearest patents overall, among which a rare label's few seldom are.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from examiner_app.artifacts.corpus import Corpus, telling_tokens
from examiner_app.domain.arrays import Floats, Ints, maxima_by, sums_by, unit
from examiner_app.text.encoded_patent import Reading
from examiner_app.views.base import Details
from examiner_app.views.phrases import match_typical

MAX_HOLDERS = 64
"""For each label, so that the cost does not grow with the corpus."""
_SHARPNESS = 25.0


def weigh_precedents(
    reading: Reading, corpora: Sequence[Corpus], nodes: Ints, shares: Floats
) -> Details:
    """`shares` is a first belief in the nodes: a label gains from having gone with likely ones."""
    wording = telling_tokens(reading.model.words.vocabulary, reading.tokens).toarray()[0]
    wording = wording.astype(np.float32) / 255**2
    belief = np.bincount(nodes, shares, corpora[0].labels.shape[1]).astype(np.float32)
    slots = np.full(len(belief), len(nodes), np.int32)
    slots[nodes] = np.arange(len(nodes))
    found, together = [], np.zeros((len(nodes), len(nodes) + 1))
    typical = np.zeros((len(nodes), len(reading.vector)), np.float32)
    for corpus in corpora:
        share = 1 if corpus.private else len(corpus) / sum(map(len, corpora))
        owners, rows = corpus.latest_holders(nodes, math.ceil(share * MAX_HOLDERS))
        others = corpus.others(rows, reading.patent)
        owners, rows = owners[others], rows[others]
        labels = corpus.labels[rows]
        company = labels @ belief - shares[owners]
        overlap = corpus.wordings[rows] @ wording
        trust, sizes = corpus.trust[rows], np.diff(labels.indptr)
        cells = np.repeat(owners * together.shape[1], sizes) + slots[labels.indices]
        together += sums_by(cells, np.repeat(trust, sizes), together.size).reshape(together.shape)
        held = sparse.coo_array((trust, (owners, np.arange(len(rows)))), (len(nodes), len(rows)))
        typical += held @ corpus.vectors[rows]
        found.append((owners, trust, overlap, company, sizes))
    owners, trust, overlap, company, sizes = map(np.concatenate, zip(*found, strict=True))
    holders = np.bincount(owners, trust, len(nodes))

    def mean(values: Floats) -> Floats:
        return sums_by(owners, trust * values, len(nodes)) / (holders + 0.2)

    return {
        "holders": holders,
        "goes_with": together[:, :-1] / (holders[:, None] + 2),
        "mean_overlap": mean(overlap),
        "most_overlap": maxima_by(owners, overlap, len(nodes)),
        "soft_overlap": np.log1p(mean(np.expm1(_SHARPNESS * overlap.clip(max=0.5)))),
        "company": mean(company),
        "close_company": mean(company / np.sqrt(sizes)),
        "overlap_in_company": mean(company * overlap),
        "holders_labels": mean(np.log(sizes)),
        **match_typical(reading, unit(typical), shares),
    }
