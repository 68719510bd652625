"""A class's labelling functions: its rule, its places, its description and its examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, unit
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.places import PlaceModel
from examiner_app.own_schemes.words_view import WordsView
from examiner_app.text.translation import in_english
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import text_token_weights

KINDS = ("rule", "places", "description", "examples")
RULE, PLACES, DESCRIPTION, EXAMPLES = range(4)
LOGIT_SCALE = 20.0
# Cosines with the description and with the examples' mean: from which a patent is likelier than
# not to belong, and from which the source votes for it.
EVEN_ODDS = np.array([0.35, 0.43], np.float32)
VOTING = np.array([0.42, 0.55], np.float32)
CORROBORATION = 2.2
"""Sources that agree are worth more than their mean: two of equal weight, half of this."""
UNLIKELY = -4.0
"""The log odds where no source but a rule has anything to say."""


@dataclass(frozen=True, eq=False)
class Votes:
    """What the sources say of some patents."""

    cast: Flags
    """Sources by patents by classes, without the ancestors."""
    own_hits: Flags
    """Patents by classes: the class's rule matches, or a printed symbol does."""
    hits: Flags
    """The same with the ancestors."""
    logits: Floats
    """As `cast`, by the patents' vectors; zero for the rule."""

    def __getitem__(self, rows: Ints) -> Votes:
        return Votes(self.cast[:, rows], self.own_hits[rows], self.hits[rows], self.logits[:, rows])


@dataclass(frozen=True, eq=False)
class Sources:
    definition: SchemeDefinition
    words: WordsView
    prototypes: Floats
    """For each class a unit vector of its description, and one of its examples; or zeros."""

    @classmethod
    def of(
        cls, definition: SchemeDefinition, words: WordsView, examples: PatentSet, labels: Flags
    ) -> Sources:
        """`labels` are the examples' classes, with their ancestors. A class that has examples
        only through those beneath it gets no prototype."""
        own = definition.deepest(labels)
        means = unit((labels & own.any(axis=0)).T @ examples.vectors().astype(np.float32))
        texts = [
            f"{line.title}\n{line.description}" if described else ""
            for line, described in zip(definition.lines, is_described(definition), strict=True)
        ]
        return cls(definition, words, np.stack([_encoded(texts, words), means]))

    @cached_property
    def present(self) -> Flags:
        """Sources by classes."""
        rules = [rule is not None for rule in self.definition.rules]
        places = list(map(bool, self.definition.places))
        return np.array([rules, places, *self.prototypes.any(axis=2)])

    @cached_property
    def scoring(self) -> Flags:
        """Those that give every patent a score."""
        known = [bool(model and len(model.nodes)) for model in self._places]
        return self.present & np.array([[False] * len(known), known, *self.present[DESCRIPTION:]])

    def vote(self, patents: PatentSet) -> Votes:
        shape = len(KINDS), len(patents), len(self.definition.lines)
        cast, logits = np.zeros(shape, bool), np.zeros(shape, np.float16)
        cast[RULE] = patents.matches(self.definition)
        printed = np.zeros(shape[1:], bool)
        for node, model in enumerate(self._places):
            if model:
                places = self.definition.places[node]
                logits[PLACES, :, node] = guessed = model.logits(patents.vectors())
                printed[:, node] = np.any([patents.printed.within(p) for p in places], axis=0)
                decided = np.all([patents.printed.decide(p) for p in places], axis=0)
                cast[PLACES, :, node] = printed[:, node] | (~decided & (guessed > 0))
        for at, prototypes in enumerate(self.prototypes):
            if prototypes.any():
                cosines = patents.vectors().astype(np.float32) @ prototypes.T
                cast[DESCRIPTION + at] = cosines >= VOTING[at]
                logits[DESCRIPTION + at] = LOGIT_SCALE * (cosines - EVEN_ODDS[at])
        own = cast[RULE] | printed
        return Votes(cast, own, self.definition.with_ancestors(own), logits)

    def prior(self, votes: Votes, weights: Floats) -> Floats:
        """Patents by classes: the log odds by the sources that score, each by its weight."""
        shares = self._shares(weights)
        mean = np.einsum("spc,sc->pc", votes.logits, shares, dtype=np.float32)
        mean += CORROBORATION * (1 - np.square(shares).sum(axis=0))
        return np.where(shares.any(axis=0), mean, np.float32(UNLIKELY))

    def prior_slopes(self, vectors: Floats, node: int, weights: Floats) -> Floats:
        """The gradient of one class's prior."""
        shares = self._shares(weights)[:, node]
        slopes = (
            np.zeros_like(vectors) + LOGIT_SCALE * shares[DESCRIPTION:] @ self.prototypes[:, node]
        )
        if shares[PLACES] and (model := self._places[node]):
            slopes += shares[PLACES] * model.slopes(vectors)
        return np.asarray(slopes)

    def _shares(self, weights: Floats) -> Floats:
        weights = (weights * self.scoring).astype(np.float32)
        return np.asarray(weights / weights.sum(axis=0).clip(min=1e-9))

    @cached_property
    def _places(self) -> list[PlaceModel | None]:
        return [PlaceModel(some, self.words) if some else None for some in self.definition.places]


def is_undefined(definition: SchemeDefinition) -> Flags:
    """Whether neither a class nor any beneath it has a rule, places or a description."""
    defined = [bool((n.rule + n.places + n.description).strip()) for n in definition.lines]
    return ~definition.with_ancestors(np.array([defined]))[0]


def is_described(definition: SchemeDefinition) -> Flags:
    """The title of an undefined class is its description."""
    return np.array([bool(n.description.strip()) for n in definition.lines]) | is_undefined(
        definition
    )


def _encoded(texts: Sequence[str], words: WordsView) -> Floats:
    """Unlike a patent, a text may be a single word."""
    bags = text_token_weights(words.encoder.vocabulary, Words.of(list(map(in_english, texts))))
    return np.asarray(words.encoder.encode(bags) * (bags.sum(axis=1) > 0)[:, None], np.float32)
