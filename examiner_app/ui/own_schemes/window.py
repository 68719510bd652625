"""The scheme editor's window, which trains in the background and opens the review queue."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QMainWindow,
    QMenu,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.own_schemes.options import HEAD_NAMES, Options
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.docket.export_dialog import CSV_FILES
from examiner_app.ui.own_schemes import jobs
from examiner_app.ui.own_schemes.models_page import ModelsPage
from examiner_app.ui.own_schemes.review_window import ReviewOpener, ReviewWindow
from examiner_app.ui.own_schemes.rules_page import RulesPage
from examiner_app.ui.widgets.controls import button, message, named
from examiner_app.ui.widgets.status_bar import StatusBar


class SchemeEditor(QMainWindow):
    def __init__(
        self, parent: QWidget, runner: JobRunner, path: Path, open_review: ReviewOpener
    ) -> None:
        super().__init__(parent)
        self._open_review = open_review
        self._runner, self.path, self._queue = runner, path, f"scheme {path}"
        self.state: jobs.State | None = None
        self.review_window: ReviewWindow | None = None
        self.rules = RulesPage(runner, path)
        self.models = ModelsPage(runner)
        self.status = StatusBar()
        self.head = named(QComboBox(), "Head")
        self.encoder = named(QLineEdit(), "Transformer to fine-tune")
        self.review_button = button("Re&view", self.review, primary=True)
        self.tabs = named(QTabWidget(), "Pages")
        self._warned, self._page = "", QWidget()
        self.bring_back = QPushButton("&Bring back ▾")
        self.bring_back.setMenu(QMenu(self.bring_back))
        self._lay_out()
        self.rules.keywords_wanted.connect(
            lambda symbol: self._run(jobs.keywords, symbol, done=self.rules.show_keywords)
        )
        self.rules.saved.connect(lambda: self._refresh(models_too=False))
        self.models.chosen.connect(lambda number: self._run(jobs.go_back, number))
        self.status.stop.clicked.connect(self._stop)
        self._refresh()

    def choose_patents(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Patents to learn from")[0]:
            self._run(jobs.set_corpus, list(map(Path, names)))

    def export_scheme(self) -> None:
        if name := QFileDialog.getSaveFileName(
            self, "Save the scheme", f"{self.path.name}.csv", CSV_FILES
        )[0]:
            self._run(jobs.export_scheme, Path(name))

    def train(self) -> None:
        def trained(said: str) -> None:
            self.tabs.setCurrentWidget(self.models)
            self._changed(said)

        options = Options(HEAD_NAMES[self.head.currentIndex()], self.encoder.text().strip() or None)
        self._run(jobs.train, options, done=trained)

    def review(self) -> None:
        assert self.state
        assert self.state.bundle
        if not (self.review_window and self.review_window.isVisible()):
            paths = self.state.bundle, self.state.reviews_path
            self.review_window = self._open_review(*paths, self.train)
        self.review_window.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.rules.flush()
        if self.rules.fault not in ("", self._warned):
            self._warned = self.rules.fault
            message(
                self,
                "Not saved",
                f"{self.rules.fault}\n\nMend it, or close again to drop the change.",
            )
            event.ignore()
        elif self.review_window and self.review_window.isVisible():
            event.setAccepted(self.review_window.close())

    def _run(
        self, job: Callable[..., Any], *arguments: Any, done: Callable[[Any], None] | None = None
    ) -> None:
        def finished(result: Any) -> None:
            self.status.show_progress("", 0, 0)
            (done or self._changed)(result)

        def failed(why: str) -> None:
            self.status.show_progress("", 0, 0)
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

        self.rules.flush()
        if self.rules.fault:
            failed(self.rules.fault)
        else:  # once the edits are on disk
            self._runner.run(
                "files", jobs.describe, self.path, done=start, failed=failed, supersedes=False
            )

    def _stop(self) -> None:
        self._runner.cancel(self._queue)
        self.status.show_progress("", 0, 0)

    def _changed(self, said: str) -> None:
        self.status.say(said)
        self._refresh()

    def _restore_class(self, class_id: str) -> None:
        def done(lines: Sequence[SchemeClass]) -> None:
            self.rules.show_lines(lines, [line.id for line in lines].index(class_id))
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

    def _refresh(self, models_too: bool = True) -> None:
        def show(state: jobs.State) -> None:
            if not (before := self.state):
                self.rules.show_lines(state.lines)
            self.state = state
            self._page.setEnabled(True)
            self._list_what_can_come_back(state)
            self.rules.recount()
            if models_too:
                self.rules.preview()
                self.models.show_models(state.models, state.current)
            self.review_button.setEnabled(bool(state.current))
            self.status.bundle.setText(f"{state.patents:,} patents ")
            renamed = before and _symbols(before) != _symbols(state)
            if (models_too or renamed) and self.review_window and self.review_window.isVisible():
                self.review_window.state.bundle.load(state.bundle)

        self._runner.run(
            "files",
            jobs.describe,
            self.path,
            done=show,
            failed=lambda why: message(self, self.path.name, why),
            supersedes=False,
        )

    def _lay_out(self) -> None:
        self.head.addItems(["Linear head", "Flat head (SBNN)", "Hierarchical head (SBHNN)"])
        self.encoder.setPlaceholderText("On the words view, or name a transformer to fine-tune")
        self.tabs.addTab(self.rules, "Rules")
        self.tabs.addTab(self.models, "Models")
        self.tabs.setDocumentMode(True)
        page, bar = self._page, QHBoxLayout()
        for widget in (
            button("Choose &patents…", self.choose_patents),
            button("Save as &CSV…", self.export_scheme),
            self.bring_back,
            self.head,
            self.encoder,
            button("&Train", self.train),
            self.review_button,
        ):
            bar.addWidget(widget)
        column = QVBoxLayout(page)
        column.addLayout(bar)
        column.addWidget(self.tabs)
        page.setEnabled(False)
        self.setCentralWidget(page)
        self.setStatusBar(self.status)
        self.setWindowTitle(self.path.name)
        self.setWindowFlag(Qt.WindowType.Window)
        self.resize(1240, 700)


def _symbols(state: jobs.State) -> dict[str, str]:
    return {line.id: line.symbol for line in state.lines}
