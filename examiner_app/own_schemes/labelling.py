"""Apply a scheme's sources to a pool, with the reviews that there are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.label_model import LabelModel
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import ReviewedPatent, verdict_table
from examiner_app.own_schemes.sample import Sample
from examiner_app.own_schemes.sources import Sources, Votes, is_undefined
from examiner_app.own_schemes.words_view import WordsView

DEFINING_REVIEWS = 10


@dataclass(frozen=True, eq=False)
class TrainingReviews:
    """The reviews that a model may learn from, which those of the audit are not."""

    patents: PatentSet
    truth: Floats
    """NaN where a review says nothing."""
    is_example: Flags

    @classmethod
    def of(
        cls, reviews: Sequence[ReviewedPatent], definition: SchemeDefinition, words: WordsView
    ) -> TrainingReviews:
        """The first reviews of a class that nothing else defines are its examples."""
        reviews = [review for review in reviews if not review.audited]
        truth = verdict_table(reviews, definition)
        deepest = definition.deepest(truth == 1)
        defining = deepest & (deepest.cumsum(axis=0) <= DEFINING_REVIEWS) & is_undefined(definition)
        is_example = defining.any(axis=1) | np.array([review.example for review in reviews], bool)
        return cls(PatentSet([review.patent for review in reviews], words), truth, is_example)

    def sources(self, definition: SchemeDefinition) -> Sources:
        labels = (self.truth == 1) & self.is_example[:, None]
        return Sources.of(definition, self.patents.words, self.patents, labels)


class Labelling:
    def __init__(self, sources: Sources, pool: Pool, seed: int = 0) -> None:
        self.sources, self.pool, self._seed = sources, pool, seed
        self.votes = sources.vote(pool)
        several = (sources.present.sum(axis=0) > 1).any()
        self.label_model = LabelModel(sources, self.votes.cast, pool.vectors() if several else None)

    @classmethod
    def of(
        cls, definition: SchemeDefinition, pool: Pool, reviews: Sequence[ReviewedPatent]
    ) -> Labelling:
        given = TrainingReviews.of(reviews, definition, pool.words)
        (labelling := cls(given.sources(definition), pool)).learn(given)
        return labelling

    def learn(self, reviews: TrainingReviews) -> Votes:
        """Weigh the sources by the reviews, and return their votes on those."""
        votes = self.sources.vote(reviews.patents)
        self.label_model.learn(votes.cast, reviews.truth)
        return votes

    def sample(self, usable: Flags | bool = True) -> Sample:
        targets = self.label_model.targets()
        return Sample.draw(self.sources.definition, self.pool, targets, self._seed, usable)
