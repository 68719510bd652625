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
from examiner_app.text.encoded_patent import Reading
from examiner_app.views.base import Opinion, View
from examiner_app.views.graph import GraphView
from examiner_app.views.neighbours import NeighboursView
from examiner_app.views.titles import TitlesView
from examiner_app.views.words import WordsView

if TYPE_CHECKING:
    from examiner_app.text.device import Device
    from examiner_app.views.transformer_pass import CloseReader

PROPOSALS = {
    WORDS: 120,
    TitlesView.name: 12,
    NeighboursView.name: 25,
    GraphView.name: 25,
    BI_ENCODER: 10,
}


@dataclass(frozen=True, eq=False)
class Hearing:
    """What the views have said of one patent."""

    reading: Reading
    opinions: dict[str, Opinion]
    read_closely: tuple[Passage, ...] = ()

    def candidates(self) -> Ints:
        proposals = (
            opinion.favourites[: PROPOSALS.get(name, 0)] for name, opinion in self.opinions.items()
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

    def hear(self, readings: Sequence[Reading], words_only: bool = False) -> list[Hearing]:
        """Every view but the transformers."""
        views = [] if words_only else self._other_views()
        hearings = []
        for reading, by_words in zip(readings, self._words.consider_all(readings), strict=True):
            opinions = {view.name: opinion for view in views if (opinion := view.consider(reading))}
            hearings.append(Hearing(reading, {WORDS: by_words, **opinions}))
        return hearings

    def hear_closely(
        self, hearings: Sequence[Hearing], shortlists: Sequence[Ints]
    ) -> list[Hearing]:
        if not (reader := self.close_reader()):
            return list(hearings)
        results = reader.consider_all([hearing.reading for hearing in hearings], shortlists)
        return [
            replace(
                hearing,
                reading=replace(hearing.reading, notes=hearing.reading.notes + reader.device.notes),
                opinions=hearing.opinions | result.opinions,
                read_closely=result.passages,
            )
            for hearing, result in zip(hearings, results, strict=True)
        ]

    def _other_views(self) -> list[View]:
        bundle, corpora = self.bundle, self.corpora
        views: list[View] = [TitlesView(bundle, bundle.places)] if bundle.places else []
        if corpora:
            views.append(NeighboursView(bundle, corpora))
        if corpora and bundle.model.graph:
            views.append(GraphView(corpora))
        return views
