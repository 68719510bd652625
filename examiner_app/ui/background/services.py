"""What the worker process keeps open between jobs."""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from examiner_app.api.classifier import Classifier
from examiner_app.classify.successors import Reclassifier
from examiner_app.workspace.learner import Learner
from examiner_app.workspace.workspace import Workspace

if TYPE_CHECKING:
    from examiner_app.own_schemes.project import SchemeProject


class Services:
    def __init__(self, workspace: Path | None) -> None:
        self._workspace_path, self._lock = workspace, threading.RLock()
        self._projects: dict[Path, SchemeProject] = {}

    @cached_property
    def workspace(self) -> Workspace:
        """Opened on first use: until then the window may be restoring it."""
        path = self._workspace_path
        return self.project(path.parent).workspace if path else Workspace()

    def reclassifier(self) -> Reclassifier | None:
        classifier = self.classifier()
        return classifier.reclassifier if classifier.pipeline else None

    def project(self, path: Path) -> SchemeProject:
        from examiner_app.own_schemes.project import SchemeProject

        with self._lock:
            if path not in self._projects:
                self._projects[path] = SchemeProject(path)
            return self._projects[path]

    def open_bundle(self, bundle: Path | None) -> None:
        """With a damaged bundle the window must still open, so that it can be built again."""
        with self._lock:
            self._classifier, fault = Classifier.open_or_starter(bundle)
            self.fault = str(fault or "")
            self._learner: Learner | None = None

    def learner(self) -> Learner:
        with self._lock:
            self._learner = self._learner or Learner(self._classifier, self.workspace)
            return self._learner

    def classifier(self, up_to_date: bool = False) -> Classifier:
        """Up to date, it knows every patent that has been finished, in any window."""
        with self._lock:
            learner, classifier = self.learner(), self._classifier
        if up_to_date:
            learner.catch_up()
        return classifier
