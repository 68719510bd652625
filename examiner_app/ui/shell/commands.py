"""The panes of a window, and what its menus and buttons do."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QMessageBox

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
from examiner_app.ui.own_schemes.review_window import ReviewOpener
from examiner_app.ui.patent.pane import PatentPane
from examiner_app.ui.patent.sections_dialog import SectionsDialog
from examiner_app.ui.setup.build_dialog import BuildDialog
from examiner_app.ui.setup.changes_dialog import ChangesDialog
from examiner_app.ui.setup.training_bar import TrainingBar
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.tree.pane import TreePane
from examiner_app.ui.widgets.controls import Form, message, named
from examiner_app.ui.widgets.status_bar import StatusBar
from examiner_app.ui.widgets.theme import apply_theme
from examiner_app.workspace.workspace import Workspace


class CommandWindow(QMainWindow):
    retrain_wanted = Signal()
    commands: dict[str, QAction]

    def __init__(
        self, worker: WorkerProcess, workspace: Workspace, open_review: ReviewOpener
    ) -> None:
        super().__init__()
        if not workspace.own_scheme:
            apply_theme(workspace.preference("theme", "System"))
        self.state = state = AppState(workspace, JobRunner(worker))
        self.patent = PatentPane(state)
        self.docket = DocketPane(state)
        self.labels = LabelPane(state)
        self.scheme, self.evidence, self.status = TreePane(state), EvidencePane(state), StatusBar()
        self.decision_commands = DecisionCommands(state, self)
        self.file_commands = FileCommands(state, self.docket, self)
        self.training = TrainingBar(self, state)
        self.own_schemes = SchemesMenu(self, state.runner, open_review)

    def resume(self) -> None:
        """Go on with the patent that was open."""
        key = int(self.state.workspace.preference("patent") or 0)
        if self.state.workspace.entry(key):
            self.state.document.open(key)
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
        self.state.document.start_draft()
        self.patent.editor.setFocus()

    def paste(self) -> None:
        self.patent.paste(QApplication.clipboard().text())

    def show_sample(self, path: Path) -> None:
        self.state.document.start_draft(path.read_text("utf-8"))
        self.go_to_labels()

    def correct_sections(self) -> None:
        SectionsDialog(self, self.state).open()

    def show_history(self) -> None:
        HistoryDialog(self, self.state).open()

    def build(self) -> None:
        BuildDialog(self, self.state).open()

    def undo_build(self) -> None:
        def done(report: list[str]) -> None:
            self.state.bundle.load()
            self.status.say(" ".join(report))

        self.state.runner.run("build", jobs.build, {"undo": True}, done=done)

    def go_to_labels(self) -> None:
        self.scheme.search.clear()
        self.labels.list.setFocus()

    def finish(self) -> str:
        self.state.decisions.decide(Review.finish)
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

        self.state.runner.run("about", jobs.about, done=show)

    def show_changes(self) -> None:
        self.state.runner.run(
            "about", jobs.changes, done=lambda found: ChangesDialog(self, *found).open()
        )

    def _repaint(self) -> None:
        apply_theme(self.state.workspace.preference("theme", "System"))
        self.scheme.light()
        self.evidence.fill()
        self.patent.repaint_explanations()
