"""The scheme editor's window, which runs its pages' jobs and opens the review window."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QMessageBox,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from examiner_app.domain.errors import ExaminerError, UnclearColumns
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.storage.locations import REVIEWS
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.docket.columns_dialog import ColumnsDialog
from examiner_app.ui.own_schemes import answer_jobs, jobs
from examiner_app.ui.own_schemes.answer_page import AnswerPage
from examiner_app.ui.own_schemes.audit_page import AuditPage
from examiner_app.ui.own_schemes.classes_page import ClassesPage
from examiner_app.ui.own_schemes.dialogs import NumbersDialog, PackDialog
from examiner_app.ui.own_schemes.disagreements_page import DisagreementsPage
from examiner_app.ui.own_schemes.models_page import ModelsPage
from examiner_app.ui.own_schemes.page_support import ask_where_to_save
from examiner_app.ui.own_schemes.review_window import ReviewOpener, ReviewWindow
from examiner_app.ui.widgets.controls import button, message, named
from examiner_app.ui.widgets.status_bar import StatusBar


class SchemeEditor(QMainWindow):
    def __init__(
        self,
        parent: QWidget,
        runner: JobRunner,
        path: Path,
        docket_keys: Callable[[], list[int]],
        open_review: ReviewOpener,
    ) -> None:
        super().__init__(parent)
        self._docket_keys, self._open_review = docket_keys, open_review
        self._runner, self.path, self._queue = runner, path, f"scheme {path}"
        self.state: jobs.State | None = None
        self.review_window: ReviewWindow | None = None
        self.status, self.tabs = StatusBar(), named(QTabWidget(), "Pages")
        self.classes, self.models = ClassesPage(runner, path), ModelsPage(runner)
        self.answer = AnswerPage(path.name, self._run, self.status.say)
        self.disagreements, self.audit = DisagreementsPage(self._run), AuditPage(self._run)
        self._warned, self._page = "", QWidget()
        self.train_button = button("&Train", self.train)
        self.bring_back = QPushButton("&Bring back ▾")
        self._lay_out()
        self._connect()
        self._refresh()

    def choose_patents(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Patents to tag and to learn from")[0]:
            self._set_corpus(list(map(Path, names)), {})

    def import_tags(self) -> None:
        kinds = "Tables (*.xlsx *.xls *.csv *.tsv);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "A tagged spreadsheet", "", kinds)[0]:
            self._run(jobs.import_tags, Path(name), done=self._report)

    def export_scheme(self) -> None:
        if path := ask_where_to_save(self, "Save the classes", self.path.name, {".csv": "CSV"}):
            self._run(jobs.export_scheme, path)

    def pack(self) -> None:
        assert self.state
        chosen = partial(self._run, jobs.pack, done=self._report)
        PackDialog(self, self.path.name, len(self.state.reviews), chosen).open()

    def train(self) -> None:
        def trained(said: str) -> None:
            if self.tabs.currentWidget() is self.classes:
                self.tabs.setCurrentWidget(self.models)
            self._changed(said)

        self._run(jobs.train, self.models.options, done=trained)

    def review(self, patent: Patent | int | None = None) -> None:
        """On a patent, or on one of the scheme's docket by its key; by default on the queue."""
        self.classes.flush()
        if not (self.review_window and self.review_window.isVisible()):
            self.review_window = self._open_review(self.path, self.path / REVIEWS, self._retrain)
        document = self.review_window.state.document
        if patent:
            document.open(patent) if isinstance(patent, int) else document.look_at(patent)
        self.review_window.activateWindow()

    def changeEvent(self, event: QEvent) -> None:
        """Reviews are made in another window, and a command may have changed anything."""
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow() and self.state:
            self._refresh()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.classes.flush()
        if self.classes.fault not in ("", self._warned):
            self._warned = self.classes.fault
            message(
                self,
                "Not saved",
                f"{self.classes.fault}\n\nMend it, or close again to drop the change.",
            )
            event.ignore()
        elif self.review_window and self.review_window.isVisible():
            event.setAccepted(self.review_window.close())

    def _run(
        self, job: Callable[..., Any], *arguments: Any, done: Callable[[Any], None] | None = None
    ) -> None:
        def finished(result: Any) -> None:
            self.status.end_progress()
            (done or self._changed)(result)
            if done:  # the job may have trained a model on its way
                self._refresh()

        def failed(why: str) -> None:
            self.status.end_progress()
            message(self, self.path.name, why)

        def start(_: object) -> None:
            self._runner.run(
                self._queue,
                job,
                self.path,
                *arguments,
                done=finished,
                failed=failed,
                progress=self.status.show_progress,
                supersedes=False,
            )

        self.classes.flush()
        if self.classes.fault:
            failed(self.classes.fault)
        else:  # once the edits are on disk
            self._runner.run("files", jobs.nothing, done=start, failed=failed, supersedes=False)

    def _stop(self) -> None:
        self._runner.cancel(self._queue)
        self.status.end_progress()

    def _changed(self, said: str) -> None:
        self.status.say(said)
        self._refresh()

    def _report(self, said: str) -> None:
        """For what must not be overlooked."""
        message(self, self.path.name, said, QMessageBox.Icon.Information)

    def _retrain(self) -> None:
        """Without patents there is no queue, and the examples are all that can change."""
        if self.state and self.state.patents:
            self.train()
        elif self.review_window:
            self.review_window.state.bundle.load(self.path)

    def _set_corpus(self, paths: Sequence[Path], columns: Mapping[str, str]) -> None:
        def done(outcome: str | UnclearColumns) -> None:
            if isinstance(outcome, UnclearColumns):
                ColumnsDialog(self, outcome, partial(self._set_corpus, paths)).open()
            else:
                self._report(outcome) if "\n" in outcome else self._changed(outcome)

        self._run(jobs.set_corpus, paths, columns, done=done)

    def _add_examples(self, given: Sequence[Path | str | int]) -> None:
        if given:
            self._run(jobs.add_examples, self.classes.selected.symbol, given)

    def _add_docket_examples(self) -> None:
        try:
            keys = self._docket_keys()
        except ExaminerError as error:
            self.status.say(str(error))
        else:
            self._add_examples(keys) if keys else self.status.say(
                "Select patents in the main window first."
            )

    def _restore_class(self, class_id: str) -> None:
        def done(lines: Sequence[SchemeClass]) -> None:
            self.classes.show_lines(lines, [line.id for line in lines].index(class_id))
            self._changed("The class is back, with its reviews.")

        self._run(jobs.restore_class, class_id, done=done)

    def _list_what_can_come_back(self, state: jobs.State) -> None:
        (menu := self.bring_back.menu()).clear()
        for line in reversed(state.removed):
            text = f"Class {line.symbol}  {line.title}"[:80].replace("&", "&&")
            menu.addAction(text, partial(self._restore_class, line.id))
        for number, size in reversed(state.pools.items()):
            if number != state.current_pool:
                text = f"The {size:,} patents of choice {number}"
                menu.addAction(text, partial(self._run, jobs.use_pool, number))
        self.bring_back.setEnabled(not menu.isEmpty())

    def _refresh(self, own_edit: bool = False) -> None:
        def show(state: jobs.State) -> None:
            before, self.state = self.state, state
            if state == before:
                return
            edited_elsewhere = before and before.lines != state.lines and not own_edit
            if not before or (edited_elsewhere and not self.classes.has_unsaved_edits):
                self.classes.show_lines(state.lines, min(self.classes.row, len(state.lines) - 1))
            self._show_state(state, before)

        failed = partial(message, self, self.path.name)
        self._runner.run(
            "files", jobs.describe, self.path, done=show, failed=failed, supersedes=False
        )

    def _show_state(self, state: jobs.State, before: jobs.State | None) -> None:
        self._page.setEnabled(True)
        self._list_what_can_come_back(state)
        self.status.bundle.setText(
            f"{state.patents:,} patents  ·  {len(state.reviews):,} reviewed "
        )
        self.train_button.setEnabled(bool(state.patents))
        self.disagreements.offer_classes([(line.symbol, line.title) for line in state.lines])
        for page in (self.answer, self.disagreements, self.audit):
            self.tabs.setTabEnabled(at := self.tabs.indexOf(page), bool(state.patents))
            self.tabs.setTabToolTip(at, "Choose patents first." * (not state.patents))
        if self.isVisible() or not before:
            self.classes.recount()
        if (
            not before
            or before.current_pool != state.current_pool
            or before.patents != state.patents
        ):
            self.classes.preview()
        if not before or (before.models, before.current) != (state.models, state.current):
            self.models.show_models(state.models, state.current)
        is_other_model = before and (before.current, before.lines) != (state.current, state.lines)
        if is_other_model and self.review_window and self.review_window.isVisible():
            self.review_window.state.bundle.load(self.path)
        self._reload_page()

    def _reload_page(self) -> None:
        """Only the page on show, since it may have to train first."""
        page = self.tabs.currentWidget()
        if isinstance(page, AnswerPage | DisagreementsPage | AuditPage) and self.isVisible():
            page.reload()

    def _connect(self) -> None:
        classes = self.classes
        classes.keywords_wanted.connect(
            lambda symbol: self._run(jobs.keywords, symbol, done=classes.show_keywords)
        )
        classes.saved.connect(lambda: self._refresh(own_edit=True))
        self.models.chosen.connect(lambda number: self._run(jobs.go_back, number))
        self.status.stop.clicked.connect(self._stop)
        self.audit.drawn.connect(self.review)
        self.tabs.currentChanged.connect(lambda _: self._reload_page())
        for patents in (self.answer.patents, self.disagreements):
            patents.reviewed.connect(
                lambda rows, labels: self._run(answer_jobs.confirm, rows, labels)
            )
            patents.opened.connect(
                lambda one: self._run(answer_jobs.docket_key, one, done=self.review)
            )

    def _lay_out(self) -> None:
        pages = self.classes, self.answer, self.disagreements, self.audit, self.models
        for page, name in zip(
            pages, ("Classes", "Answer", "Disagreements", "Audit", "Models"), strict=True
        ):
            self.tabs.addTab(page, name)
        self.tabs.setDocumentMode(True)
        share, examples = QPushButton("Hand o&n ▾"), QMenu(self.classes.add_examples)
        self.classes.add_examples.setMenu(examples)
        examples.addAction(
            "From &files…",
            lambda: self._add_examples(
                list(map(Path, QFileDialog.getOpenFileNames(self, "Examples")[0]))
            ),
        )
        examples.addAction(
            "By &number…",
            lambda: NumbersDialog(self, self.classes.selected.symbol, self._add_examples).open(),
        )
        examples.addAction("Those selected on the &docket", self._add_docket_examples)
        self.bring_back.setMenu(QMenu(self.bring_back))
        share.setMenu(QMenu(share))
        share.menu().addAction("&Pack the scheme and its model…", self.pack)
        share.menu().addAction("Save the classes as &CSV…", self.export_scheme)
        bar = QHBoxLayout()
        choose = button("Choose &patents…", self.choose_patents)
        for widget in (choose, button("&Import tags…", self.import_tags), self.bring_back, share):
            bar.addWidget(widget)
        bar.addStretch()
        bar.addWidget(self.train_button)
        bar.addWidget(button("Re&view", self.review))
        column = QVBoxLayout(self._page)
        column.addLayout(bar)
        column.addWidget(self.tabs)
        self._page.setEnabled(False)
        self.setCentralWidget(self._page)
        self.setStatusBar(self.status)
        self.setWindowTitle(self.path.name)
        self.setWindowFlag(Qt.WindowType.Window)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 860)))
