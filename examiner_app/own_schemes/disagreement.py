"""Where the rules, the model and earlier reviews disagree, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.docket import Document
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import percent
from examiner_app.own_schemes.model import THRESHOLD, SchemeModel
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.reviews import ReviewedPatent, verdict_table

KINDS = REVIEW, SIMILAR, RULE, MODEL = (
    "A review against the model",
    "A similar patent was reviewed otherwise",
    "A rule against the model",
    "The model without the rule",
)
SIMILAR_COSINE = 0.8
CLEARLY = 0.25
"""The model disagrees with a review where it gives that verdict less than this."""
MOST_REVIEWS = 2000


class EarlierReviews:
    def __init__(self, reviews: Sequence[ReviewedPatent], model: SchemeModel) -> None:
        reviews = reviews[-MOST_REVIEWS:]
        self.patents = PatentSet([review.patent for review in reviews], model.words)
        self.verdicts = verdict_table(reviews, model.definition)

    def nearest(self, vectors: Floats) -> Ints:
        """For each patent the most similar reviewed one, or -1. None is similar to itself."""
        found, reviewed = np.full(len(vectors), -1), self.patents.vectors().astype(np.float32)
        for part in chunks(len(vectors) if len(reviewed) else 0, 4096):
            cosines = vectors[part].astype(np.float32) @ reviewed.T
            cosines[cosines > 0.999] = 0
            found[part] = np.where(
                cosines.max(axis=1) >= SIMILAR_COSINE, cosines.argmax(axis=1), -1
            )
        return found


@dataclass(frozen=True, eq=False)
class Disagreements:
    """The arrays are patents by classes."""

    model: SchemeModel
    earlier: EarlierReviews
    vectors: Floats
    likely: Floats
    """Of a reviewed patent, as the model says without that review."""
    alone: Floats
    """Without the rules."""
    hits: Flags
    verdicts: Floats

    @cached_property
    def found(self) -> dict[str, Flags]:
        """For each of `KINDS`, where it holds."""
        open_, holds = np.isnan(self.verdicts), self.verdicts == 1
        given = np.where(open_, self.likely >= THRESHOLD, holds)
        theirs = np.vstack([self.earlier.verdicts, np.full(given.shape[1], np.nan)])[self._nearest]
        has_rule = np.array([rule is not None for rule in self.model.definition.rules])
        return {
            REVIEW: ~open_ & (np.where(holds, self.likely, 1 - self.likely) < CLEARLY),
            SIMILAR: ~np.isnan(theirs) & ((theirs == 1) != given),
            RULE: open_ & self.hits & (self.alone < THRESHOLD),
            MODEL: open_ & given & has_rule & ~self.hits,
        }

    def rows(self, kinds: Sequence[str] = KINDS) -> list[int]:
        """By kind, and within each the surest of the model first."""
        sureness, rows = np.abs(self.alone - THRESHOLD), dict[int, None]()
        for kind in kinds:
            found = np.flatnonzero(self.found[kind].any(axis=1))
            order = np.argsort(-(sureness * self.found[kind])[found].max(axis=1), kind="stable")
            rows |= dict.fromkeys(found[order].tolist())
        return list(rows)

    def reasons(self, row: int) -> list[str]:
        """A sentence for each kind, on the deepest class that it holds for."""
        scheme, sentences = self.model.definition.scheme, []
        for kind, found in self.found.items():
            if len(nodes := np.flatnonzero(found[row])):
                node = int(nodes[scheme.depths[nodes].argmax()])
                sentences.append(self._reason(kind, row, node, scheme.symbols[node]))
        return sentences

    def _reason(self, kind: str, row: int, node: int, symbol: str) -> str:
        likely, alone = percent(self.likely[row, node]), percent(self.alone[row, node])
        if kind == REVIEW:
            verdict = "gave" if self.verdicts[row, node] else "refused"
            rule = ", and its rule matches" * bool(self.hits[row, node])
            return f"The review {verdict} {symbol}, but the model says {likely}{rule}."
        if kind == SIMILAR:
            other = int(self._nearest[row])
            verdict = "given" if self.earlier.verdicts[other, node] else "refused"
            name = Document.of(self.earlier.patents[other]).id
            return f"The very similar {name} was {verdict} {symbol} in a review."
        if kind == RULE:
            return f"A rule or a printed symbol gives {symbol}, but the model alone says {alone}."
        return f"The model gives {symbol} {likely}, though its rule does not match."

    @cached_property
    def _nearest(self) -> Ints:
        return self.earlier.nearest(self.vectors)
