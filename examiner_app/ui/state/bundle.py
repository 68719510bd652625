"""The bundle that the worker has open."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from examiner_app.domain.errors import InputError
from examiner_app.domain.scheme import Scheme
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner


class OpenBundle(QObject):
    changed = Signal()
    classes_renamed = Signal()
    """An own scheme has other symbols than before."""

    def __init__(self, runner: JobRunner) -> None:
        super().__init__()
        self._runner = runner
        self.info: jobs.BundleInfo | None = None

    @property
    def scheme(self) -> Scheme:
        if not self.info:
            raise InputError("The model is still loading.")
        return self.info.scheme

    def load(self, path: Path | None = None) -> None:
        def loaded(info: jobs.BundleInfo) -> None:
            before, self.info = self.info, info
            self.changed.emit()
            if before and info.scheme.own and before.scheme.symbols != info.scheme.symbols:
                self.classes_renamed.emit()
            self._runner.run("warm", jobs.warm_up)

        self._runner.run("bundle", jobs.describe_bundle, path, done=loaded)
