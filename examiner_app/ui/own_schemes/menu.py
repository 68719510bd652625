"""The menu that opens a scheme of your own."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from examiner_app.storage.locations import built_in_schemes, schemes_folder
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.docket.export_dialog import CSV_FILES
from examiner_app.ui.own_schemes.review_window import ReviewOpener
from examiner_app.ui.widgets.controls import message


class SchemesMenu(QMenu):
    def __init__(self, window: QWidget, runner: JobRunner, open_review: ReviewOpener) -> None:
        super().__init__("Your &own schemes", window)
        self._open_review = open_review
        self._window, self._runner = window, runner
        self.editors: dict[Path, QWidget] = {}
        self.aboutToShow.connect(self.list_schemes)

    def list_schemes(self) -> None:
        self.clear()
        paths = sorted(file.parent for file in schemes_folder().glob("*/scheme.csv"))
        for path in paths:
            self.addAction(path.name.replace("&", "&&"), partial(self.open_editor, path))
        for name in built_in_schemes().keys() - {path.name for path in paths}:
            self.addAction(f"{name} (built in)", partial(self.start, name))
        self.addSeparator()
        self.addAction("&New scheme", partial(self.start, None))
        self.addAction("From a &CSV…", self._import)

    def start(self, source: str | Path | None) -> None:
        from examiner_app.ui.own_schemes import jobs  # loads SciPy

        failed = partial(message, self._window, "Examiner")
        self._runner.run(
            "files", jobs.create, source, done=self.open_editor, failed=failed, supersedes=False
        )

    def open_editor(self, path: Path) -> None:
        from examiner_app.ui.own_schemes.window import SchemeEditor  # loads SciPy

        if path not in self.editors:
            self.editors[path] = SchemeEditor(self._window, self._runner, path, self._open_review)
        self.editors[path].show()
        self.editors[path].activateWindow()

    def _import(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a scheme", "", CSV_FILES)[0]:
            self.start(Path(name))
