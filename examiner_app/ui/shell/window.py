"""The main window: the panes around one desk."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMainWindow,
    QMenu,
    QMessageBox,
    QPushButton,
    QSplitter,
    QWidget,
)

from examiner_app.domain.decision import Review
from examiner_app.domain.errors import ExaminerError, InputError, StoreError
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.background.worker import WorkerProcess
from examiner_app.ui.docket.file_commands import FileCommands
from examiner_app.ui.docket.pane import DocketPane
from examiner_app.ui.evidence.pane import EvidencePane
from examiner_app.ui.labels.decision_commands import DecisionCommands
from examiner_app.ui.labels.history_dialog import HistoryDialog
from examiner_app.ui.labels.pane import LabelPane
from examiner_app.ui.labels.review_commands import give_labels, standing_labels
from examiner_app.ui.own_schemes.menu import SchemesMenu
from examiner_app.ui.patent.pane import PatentPane
from examiner_app.ui.patent.sections_dialog import SectionsDialog
from examiner_app.ui.setup.build_dialog import BuildDialog
from examiner_app.ui.setup.changes_dialog import ChangesDialog
from examiner_app.ui.shell.crash import report_crash
from examiner_app.ui.shell.menus import add_menus
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.tree.pane import TreePane
from examiner_app.ui.widgets.controls import Form, button_for, message, named
from examiner_app.ui.widgets.status_bar import StatusBar
from examiner_app.ui.widgets.theme import apply_theme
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


class Window(QMainWindow):
    retrain_wanted = Signal()

    def __init__(self, worker: WorkerProcess, workspace: Workspace) -> None:
        super().__init__()
        if not workspace.own_scheme:
            apply_theme(workspace.preference("theme", "System"))
        self.state = state = AppState(workspace, JobRunner(worker))
        self.patent, self.docket, self.labels = (
            PatentPane(state),
            DocketPane(state),
            LabelPane(state),
        )
        self.scheme, self.evidence, self.status = TreePane(state), EvidencePane(state), StatusBar()
        self.decision_commands, self.file_commands = (
            DecisionCommands(state, self),
            FileCommands(state, self.docket, self),
        )
        self.own_schemes = SchemesMenu(self, state.background)
        self.commands, self._may_lose_draft, self._closing = add_menus(self), False, False
        self._splitters: dict[str, QSplitter] = {}
        self._lay_out()
        self._connect()
        state.load_bundle()

    def resume(self) -> None:
        """Go on with the patent that was on the desk."""
        key = int(self.state.workspace.preference("patent") or 0)
        if self.state.workspace.entry(key):
            self.state.open(key)
            self.go_to_labels()

    def perform(self, command: Callable[[], object]) -> None:
        """A refusal goes to the status bar; a failure to save must not be overlooked."""
        self.status.clearMessage()
        try:
            self.patent.flush()
            if isinstance(said := command(), str):
                self.status.say(said)
        except StoreError as error:
            message(self, "Not saved", str(error))
        except ExaminerError as error:
            self.status.say(str(error))

    def new_draft(self) -> None:
        self.state.start_draft()
        self.patent.editor.setFocus()

    def paste(self) -> None:
        self.patent.paste(QApplication.clipboard().text())

    def show_sample(self, path: Path) -> None:
        self.state.start_draft(path.read_text("utf-8"))
        self.go_to_labels()

    def correct_sections(self) -> None:
        SectionsDialog(self, self.state).open()

    def show_history(self) -> None:
        HistoryDialog(self, self.state).open()

    def build(self) -> None:
        BuildDialog(self, self.state).open()

    def undo_build(self) -> None:
        def done(report: list[str]) -> None:
            self.state.load_bundle()
            self.status.say(" ".join(report))

        self.state.background.run("build", jobs.build, {"undo": True}, done=done)

    def go_to_labels(self) -> None:
        self.scheme.search.clear()
        self.labels.list.setFocus()

    def finish(self) -> str:
        self.state.decide(Review.finish)
        name = self.patent.name.text()
        self.go_to_labels()
        return f"Finished {name}." + (
            "" if self.docket.open_next_unfinished() else " No other patent is waiting."
        )

    def review_as(self, row: int | None = None) -> str | None:
        """What stands; or one row's class alone, from 1; or with 0, none."""
        rows = self.labels.rows
        if row and row > len(rows):
            raise InputError(f"There is no row {row}.")
        give_labels(
            self.state,
            standing_labels(self.state) if row is None else [rows[row - 1].symbol] if row else [],
        )
        self.go_to_labels()
        return None if self.docket.open_next_unfinished() else self.retrain()

    def retrain(self) -> str:
        self.retrain_wanted.emit()
        return "Retraining. The queue will follow the new model."

    def ask_for_reviewer(self) -> None:
        name = named(QLineEdit(self.state.workspace.reviewer), "Reviewer's name")
        form = Form(
            self,
            "Name to record with your decisions",
            "Save",
            lambda: self.state.workspace.prefer(reviewer=name.text().strip()),
        )
        form.body.addWidget(name)
        form.open()
        name.setFocus()

    def choose_theme(self, name: str) -> None:
        self.state.workspace.prefer(theme=name)
        self._repaint()

    def show_keys(self) -> None:
        keys = (
            f"{action.shortcut().toString()}\t{name}"
            for name, action in self.commands.items()
            if len(action.shortcut().toString()) == 1
        )
        hint = "Letter keys work wherever you are not typing. Esc takes you to the labels.\n"
        message(self, "Keys", "\n".join([hint, *keys]), QMessageBox.Icon.NoIcon)

    def show_about(self) -> None:
        def show(texts: tuple[str, str]) -> None:
            message(self, "About Examiner", texts[0], QMessageBox.Icon.NoIcon, details=texts[1])

        self.state.background.run("about", jobs.about, done=show)

    def show_changes(self) -> None:
        self.state.background.run(
            "about", jobs.changes, done=lambda found: ChangesDialog(self, *found).open()
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        content = event.mimeData()
        if all(url.isLocalFile() for url in content.urls()) and (
            content.hasUrls() or content.hasText()
        ):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths, text = (
            [Path(url.toLocalFile()) for url in event.mimeData().urls()],
            event.mimeData().text(),
        )
        event.setDropAction(Qt.DropAction.CopyAction)
        self.perform(
            lambda: self.file_commands.open_files(paths) if paths else self.patent.paste(text)
        )

    def changeEvent(self, event: QEvent) -> None:
        if (
            event.type() is QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.state.loaded
        ):
            self.state.refresh()
            self.docket.reload()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(editor.close() for editor in self.own_schemes.editors.values()):
            event.ignore()
            return
        try:
            self.patent.flush()
            self.state.save()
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
                patent=str(self.state.key or ""),
                **{name: bytes(state.data()).hex() for name, state in layout.items()},
            )
        self.state.background.close()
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
        self.state.background.run("backup", jobs.back_up, failed=failed)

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
        columns.setContentsMargins(6, 4, 6, 0)
        self.setCentralWidget(columns)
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
        if not self.restoreGeometry(stored("geometry")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1600, 960)))
        self.patent.editor.setFocus()

    def _connect(self) -> None:
        state = self.state
        state.bundle_changed.connect(self._bundle_changed)
        state.background.job_ended.connect(self._close_if_done)
        backups = QTimer(self, interval=BACKUP_MINUTES * 60_000)
        backups.timeout.connect(self._back_up)
        backups.start()
        state.background.failed.connect(self.status.say)
        state.background.crashed.connect(lambda trace: report_crash(self, trace))
        self.evidence.place_wanted.connect(self.scheme.go_to)
        self.evidence.passage_wanted.connect(self.patent.go_to)
        self.patent.file_pasted.connect(lambda pasted: self.file_commands.open_files([pasted]))
        self.file_commands.said.connect(self.status.say)
        self.file_commands.progressed.connect(self.status.show_progress)
        self.file_commands.arrived.connect(self.go_to_labels)
        self.status.stop.clicked.connect(self.file_commands.stop)
        self.status.get_scheme.clicked.connect(self.build)
        QApplication.styleHints().colorSchemeChanged.connect(self._repaint)

    def _bundle_changed(self) -> None:
        assert self.state.loaded
        self.status.describe(self.state.loaded)
        self._back_up()
        if self.state.workspace.own_scheme and (
            not self.state.patent or self.state.review.finished
        ):
            for key in self.state.workspace.find(show="unfinished")[:1]:
                self.state.open(key)
        if fault := self.state.loaded.fault:
            message(
                self,
                "The bundle cannot be used",
                f"{fault}\n\nUntil then Examiner ranks with its shipped weights alone.",
            )

    def _repaint(self) -> None:
        apply_theme(self.state.workspace.preference("theme", "System"))
        self.scheme.light()
        self.evidence.fill()
        self.patent.repaint_explanations()
