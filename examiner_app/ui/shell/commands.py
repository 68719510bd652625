"""The panes of a window, and what its menus and buttons do."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QMessageBox

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.coverage import describe_gaps
from examiner_app.domain.decision import Review
from examiner_app.domain.errors import ExaminerError, InputError, StoreError
from examiner_app.domain.passages import Passage
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import SimilarPatent
from examiner_app.domain.rule_check import breaches, overrule
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.background.worker import WorkerProcess
from examiner_app.ui.claims.pane import ClaimsPane
from examiner_app.ui.docket.file_commands import FileCommands
from examiner_app.ui.docket.pane import DocketPane
from examiner_app.ui.evidence.compare_dialog import CompareDialog
from examiner_app.ui.evidence.pane import EvidencePane
from examiner_app.ui.evidence.similar_dialog import SimilarDialog
from examiner_app.ui.labels.decision_commands import DecisionCommands
from examiner_app.ui.labels.history_dialog import HistoryDialog
from examiner_app.ui.labels.pane import LabelPane
from examiner_app.ui.labels.review_commands import give_labels, standing_labels
from examiner_app.ui.labels.rules_dialog import RulesDialog
from examiner_app.ui.labels.sheet_dialog import SheetDialog
from examiner_app.ui.own_schemes.menu import SchemesMenu
from examiner_app.ui.own_schemes.review_window import ReviewOpener
from examiner_app.ui.pages.pane import PagesPane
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
        self.claims, self.pages = ClaimsPane(state), PagesPane(state)
        self.patent.add_tab("Claims", self.claims)
        self.scheme.add_tab("Pages", self.pages)
        self.decision_commands = DecisionCommands(state, self)
        self.file_commands = FileCommands(state, self.docket, self)
        self.training = TrainingBar(self, state)
        self.own_schemes = SchemesMenu(self, state, self.docket.selected_keys, open_review)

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
        self.patent.focus_text()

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

    def show_claims(self) -> None:
        """Or, if they are on show, the text again."""
        if self.claims.grid.hasFocus():
            self.patent.show_tab(self.patent.text_page)
            self.state.results.show_part()
            self.go_to_labels()
            return
        if not (self.state.document.patent and self.state.document.patent.claims):
            raise InputError("No claims were found. Correct the sections, if there are some.")
        self.patent.show_tab(self.claims)
        self.claims.grid.setFocus()

    def show_pages(self) -> None:
        """Or, if they are on show, the tree again."""
        self.pages.step(0)
        if self.pages.isVisible():
            self.scheme.show_tab(self.scheme.tree_page)
            self.go_to_labels()
        else:
            self.scheme.show_tab(self.pages)
            self.pages.view.setFocus()

    def show_passage(self, passage: Passage) -> None:
        self.patent.go_to(passage)
        if (patent := self.state.document.patent) and patent.pdf:
            self.scheme.show_tab(self.pages)
            self.pages.go_to(patent.page_at(passage.spans[-1][0]))

    def show_support(self) -> None:
        label = self.state.results.suggestion(self.state.results.selected_place())
        if not (label and label.passage and self.state.results.current):
            raise InputError("No passage is known to support this place.")
        self.show_passage(label.passage)

    def start_finding(self) -> None:
        """In the scheme if that has the focus, else in the patent."""
        if self.scheme.tree.hasFocus() or self.scheme.search.hasFocus():
            self.scheme.start_search()
        else:
            self.patent.start_finding()

    def compare(self) -> None:
        dialog = CompareDialog(self, self.state)
        dialog.place_wanted.connect(self.evidence.visit)
        dialog.patent_wanted.connect(self.open_similar)
        dialog.open()

    def open_similar(self, similar: SimilarPatent | None = None) -> None:
        """By default the nearest that has the selected symbol, else the nearest of all."""
        results, key = self.state.results, self.state.document.key
        nearest = [
            *(results.evidence.precedents if results.evidence else ()),
            *results.ranking.similar,
        ]
        if not (similar := similar or next(iter(nearest), None)):
            raise InputError("No similar patent is known. Import labelled patents to see some.")

        def show(patent: Patent) -> None:
            if key in (None, self.state.document.key):
                SimilarDialog(QApplication.activeModalWidget() or self, self.state, patent).open()

        self.state.runner.run("compare", jobs.open_similar, similar, done=show)

    def show_sheet(self) -> None:
        SheetDialog(self, self.state).open()

    def finish(self) -> str | None:
        rules, review = rulebook_of(self.state.bundle.scheme), self.state.decisions.review
        if not (review.may_finish and (broken := breaches(rules, review))):
            return self._finish(Review.finish)

        def finish_anyway(reason: str) -> None:
            # Another window may have changed the symbols meanwhile.
            self.status.say(
                self._finish(lambda now: overrule(now, breaches(rules, now), reason).finish())
            )

        RulesDialog(self, broken, finish_anyway).open()
        return None

    def _finish(self, change: Callable[[Review], Review]) -> str:
        self.state.decisions.decide(change)
        said, review = [f"Finished {self.patent.name.text()}."], self.state.decisions.review
        conflicts = rulebook_of(self.state.bundle.scheme).conflicts(review.allocation)
        said += [c.sentence for c in conflicts if not c.enforced][:1]
        said += describe_gaps(self.state.results.ranking, review)
        self.go_to_labels()
        return " ".join(
            said + ["No other patent is waiting."] * (not self.docket.open_next_unfinished())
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
