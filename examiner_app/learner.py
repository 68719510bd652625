"""Let the examiner's finished patents vote in the neighbour views."""

import threading

from examiner_app.bundle.corpus import CorpusBuilder
from examiner_app.classifier import Classifier
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.ranking.engine import Engine
from examiner_app.workspace import Workspace


class Learner:
    """The index is in memory only, so a deleted patent can linger in no file."""

    def __init__(self, classifier: Classifier, workspace: Workspace) -> None:
        self._engine, self._workspace, self._lock = classifier, workspace, threading.Lock()
        self._learned: dict[int, int] = {}
        self._builder: CorpusBuilder | None = None

    def catch_up(self) -> None:
        """Cheap when nothing has changed. New patents are added; any other change starts afresh."""
        with self._lock:
            lessons, engine = self._workspace.lessons(), self._engine
            if lessons == self._learned or not isinstance(engine, Engine):
                return
            builder, known = self._builder, self._learned
            if builder is None or not known.items() <= lessons.items():
                builder, known = CorpusBuilder(engine.bundle.model, SymbolPlacer(engine.scheme)), {}
            builder.add(self._workspace.decided_patents(key for key in lessons if key not in known))
            engine.panel.private = builder.corpus(private=True)
            self._builder, self._learned = builder, lessons
