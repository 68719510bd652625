"""The titles view: the patent's words against the scheme's own wording."""

from itertools import islice

import numpy as np
from scipy import sparse

from examiner_app.artifacts.title_index import CONTEXT, TitleIndex
from examiner_app.domain.arrays import Flags, Floats, Ints, maxima_by, sums_by, top_k, unit
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.words import Words
from examiner_app.views.base import Batch, FeatureColumns, ViewResults, ViewScores, look_up

QUERY_TERMS = 24
HITS = 200
_COMPARED_STEMS = 150


def score(batch: Batch) -> ViewResults:
    if not (index := batch.bundle.title_index):
        return batch.no_data
    return [_score(batch.bundle.scheme, index, encoded) for encoded in batch.patents]


def _score(scheme: Scheme, index: TitleIndex, encoded: EncodedPatent) -> ViewScores:
    terms = dict(islice(encoded.terms.items(), QUERY_TERMS))
    nodes, scores = index.text.search(CONTEXT, terms, HITS)
    order = np.argsort(nodes)
    order = order[scheme.assignable[nodes[order]]]
    nodes, matches = nodes[order], scores[order] / sum(terms.values())
    weights = (matches / float(matches.max(initial=1e-9))) ** 8

    def features(others: Ints, context: Flags) -> FeatureColumns:
        return {
            "bm25": look_up(nodes, matches, others),
            **_overlaps(scheme, index, encoded, others),
        }

    return ViewScores.of_votes(nodes, weights / max(float(weights.sum()), 1), features)


def _overlaps(
    scheme: Scheme, index: TitleIndex, encoded: EncodedPatent, nodes: Ints
) -> FeatureColumns:
    """How much of each label's title, its ancestors' and its definition the patent holds."""
    vocabulary = encoded.encoder.vocabulary
    lineages = scheme.lineages(nodes)
    places, slots = np.unique(lineages.indices, return_inverse=True)
    own, parent, main_group = np.searchsorted(
        places, [nodes, scheme.parents[nodes], scheme.lift(nodes, MAIN_GROUP)]
    )
    titles = _TokenTable(index.title_tokens[places], encoded)
    present = titles.present(encoded.tokens)
    exact = titles.share(present > 0)
    alike = _best_cosines(encoded, titles.tokens, titles.idf)
    similar = titles.share(alike)
    # Above main groups, titles are too broad for a patent to repeat them.
    path = np.where(scheme.depths[places] > MAIN_GROUP, similar, 1)[slots]
    definitions = _TokenTable(index.definition_tokens[nodes], encoded)
    defined = definitions.present(encoded.tokens)
    return {
        "size": titles.total(np.ones(len(present)))[own],
        "share_said": exact[own],
        "share_alike": similar[own],
        "weight_said": titles.total(present)[own],
        "rarest_said": titles.most(titles.idf * present)[own],
        "rarest_alike": titles.most(titles.idf * alike)[own],
        "rarest_missing": titles.most(titles.idf * (1 - alike))[own],
        "pairs_said": titles.pairs(present)[own],
        "share_in_heading": titles.share(
            titles.present(vocabulary.count_stems(Words.of([encoded.title]))) > 0
        )[own],
        "parent_alike": similar[parent],
        "parent_said": titles.total(present)[parent],
        "main_group_alike": similar[main_group],
        "weakest_on_path": np.minimum.reduceat(path, lineages.indptr[:-1]),
        "definition_share": np.where(definitions.sizes > 0, definitions.share(defined > 0), -1),
        "definition_said": definitions.total(defined) + definitions.pairs(defined),
        "descendants": scheme.ends[nodes] - nodes - 1.0,
        "cousins": scheme.ends[scheme.parents[nodes]] - scheme.parents[nodes] - 1.0,
    }


def _best_cosines(encoded: EncodedPatent, tokens: Ints, idf: Floats) -> Floats:
    """For each stem in the titles, its cosine to the nearest stem of the patent."""
    vocabulary = encoded.encoder.vocabulary
    singles = encoded.encoder.singles
    present = encoded.tokens
    is_stem = (present.indices >= len(vocabulary.pieces)) & (
        present.indices < vocabulary.first_pair
    )
    stems = present.indices[is_stem][top_k(present.data[is_stem], _COMPARED_STEMS)]
    best_cosines = np.zeros(len(tokens), np.float32)
    cosines = unit(singles[tokens[idf > 0]]) @ unit(singles[stems]).T
    best_cosines[idf > 0] = cosines.max(axis=1, initial=0)
    return best_cosines


class _TokenTable:
    """The stems and pairs of some texts, with sums over each text weighted by rarity."""

    def __init__(self, table: sparse.csr_array, encoded: EncodedPatent) -> None:
        vocabulary = encoded.encoder.vocabulary
        self.tokens, self._slots = np.unique(table.indices, return_inverse=True)
        self._count = table.shape[0]
        self._rows = np.repeat(np.arange(self._count), np.diff(table.indptr))
        is_stem = self.tokens < vocabulary.first_pair
        self.idf = is_stem * vocabulary.idf(
            np.where(is_stem, self.tokens - len(vocabulary.pieces), -1)
        )
        self.sizes = self._sum(self.idf)

    def present(self, tokens: sparse.csr_array) -> Floats:
        order = np.argsort(tokens.indices)
        return look_up(tokens.indices[order], tokens.data[order], self.tokens)

    def total(self, values: Floats | Flags) -> Floats:
        return self._sum(self.idf * values)

    def share(self, values: Floats | Flags) -> Floats:
        return self.total(values) / np.maximum(self.sizes, 1e-6)

    def pairs(self, values: Floats) -> Floats:
        return self._sum(values * (self.idf == 0))

    def most(self, values: Floats) -> Floats:
        return maxima_by(self._rows, values[self._slots], self._count)

    def _sum(self, values: Floats) -> Floats:
        return sums_by(self._rows, values[self._slots], self._count)
