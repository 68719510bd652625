"""The labels that the views retrieve for a patent."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Ints
from examiner_app.domain.passages import Passage
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import ViewScores
from examiner_app.views.registry import VIEWS


@dataclass(frozen=True, eq=False)
class Candidates:
    encoded: EncodedPatent
    by_view: Mapping[str, ViewScores]
    reranked_passages: tuple[Passage, ...] = ()

    @cached_property
    def nodes(self) -> Ints:
        """The top labels of every view, ascending."""
        views = (view for view in VIEWS if view.name in self.by_view)
        tops = [self.by_view[view.name].top_labels[: view.candidates] for view in views]
        return np.unique(np.concatenate(tops))

    def without(self, *views: str) -> Candidates:
        kept = {name: scores for name, scores in self.by_view.items() if name not in views}
        return Candidates(self.encoded, kept)
