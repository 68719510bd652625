"""The neighbours view: votes of the patents that BM25 finds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from examiner_app.bundle.bundle import Bundle
from examiner_app.bundle.corpus import TEXT, Corpus
from examiner_app.domain.arrays import Floats, Ints, softmax
from examiner_app.domain.ranking import NEIGHBOURS
from examiner_app.encoders.reading import Reading
from examiner_app.views.opinion import Details, Opinion
from examiner_app.views.precedents import weigh_precedents
from examiner_app.views.voting import VOTERS, vote

QUERY_TERMS = 28


class NeighboursView:
    name = NEIGHBOURS

    def __init__(self, bundle: Bundle, corpora: Sequence[Corpus]) -> None:
        self._labels, self._corpora = bundle.labels, corpora

    def consider(self, reading: Reading) -> Opinion | None:
        terms = dict(islice(reading.terms.items(), QUERY_TERMS))

        def find(corpus: Corpus) -> tuple[Ints, Floats]:
            rows, scores = corpus.texts.search(TEXT, terms, VOTERS + 1)
            return rows, scores / sum(terms.values())

        if not (votes := vote(reading, self._corpora, find, lambda closeness: closeness**4)):
            return None

        def details(nodes: Ints) -> Details:
            shares = softmax(self._labels.score(reading.vector, nodes))
            return votes.details(nodes) | weigh_precedents(reading, self._corpora, nodes, shares)

        return replace(votes, details=details)
