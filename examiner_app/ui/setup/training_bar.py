"""Improve the model in the background: new shipped weights first, then the user's own patents."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMessageBox, QProgressBar, QWidget

from examiner_app.artifacts import upkeep
from examiner_app.storage.artifact_folder import current_content
from examiner_app.storage.locations import default_bundle
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.background.worker import WorkerProcess
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import ElidedLabel, button, message, named

_STOP_MS = 8000
_STOPPED = "Improving the model is stopped. It resumes from where it was."


class TrainingBar(QFrame):
    """The work has a process of its own, at low priority, whose memory is freed when it ends."""

    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent)
        self.setObjectName("pane")
        self.setAccessibleName("Improving the model")
        self._state, self._report = state, list[str]()
        self._runner: JobRunner | None = None
        self._stopping = self._switch_is_due = False
        self._improved: str | None = None
        # A step that cannot be interrupted is ended by force, and done again on resuming.
        self._patience = QTimer(self, singleShot=True, interval=_STOP_MS)
        self._patience.timeout.connect(lambda: self._failed(""))
        self.text = ElidedLabel()
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedSize(160, 10)
        self.stop, self.resume = button("Stop", self._stop), button("Resume", self.start)
        self.details, self.go_back = (
            button("Details", self._details),
            button("Go back", self._go_back),
        )
        self.dismiss = button("Dismiss", self.hide)
        self._controls = self._bar, self.stop, self.resume, self.details, self.go_back, self.dismiss
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 10, 4)
        row.addWidget(self.text, 1)
        for control in self._controls:
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # the keys stay with the labels
            row.addWidget(control)
        self.hide()
        state.bundle.changed.connect(self._bundle_changed)
        state.document.opened.connect(self._switch)

    @property
    def running(self) -> bool:
        return self._runner is not None

    def start(self) -> None:
        if self._runner:
            return
        upkeep.note_paused(default_bundle(), False)
        self._runner, self._stopping = (
            JobRunner(WorkerProcess(None, None, for_training=True)),
            False,
        )
        self._show("Improving the model. You can go on working.", self._bar, self.stop)
        self._bar.setRange(0, 0)
        self._runner.run(
            "build",
            jobs.improve_model,
            progress=self._progress,
            done=self._done,
            failed=self._failed,
        )

    def shut_down(self) -> None:
        """What was done so far is kept."""
        self._patience.stop()
        if runner := self._runner:
            self._runner = None
            runner.close()

    def _bundle_changed(self) -> None:
        self.shut_down()
        self._switch_is_due, info = False, self._state.bundle.info
        if info and info.name != self._improved:  # going back would undo something else
            self.go_back.hide()
        if not (info and info.can_improve):
            self.setVisible(self.isVisible() and self.details.isVisible())
        elif upkeep.is_paused(default_bundle()):
            self._show(_STOPPED, self.resume, self.dismiss)
        else:
            self.start()

    def _progress(self, step: str, done: int, total: int) -> None:
        if not self._stopping:
            self.text.setText(f"Improving the model: {step[:1].lower()}{step[1:]}")
        self._bar.setRange(0, total)
        self._bar.setValue(done)

    def _stop(self) -> None:
        assert self._runner
        upkeep.note_paused(default_bundle(), True)
        self._stopping = True
        self._show("Stopping…", self._bar)
        self._runner.stop("build")
        self._patience.start()

    def _failed(self, why: str) -> None:
        self.shut_down()
        text = _STOPPED if self._stopping else f"The model in use is unchanged. {why}"
        self._show(text, self.resume, self.dismiss)

    def _done(self, outcome: tuple[list[str], bool]) -> None:
        self.shut_down()
        self._report, self._switch_is_due = outcome
        self._improved = current_content(default_bundle())
        offered = self.details, *[self.go_back] * self._switch_is_due, self.dismiss
        self._show(" ".join(self._report), *offered)
        if not self._state.document.patent:
            self._switch()

    def _switch(self) -> None:
        """Between patents, so that no label changes under the examiner's hand."""
        if self._switch_is_due:
            self._switch_is_due = False
            self._state.bundle.load(default_bundle())

    def _go_back(self) -> None:
        def done(_: object) -> None:
            self._show("The earlier model is in use again.", self.details, self.dismiss)
            self._state.bundle.load()

        self._switch_is_due = False
        self.go_back.hide()
        self._state.runner.run("build", jobs.build, {"undo": True}, done=done)

    def _details(self) -> None:
        message(self, "Improving the model", "\n\n".join(self._report), QMessageBox.Icon.NoIcon)

    def _show(self, text: str, *controls: QWidget) -> None:
        self.text.setText(text)
        for control in self._controls:
            control.setVisible(control in controls)
        self.show()
