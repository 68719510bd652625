"""Gather the views' opinions of a patent, and the candidates that they propose."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.corpus import Corpus
from examiner_app.artifacts.finished_patents import FinishedPatents
from examiner_app.domain.arrays import Ints
from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import BI_ENCODER, WORDS
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import View, ViewScores
from examiner_app.views.graph import GraphView
from examiner_app.views.neighbours import NeighboursView
from examiner_app.views.titles import TitlesView
from examiner_app.views.words import WordsView

if TYPE_CHECKING:
    from examiner_app.text.device import Device
    from examiner_app.views.transformer_pass import CloseReader

CANDIDATES_PER_VIEW = {
    WORDS: 120,
    TitlesView.name: 12,
    NeighboursView.name: 25,
    GraphView.name: 25,
    BI_ENCODER: 10,
}


@dataclass(frozen=True, eq=False)
class Candidates:
    """What the views have said of one patent."""

    encoded: EncodedPatent
    by_view: dict[str, ViewScores]
    read_closely: tuple[Passage, ...] = ()

    def candidates(self) -> Ints:
        proposals = (
            view_scores.top_labels[: CANDIDATES_PER_VIEW.get(name, 0)]
            for name, view_scores in self.by_view.items()
        )
        return np.unique(np.concatenate(list(proposals)))


class Panel:
    def __init__(self, bundle: Bundle, device: Device | None = None) -> None:
        self._device = device
        self.bundle, self._words = bundle, WordsView(bundle)
        self.finished = FinishedPatents()
        """Replaced whole, and never changed."""
        self._close_reader: CloseReader | None = None
        self._loading = threading.Lock()

    @property
    def corpora(self) -> list[Corpus]:
        return [*self.bundle.corpora, *filter(None, [self.finished.corpus])]

    @property
    def close_reader_ready(self) -> bool:
        return self._close_reader is not None

    def close_reader(self) -> CloseReader | None:
        """The first call imports torch, which takes seconds."""
        with self._loading:
            if self._close_reader is None and self.bundle.model.transformer:
                from examiner_app.views.transformer_pass import CloseReader

                self._close_reader = CloseReader(
                    self.bundle, self.bundle.model.transformer, self._device
                )
        return self._close_reader

    def hear(
        self, encoded_patents: Sequence[EncodedPatent], words_only: bool = False
    ) -> list[Candidates]:
        """Every view but the transformers."""
        views = [] if words_only else self._other_views()
        candidate_sets = []
        for encoded, by_words in zip(
            encoded_patents, self._words.consider_all(encoded_patents), strict=True
        ):
            by_view = {
                view.name: view_scores for view in views if (view_scores := view.consider(encoded))
            }
            candidate_sets.append(Candidates(encoded, {WORDS: by_words, **by_view}))
        return candidate_sets

    def hear_closely(
        self, candidate_sets: Sequence[Candidates], shortlists: Sequence[Ints]
    ) -> list[Candidates]:
        if not (reader := self.close_reader()):
            return list(candidate_sets)
        results = reader.consider_all(
            [candidates.encoded for candidates in candidate_sets], shortlists
        )
        return [
            replace(
                candidates,
                encoded=replace(
                    candidates.encoded, notes=candidates.encoded.notes + reader.device.notes
                ),
                by_view=candidates.by_view | result.by_view,
                read_closely=result.passages,
            )
            for candidates, result in zip(candidate_sets, results, strict=True)
        ]

    def _other_views(self) -> list[View]:
        bundle, corpora = self.bundle, self.corpora
        views: list[View] = [TitlesView(bundle, bundle.places)] if bundle.places else []
        if corpora:
            views.append(NeighboursView(bundle, corpora))
        if corpora and bundle.model.graph:
            views.append(GraphView(corpora))
        return views
