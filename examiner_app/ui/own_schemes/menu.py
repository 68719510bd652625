"""The menus that open a scheme of your own, and that classify by one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from examiner_app.storage.locations import PACKED_SCHEME, built_in_schemes, own_schemes
from examiner_app.ui.own_schemes.review_window import ReviewOpener
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import message

if TYPE_CHECKING:
    from examiner_app.ui.own_schemes.window import SchemeEditor


class SchemesMenu(QMenu):
    def __init__(
        self,
        window: QWidget,
        state: AppState,
        selected_keys: Callable[[], list[int]],
        open_review: ReviewOpener,
    ) -> None:
        super().__init__("Your &own schemes", window)
        self._window, self._state = window, state
        self._selected_keys, self._open_review = selected_keys, open_review
        self.editors: dict[Path, SchemeEditor] = {}
        self.classify_by = QMenu("Classif&y by", window)
        self.aboutToShow.connect(self.list_schemes)
        self.classify_by.aboutToShow.connect(lambda: self._offer(self.classify_by, self.classify))

    def list_schemes(self) -> None:
        self._offer(self, self.open_editor)
        self.addSeparator()
        self.addAction("&New scheme", partial(self.start, None))
        self.addAction("From a &file…", self._import)

    def start(self, source: str | Path | None, then: Callable[[Path], None] | None = None) -> None:
        from examiner_app.ui.own_schemes import jobs  # loads SciPy

        failed, done = partial(message, self._window, "Examiner"), then or self.open_editor
        self._state.runner.run(
            "files", jobs.create, source, done=done, failed=failed, supersedes=False
        )

    def open_editor(self, path: Path) -> None:
        (editor := self._editor(path)).show()
        editor.activateWindow()

    def classify(self, path: Path) -> None:
        """The open patent, in a window that ranks by this scheme."""
        self._editor(path).review(self._state.document.patent)

    def _editor(self, path: Path) -> SchemeEditor:
        from examiner_app.ui.own_schemes.window import SchemeEditor  # loads SciPy

        def docket_keys() -> list[int]:
            if not (keys := self._selected_keys()):
                self._state.document.save(always=True)
            return keys or list(filter(None, [self._state.document.key]))

        if path not in self.editors:
            runner = self._state.runner
            self.editors[path] = SchemeEditor(
                self._window, runner, path, docket_keys, self._open_review
            )
        return self.editors[path]

    def _offer(self, menu: QMenu, chosen: Callable[[Path], None]) -> None:
        menu.clear()
        for name, path in own_schemes().items():
            menu.addAction(name.replace("&", "&&"), partial(chosen, path))
        for name in built_in_schemes().keys() - own_schemes():
            menu.addAction(f"{name} (built in)", partial(self.start, name, chosen))

    def _import(self) -> None:
        kinds = f"Schemes (*.csv *{PACKED_SCHEME});;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open a scheme", "", kinds)[0]:
            self.start(Path(name))
