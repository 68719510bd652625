"""The neighbours view: votes of the patents that BM25 finds."""

from collections.abc import Sequence
from itertools import islice

from examiner_app.bundle.corpus import TEXT, Corpus
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import NEIGHBOURS
from examiner_app.encoders.reading import Reading
from examiner_app.views.opinion import Opinion
from examiner_app.views.voting import VOTERS, vote

QUERY_TERMS = 28


class NeighboursView:
    name = NEIGHBOURS

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        self._corpora = corpora

    def consider(self, reading: Reading) -> Opinion | None:
        terms = dict(islice(reading.terms.items(), QUERY_TERMS))

        def find(corpus: Corpus) -> tuple[Ints, Floats]:
            rows, scores = corpus.texts.search(TEXT, terms, VOTERS + 1)
            return rows, scores / sum(terms.values())

        return vote(reading, self._corpora, find, lambda closeness: closeness**4)
