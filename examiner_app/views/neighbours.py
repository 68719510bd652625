"""The neighbours view: votes of the patents that BM25 finds."""

from dataclasses import replace
from itertools import islice

import numpy as np

from examiner_app.artifacts.corpus import TEXT, Corpus
from examiner_app.domain.arrays import Flags, Floats, Ints, softmax
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import Batch, FeatureColumns, ViewResults, ViewScores
from examiner_app.views.precedents import precedent_features
from examiner_app.views.voting import VOTERS, vote

QUERY_TERMS = 28
MAX_POSTINGS = 400_000


def score(batch: Batch) -> ViewResults:
    return [_score(batch, encoded) for encoded in batch.patents] if batch.corpora else batch.no_data


def _score(batch: Batch, encoded: EncodedPatent) -> ViewScores | None:
    terms = _affordable_terms(encoded, sum(map(len, batch.corpora)))

    def find(corpus: Corpus) -> tuple[Ints, Floats]:
        rows, scores = corpus.texts.search(TEXT, terms, VOTERS + 1)
        return rows, scores / sum(terms.values())

    if not (votes := vote(encoded, batch.corpora, find, lambda closeness: closeness**4)):
        return None

    def features(nodes: Ints, context: Flags) -> FeatureColumns:
        shares = softmax(batch.bundle.labels.score(encoded.vector, nodes), context)
        return votes.features(nodes, context) | precedent_features(
            encoded, batch.corpora, nodes, shares
        )

    return replace(votes, features=features)


def _affordable_terms(encoded: EncodedPatent, patents: int) -> dict[str, float]:
    """Those with the highest TF-IDF. In a huge corpus the commonest go, as they cost the most."""
    terms, vocabulary = list(islice(encoded.terms, QUERY_TERMS)), encoded.encoder.vocabulary
    idf = vocabulary.idf(np.array([vocabulary.stem_numbers.get(term, -1) for term in terms]))
    order = np.argsort(-idf, kind="stable")
    kept = order[: max(np.searchsorted(np.cumsum(patents * np.exp(-idf[order])), MAX_POSTINGS), 4)]
    return {terms[at]: encoded.terms[terms[at]] for at in np.sort(kept)}
