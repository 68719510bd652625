"""Let the examiner's finished patents vote in the neighbour views."""

import threading
from collections.abc import Iterator
from dataclasses import replace

from examiner_app.api.classifier import Classifier
from examiner_app.artifacts.corpus import CorpusBuilder
from examiner_app.artifacts.finished_patents import Finished, FinishedPatents
from examiner_app.classify.pipeline import Engine
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.workspace.workspace import Workspace


class Learner:
    """The index is in memory only, so a deleted patent can linger in no file."""

    def __init__(self, classifier: Classifier, workspace: Workspace) -> None:
        self._engine, self._workspace, self._lock = classifier, workspace, threading.Lock()
        self._learned: dict[int, int] = {}
        self._builder: CorpusBuilder | None = None

    def catch_up(self) -> None:
        """Cheap when nothing has changed. New patents are added; any other change starts afresh."""
        with self._lock:
            finished_versions, engine = self._workspace.finished_versions(), self._engine
            if finished_versions == self._learned or not isinstance(engine, Engine):
                return
            builder, known, patents = self._builder, self._learned, [*engine.panel.finished.patents]
            if builder is None or not known.items() <= finished_versions.items():
                builder = CorpusBuilder(engine.bundle.model, SymbolPlacer(engine.scheme))
                known, patents = {}, []

            def new() -> Iterator[Patent]:
                for patent in self._workspace.decided_patents(
                    k for k in finished_versions if k not in known
                ):
                    patents.append(Finished.of(patent))
                    yield patent

            self._builder = None  # should the adding fail halfway
            builder.add(new())
            finished, corpus = FinishedPatents(patents), builder.corpus()
            corpus = corpus and replace(corpus, copies=finished.keys_of_copies)
            engine.panel.finished = replace(finished, corpus=corpus)
            self._builder, self._learned = builder, finished_versions
