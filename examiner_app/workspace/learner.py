"""Let the examiner's finished patents vote in the neighbour views."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from examiner_app.artifacts.corpus import CorpusBuilder
from examiner_app.artifacts.finished_patents import FinishedPatent, FinishedPatents
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.workspace.workspace import Workspace

MANY = 500
"""So many finished patents take a quarter of a second to index."""


class _Classifier(Protocol):
    pipeline: Pipeline | None


class Learner:
    """The index is in memory only, so a deleted patent can linger in no file."""

    def __init__(self, classifier: _Classifier, workspace: Workspace) -> None:
        self._pipeline = classifier.pipeline
        self._workspace = workspace
        self._lock = threading.Lock()
        self._indexed: dict[int, int] = {}
        self._builder: CorpusBuilder | None = None

    def is_far_behind(self) -> bool:
        """Whether catching up takes seconds. If so no outdated review votes meanwhile."""
        versions, known = self._workspace.finished_versions(), self._indexed
        is_outdated = not known.items() <= versions.items()
        if not self._pipeline or len(versions) - len(known) * (not is_outdated) < MANY:
            return False
        if is_outdated:
            self._pipeline.finished, self._builder, self._indexed = FinishedPatents(), None, {}
        return True

    def catch_up(self) -> None:
        """Cheap when nothing has changed. New patents are added; any other change starts afresh."""
        with self._lock:
            versions, pipeline = self._workspace.finished_versions(), self._pipeline
            if versions == self._indexed or not pipeline:
                return
            builder, known, patents = self._builder, self._indexed, [*pipeline.finished.patents]
            if builder is None or not known.items() <= versions.items():
                builder = CorpusBuilder(
                    pipeline.bundle.model, SymbolPlacer(pipeline.scheme, pipeline.bundle.moves)
                )
                known, patents = {}, []

            def new() -> Iterator[Patent]:
                for patent in self._workspace.decided_patents(
                    k for k in versions if k not in known
                ):
                    patents.append(FinishedPatent.of(patent))
                    yield patent

            self._builder = None  # should the adding fail halfway
            builder.add(new())
            finished, corpus = FinishedPatents(patents), builder.corpus()
            corpus = corpus and replace(corpus, copies=finished.keys_of_copies)
            pipeline.finished = replace(finished, corpus=corpus)  # running rankings keep the old
            self._builder, self._indexed = builder, versions
