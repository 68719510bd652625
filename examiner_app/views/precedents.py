"""Look from the label's side: how like this patent are the patents that were given it?

Voting counts only the nearest patents overall, among which a rare label's few seldom are.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from examiner_app.artifacts.corpus import Corpus, tfidf_rows
from examiner_app.domain.arrays import Floats, Ints, maxima_by, sums_by, unit
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import FeatureColumns
from examiner_app.views.phrases import match_typical

MAX_PATENTS = 64
"""For each label, so that the cost does not grow with the corpus."""
_SHARPNESS = 25.0


def precedent_features(
    encoded: EncodedPatent, corpora: Sequence[Corpus], nodes: Ints, shares: Floats
) -> FeatureColumns:
    """`shares` is a first score of the nodes: a label gains from having gone with likely ones."""
    wording = tfidf_rows(encoded.encoder.vocabulary, encoded.tokens).toarray()[0]
    wording = wording.astype(np.float32) / 255**2
    prior = np.bincount(nodes, shares, corpora[0].labels.shape[1]).astype(np.float32)
    slots = np.full(len(prior), len(nodes), np.int32)
    slots[nodes] = np.arange(len(nodes))
    found, cooccurrences = [], np.zeros((len(nodes), len(nodes) + 1))
    typical = np.zeros((len(nodes), len(encoded.vector)), np.float32)
    for corpus in corpora:
        share = 1 if corpus.private else len(corpus) / sum(map(len, corpora))
        owners, rows = corpus.latest_patents_with(nodes, math.ceil(share * MAX_PATENTS))
        others = corpus.others(rows, encoded.patent)
        owners, rows = owners[others], rows[others]
        labels = corpus.labels[rows]
        cooccurrence = labels @ prior - shares[owners]
        overlap = corpus.tfidf[rows] @ wording
        trust, sizes = corpus.trust[rows], np.diff(labels.indptr)
        cells = np.repeat(owners * cooccurrences.shape[1], sizes) + slots[labels.indices]
        cooccurrences += sums_by(cells, np.repeat(trust, sizes), cooccurrences.size).reshape(
            cooccurrences.shape
        )
        membership = sparse.coo_array(
            (trust, (owners, np.arange(len(rows)))), (len(nodes), len(rows))
        )
        typical += membership @ corpus.vectors[rows]
        found.append((owners, trust, overlap, cooccurrence, sizes))
    owners, trust, overlap, cooccurrence, sizes = map(np.concatenate, zip(*found, strict=True))
    label_patents = np.bincount(owners, trust, len(nodes))

    def mean(values: Floats) -> Floats:
        return sums_by(owners, trust * values, len(nodes)) / (label_patents + 0.2)

    return {
        "holders": label_patents,
        "goes_with": cooccurrences[:, :-1] / (label_patents[:, None] + 2),
        "mean_overlap": mean(overlap),
        "most_overlap": maxima_by(owners, overlap, len(nodes)),
        "soft_overlap": np.log1p(mean(np.expm1(_SHARPNESS * overlap.clip(max=0.5)))),
        "company": mean(cooccurrence),
        "close_company": mean(cooccurrence / np.sqrt(sizes)),
        "overlap_in_company": mean(cooccurrence * overlap),
        "holders_labels": mean(np.log(sizes)),
        **match_typical(encoded, unit(typical), shares),
    }
