"""The model of a scheme of your own: its sources, a head trained on their votes, and a
correction by the reviews. With no patents to train on, it is the sources alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, sigmoid
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.correction import RULE_BONUS, Correction, Inputs
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.label_model import USUAL_PRECISION
from examiner_app.own_schemes.labelling import TrainingReviews
from examiner_app.own_schemes.linear import LinearHead
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.own_schemes.sources import Sources, Votes
from examiner_app.own_schemes.words_view import WordsView

if TYPE_CHECKING:  # importing it loads torch
    from examiner_app.own_schemes.neural import NeuralHead, TransformerFeatures

THRESHOLD = 0.5
UNCALIBRATED = (
    "Percentages are only scores until they are calibrated: that takes 100 reviews or so."
)
OUTDATED = "The scheme has changed since its model was trained. Train it again."


@dataclass(frozen=True, eq=False)
class Uncorrected:
    """All of a model but what the reviews add."""

    sources: Sources
    weights: Floats
    """Sources by classes."""
    features: WordsFeatures | TransformerFeatures
    head: LinearHead | NeuralHead | None
    boost: Floats
    """Added to the head's logits, for what the sources miss."""
    mix: Floats
    """For each class, how much its head counts against its sources' own scores."""

    @classmethod
    def of_sources(cls, sources: Sources, weights: Floats | None = None) -> Uncorrected:
        zeros = np.zeros(len(sources.definition.lines), np.float32)
        usual = USUAL_PRECISION / (1 - USUAL_PRECISION) + zeros
        features = WordsFeatures.plain(sources.words)
        return cls(sources, usual if weights is None else weights, features, None, zeros, zeros)

    def inputs(
        self, patents: PatentSet, votes: Votes | None = None, progress: Progress = silent
    ) -> Inputs:
        patents = patents.seen_by(self.sources.words)
        features = self.features.encode(patents, np.arange(len(patents)), progress)
        return self.inputs_from(features, votes or self.sources.vote(patents))

    def inputs_from(self, features: Floats, votes: Votes) -> Inputs:
        logits = (1 - self.mix) * self.sources.prior(votes, self.weights)
        for part in chunks(len(features), 4096) if self.head else ():
            assert self.head
            logits[part] += self.mix * (self.head(features[part].astype(np.float32)) + self.boost)
        # Without a head, a match counts for its own class, and decides where nothing else speaks.
        untrained = votes.own_hits * np.where(self.sources.scoring.any(axis=0), 1, 1.5)
        matches = self.mix * votes.hits + (1 - self.mix) * untrained
        return Inputs(features, logits, votes.hits, matches.astype(np.float32))

    @property
    def no_correction(self) -> Correction:
        return Correction.none(self.features.width, len(self.mix))


@dataclass(frozen=True, eq=False)
class SchemeModel:
    base: Uncorrected
    correction: Correction
    held_out: Mapping[str, Floats] = field(default_factory=dict)
    """By fingerprint, what it says of each reviewed patent when trained without that review."""
    calibrated: bool = False

    @classmethod
    def of(cls, base: Uncorrected) -> SchemeModel:
        return cls(base, base.no_correction)

    @classmethod
    def untrained(
        cls, definition: SchemeDefinition, reviews: Sequence[ReviewedPatent] = ()
    ) -> SchemeModel:
        """From the classes' definitions and examples alone."""
        given = TrainingReviews.of(reviews, definition, WordsView.shipped())
        return cls.of(Uncorrected.of_sources(given.sources(definition)))

    @property
    def definition(self) -> SchemeDefinition:
        return self.base.sources.definition

    @property
    def words(self) -> WordsView:
        return self.base.sources.words

    def renamed(self, symbols_by_id: Mapping[str, str]) -> SchemeModel:
        sources = replace(self.base.sources, definition=self.definition.renamed(symbols_by_id))
        return replace(self, base=replace(self.base, sources=sources))

    def rules_only(self) -> SchemeModel:
        """Proposes exactly what the rules match."""
        weights, shifts = np.zeros_like(self.correction.weights), self.correction.shifts
        trust = np.array([0, 2 * RULE_BONUS], np.float32)
        base = replace(self.base, mix=np.ones_like(self.base.mix))
        return SchemeModel(base, Correction(weights, np.full_like(shifts, -RULE_BONUS), trust))

    def inputs_of(self, patents: Sequence[Patent]) -> Inputs:
        return self.base.inputs(PatentSet(patents, self.words))

    def logits(self, inputs: Inputs) -> Floats:
        """No class is likelier than its parent."""
        parts = [self.correction(inputs[part]) for part in chunks(len(inputs.hits), 4096)]
        return self.definition.up_the_tree(np.concatenate([inputs.logits[:0], *parts]))

    def probabilities(self, inputs: Inputs, with_rules: bool = True) -> Floats:
        return sigmoid(self.logits(replace(inputs, matches=inputs.matches * with_rules)))

    def deciding(self, inputs: Inputs, node: int) -> Ints:
        """For each patent, the class at or beneath this one that gives it its probability."""
        return node + self.correction(inputs)[:, self.definition.scheme.subtree(node)].argmax(
            axis=1
        )

    def feature_slopes(self, features: Floats, node: int) -> Floats:
        """The gradient of a class's logit by each patent's features."""
        base, slopes = self.base, np.zeros_like(features) + self.correction.weights[:, node]
        if base.head:
            slopes += self._trust(node) * base.mix[node] * base.head.slopes(features, node)
        return slopes

    def slopes(self, vectors: Floats, nearest: Ints, node: int) -> Floats:
        """The same by the patents' vectors, for a model on the words view."""
        base = self.base
        assert isinstance(base.features, WordsFeatures)
        outer = self.feature_slopes(base.features.of_vectors(vectors, nearest), node)
        prior = base.sources.prior_slopes(vectors, node, base.weights)
        learned = base.features.slopes(vectors, nearest, outer)
        return learned + self._trust(node) * (1 - base.mix[node]) * prior

    def _trust(self, node: int) -> float:
        return float(np.broadcast_to(self.correction.trust[0], len(self.base.mix))[node])
