"""The main window: its layout, its events and its closing."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QMenu,
    QMessageBox,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from examiner_app.domain.errors import ExaminerError, StoreError
from examiner_app.ui.background import jobs
from examiner_app.ui.background.worker import WorkerProcess
from examiner_app.ui.shell.commands import CommandWindow
from examiner_app.ui.shell.crash import report_crash
from examiner_app.ui.shell.menus import add_menus
from examiner_app.ui.widgets.controls import button_for, message, named, small_button_for
from examiner_app.workspace.workspace import Workspace

BACKUP_MINUTES = 20
_BUTTONS = {
    "Accept": "Accept",
    "Reject": "Reject",
    "Add any symbol": "Add",
    "Accept the proposal": "Accept proposal",
    "Finish and go to the next": "Finish",
    "None of the classes": "None",
    "Confirm and go to the next": "Confirm",
}
_PAGE_BUTTONS = {
    "Previous page": "‹",
    "Next page": "›",
    "Zoom out": "−",
    "Zoom in": "+",
    "Rotate the page": "⟳",
}


class Window(CommandWindow):
    def __init__(self, worker: WorkerProcess, workspace: Workspace) -> None:
        super().__init__(worker, workspace, _open_review)
        self.commands, self._may_lose_draft, self._closing = add_menus(self), False, False
        self._has_loaded = False
        self._splitters: dict[str, QSplitter] = {}
        self._lay_out()
        self._connect()
        self.state.bundle.load()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        content = event.mimeData()
        if all(url.isLocalFile() for url in content.urls()) and (
            content.hasUrls() or content.hasText()
        ):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        text = event.mimeData().text()
        event.setDropAction(Qt.DropAction.CopyAction)
        self.perform(
            lambda: self.file_commands.open_files(paths) if paths else self.patent.paste(text)
        )

    def changeEvent(self, event: QEvent) -> None:
        if (
            event.type() is QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.state.bundle.info
        ):
            self.state.decisions.refresh()
            self.docket.reload()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(editor.close() for editor in self.own_schemes.editors.values()):
            event.ignore()
            return
        try:
            self.patent.flush()
            self.state.document.save()
        except ExaminerError as error:
            if not self._may_lose_draft:
                self._may_lose_draft = True
                message(
                    self,
                    "The draft is not saved",
                    f"{error}\n\nCopy the text somewhere safe, then close again.",
                )
                event.ignore()
                return
        self._closing = self.file_commands.busy
        if self._closing:
            self.status.showMessage("Examiner closes as soon as the files are done.")
            event.ignore()
            return
        layout = {name: splitter.saveState() for name, splitter in self._splitters.items()} | {
            "geometry": self.saveGeometry()
        }
        with suppress(StoreError):
            self.state.workspace.prefer(
                patent=str(self.state.document.key or ""),
                **{name: bytes(state.data()).hex() for name, state in layout.items()},
            )
        self.training.shut_down()
        self.state.runner.close()
        with suppress(StoreError, OSError):  # the work itself is on disk already
            self.state.workspace.back_up()

    def _close_if_done(self) -> None:
        """A job that ended in a message keeps the window open, so that it is read."""
        if self._closing and not self.file_commands.busy:
            self._closing = False
            if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
                self.close()

    def _back_up(self) -> None:
        failed = partial(message, self, "No backup was made")
        self.state.runner.run("backup", jobs.back_up, failed=failed)

    def _lay_out(self) -> None:
        def stored(name: str) -> QByteArray:
            return QByteArray(bytes.fromhex(self.state.workspace.preference(name)))

        def split(name: str, orientation: Qt.Orientation, parts: dict[QWidget, int]) -> QSplitter:
            splitter = self._splitters[name] = QSplitter(
                orientation, childrenCollapsible=False, handleWidth=6
            )
            for widget in parts:
                splitter.addWidget(widget)
            splitter.setSizes([100 * share for share in parts.values()])
            splitter.restoreState(stored(name))
            return splitter

        left = split("left", Qt.Orientation.Vertical, {self.patent: 68, self.docket: 32})
        right = split("right", Qt.Orientation.Vertical, {self.scheme: 52, self.evidence: 48})
        columns = split(
            "columns", Qt.Orientation.Horizontal, {left: 33, self.labels: 39, right: 28}
        )
        self.setCentralWidget(central := QWidget())
        rows = QVBoxLayout(central)
        rows.setContentsMargins(6, 4, 6, 0)
        rows.addWidget(columns, 1)
        rows.addWidget(self.training)
        self.setStatusBar(self.status)
        self.setWindowTitle("Examiner")
        self.setAcceptDrops(True)
        samples = named(QPushButton("Samples"), "Sample drafts")
        samples.setMenu(self.findChildren(QMenu, "Samples")[0])
        for button in (samples, button_for(self.commands["Open"], "Open…")):
            self.patent.header.addWidget(button)
        for name, text in _BUTTONS.items():
            if name in self.commands:
                self.labels.buttons.addWidget(
                    button_for(self.commands[name], text, name.endswith("next"))
                )
        self.labels.buttons.insertStretch(3)
        for name, text in {"Back": "←", "Forward": "→"}.items():
            self.evidence.header.addWidget(small_button_for(self.commands[name], text))
        for name, text in _PAGE_BUTTONS.items():
            self.pages.buttons.addWidget(small_button_for(self.commands[name], text))
        # Elsewhere Space presses buttons and ticks boxes.
        if support := self.commands.get("Set or clear a claim's support"):
            support.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.claims.grid.addAction(support)
            self.claims.grid.doubleClicked.connect(
                lambda cell: support.trigger() if cell.column() else None
            )
        self._offer_tabs()
        if not self.restoreGeometry(stored("geometry")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1600, 960)))
        self.patent.editor.setFocus()

    def _connect(self) -> None:
        state = self.state
        state.bundle.changed.connect(self._bundle_changed)
        state.runner.job_ended.connect(self._close_if_done)
        backups = QTimer(self, interval=BACKUP_MINUTES * 60_000)
        backups.timeout.connect(self._back_up)
        backups.start()
        state.runner.failed.connect(self.status.say)
        state.runner.crashed.connect(lambda trace: report_crash(self, trace))
        self.evidence.place_wanted.connect(self.scheme.go_to)
        self.evidence.passage_wanted.connect(self.show_passage)
        self.evidence.patent_wanted.connect(self.open_similar)
        self.scheme.search.picked.connect(self.evidence.visit)
        for signal in (state.document.opened, state.document.edited):
            signal.connect(self._offer_tabs)
        self.patent.file_pasted.connect(lambda pasted: self.file_commands.open_files([pasted]))
        self.file_commands.said.connect(self.status.say)
        self.file_commands.progressed.connect(self.status.show_progress)
        self.file_commands.arrived.connect(self.go_to_labels)
        self.status.stop.clicked.connect(self.file_commands.stop)
        self.status.get_scheme.clicked.connect(self.build)
        QApplication.styleHints().colorSchemeChanged.connect(self._repaint)

    def _offer_tabs(self) -> None:
        patent, own = self.state.document.patent, self.state.workspace.own_scheme
        self.patent.offer_tab(self.claims, bool(patent and patent.claims) and not own)
        self.scheme.offer_tab(self.pages, bool(patent and patent.pdf))

    def _bundle_changed(self) -> None:
        assert self.state.bundle.info
        self.status.describe(self.state.bundle.scheme, self.state.bundle.info.patents)
        self._back_up()
        is_done = self.state.decisions.review.finished and self._has_loaded
        self._has_loaded = True
        if self.state.workspace.own_scheme and (not self.state.document.patent or is_done):
            for key in self.state.workspace.find(show="unfinished")[:1]:
                self.state.document.open(key)
        if fault := self.state.bundle.info.fault:
            message(
                self,
                "The bundle cannot be used",
                f"{fault}\n\nUntil then Examiner ranks with its shipped weights alone.",
            )


def _open_review(bundle: Path, reviews: Path, retrain: Callable[[], None]) -> Window:
    """The same window, on a scheme of your own."""
    window = Window(WorkerProcess(bundle, reviews), Workspace(reviews))
    window.setWindowTitle(f"Examiner: {reviews.parent.name}")
    window.retrain_wanted.connect(retrain)
    window.show()
    window.go_to_labels()
    return window
