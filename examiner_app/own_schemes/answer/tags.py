"""The classes of every patent in a pool, and what decided each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Flags, Floats
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.answer.supporting_words import supporting_words
from examiner_app.own_schemes.disagreement import Disagreements, EarlierReviews
from examiner_app.own_schemes.label_model import USUAL_PRECISION
from examiner_app.own_schemes.model import THRESHOLD, UNCALIBRATED, SchemeModel
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import ReviewedPatent, verdict_table
from examiner_app.own_schemes.sources import RULE

BY_REVIEW, BY_RULE, BY_MODEL, UNREAD = "review", "rule", "model", "no text to read"


class Tags:
    """The arrays are patents by classes, and take in the ancestors."""

    def __init__(
        self,
        model: SchemeModel,
        pool: Pool,
        reviews: Sequence[ReviewedPatent] = (),
        progress: Progress = silent,
    ) -> None:
        self.model, self.definition, self.pool = model, model.definition, pool
        self._seen = seen = pool.seen_by(model.words)
        self._inputs = inputs = model.base.inputs(seen, progress=progress)
        self.hits, self.readable = inputs.hits, seen.readable
        # Of a row without text, a printed symbol or a keyword is all that there is to go by.
        unread = self.hits * USUAL_PRECISION[RULE]
        self.likely: Floats = np.where(self.readable[:, None], model.probabilities(inputs), unread)
        """By the model, whatever the reviews say."""
        self._reviews: Sequence[ReviewedPatent] | None = None
        self.take_reviews(reviews)

    def take_reviews(self, reviews: Sequence[ReviewedPatent]) -> None:
        """They outrank the model. A class that is refused is refused with those beneath it."""
        if reviews == self._reviews:
            return
        self._reviews, table = reviews, verdict_table(reviews, self.definition)
        table[(table == 0) @ self.definition.lineage.T > 0] = 0
        self.verdicts: Floats = np.full(self.likely.shape, np.nan, np.float32)
        for review, verdicts in zip(reviews, table, strict=True):
            self.verdicts[self.pool.rows_of(review.patent)] = verdicts
        self.probabilities: Floats = np.where(np.isnan(self.verdicts), self.likely, self.verdicts)
        self.given: Flags = self.probabilities >= THRESHOLD
        for cached in ("deepest", "words", "disagreements"):
            vars(self).pop(cached, None)

    def __len__(self) -> int:
        return len(self.pool)

    def classes(self, row: int) -> list[str]:
        return self.definition.symbols(self.given[row])

    def decided_by(self, row: int, deepest: bool = False) -> list[str]:
        """For each of its classes; or what decided that it has none."""
        reviewed = ~np.isnan(self.verdicts[row])
        return [
            BY_REVIEW if reviewed[node] else BY_RULE if self.hits[row, node] else BY_MODEL
            for node in np.flatnonzero((self.deepest if deepest else self.given)[row]).tolist()
        ] or [BY_REVIEW if reviewed.any() else BY_MODEL if self.readable[row] else UNREAD]

    @cached_property
    def deepest(self) -> Flags:
        return self.definition.deepest(self.given)

    @cached_property
    def words(self) -> dict[int, str]:
        """By row, the words that speak for each of its deepest classes."""
        return supporting_words(self.model, self._seen, self.hits, self.deepest)

    @cached_property
    def disagreements(self) -> Disagreements:
        model, likely = self.model, self.likely.copy()
        for fingerprint, said in model.held_out.items():
            likely[self.pool.find(fingerprint)] = said
        alone = np.where(self.readable[:, None], model.probabilities(self._inputs, False), likely)
        earlier = EarlierReviews(self._reviews or (), model)
        vectors = self._seen.vectors()
        return Disagreements(model, earlier, vectors, likely, alone, self.hits, self.verdicts)

    @property
    def summary(self) -> str:
        tagged, unread = int(self.given.any(axis=1).sum()), int((~self.readable).sum())
        reviewed = int((~np.isnan(self.verdicts)).any(axis=1).sum())
        said = [f"{tagged:,} of {counted(len(self), 'patent')} have a class."]
        said += [f"Reviews decide {reviewed:,}."] * bool(reviewed)
        audited = sum(review.audited for review in self._reviews or ())
        said += [f"The audit's {audited:,} do not train or calibrate."] * bool(audited)
        said += [f"{unread:,} have no text that can be read."] * bool(unread)
        return " ".join(said + [UNCALIBRATED] * (not self.model.calibrated))
