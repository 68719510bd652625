"""The commands that move patents and decisions in and out of the workspace."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from examiner_app.domain.errors import Cancelled, InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.readers.files import FAULTS_LISTED, Source, summarise_faults
from examiner_app.ui.background import jobs
from examiner_app.ui.docket.columns_dialog import ColumnsDialog
from examiner_app.ui.docket.export_dialog import CSV_FILES, ExportDialog
from examiner_app.ui.docket.pane import DocketPane
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import message


class FileCommands(QObject):
    said = Signal(str)
    progressed = Signal(str, int, int)
    """An empty step ends the progress."""
    arrived = Signal()

    def __init__(self, state: AppState, docket: DocketPane, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._docket, self._window = state, docket, window

    def choose_files(self) -> None:
        self.open_files(
            [Path(name) for name in QFileDialog.getOpenFileNames(self._window, "Open patents")[0]]
        )

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Open a folder of patents"):
            self.open_files([Path(name)])

    def open_files(
        self, sources: Sequence[Source], columns: Mapping[str, str] | None = None
    ) -> None:
        document, previews = self._state.document, list[Patent]()

        def first(found: int | Patent) -> None:
            if isinstance(found, Patent):
                previews.append(found)
                document.preview(found)
            elif not previews or document.patent is previews[-1]:  # else the user has moved on
                document.open(found)
            self._docket.reload()
            if document.patent and (document.is_preview or not previews):
                self.arrived.emit()

        def done(opened: jobs.Opened) -> None:
            self._finish(_describe(opened))
            for source, table in opened.unclear[:FAULTS_LISTED]:
                ColumnsDialog(self._window, table, partial(self.open_files, [source])).open()
            if opened.faults:
                listed = "\n\n".join(summarise_faults(opened.faults))
                everything = "\n".join(opened.faults) * (len(opened.faults) > FAULTS_LISTED)
                message(self._window, "Not everything could be opened", listed, details=everything)

        if sources:
            self._run(
                jobs.open_files,
                list(sources),
                columns or {},
                queue="open",
                partial=first,
                done=done,
            )

    def stop(self) -> None:
        """Only the opening of files: exports, imports and deletions are in another queue."""
        self._state.runner.stop("open")

    @property
    def busy(self) -> bool:
        return self._state.runner.busy("open", "files")

    def export_decisions(self) -> None:
        dialog = ExportDialog(self._window, self._docket.selected_keys())
        dialog.chosen.connect(
            lambda path, selection: self._run(
                jobs.export_decisions, path, selection, done=self.said.emit
            )
        )
        dialog.open()

    def import_decisions(self) -> None:
        def done(report: str) -> None:
            summary, *conflicts = report.split("\n")
            self._finish(summary)
            if conflicts:
                kept = "History (H) keeps both sides of each conflict."
                message(self._window, "Conflicts", "\n".join([f"{summary} {kept}\n", *conflicts]))

        if name := QFileDialog.getOpenFileName(self._window, "Import decisions", "", CSV_FILES)[0]:
            self._run(jobs.import_decisions, Path(name), done=done)

    def delete(self) -> None:
        state = self._state
        if (
            not (
                keys := self._docket.selected_keys()
                or ([state.document.key] if state.document.key else [])
            )
            and not state.document.patent
        ):
            raise InputError("Select patents on the docket first.")

        def confirmed() -> None:
            if state.document.key in keys or not keys:
                state.document.clear()
            self._run(jobs.delete, keys, done=lambda _: self._finish("Deleted."))

        what = f"these {len(keys):,} patents" if len(keys) > 1 else "this patent"
        question = (
            f"Delete {what}? The text and every decision on it are erased, "
            "and cannot be brought back."
        )
        box = message(self._window, "Delete", question, QMessageBox.Icon.Question)
        box.setStandardButtons(QMessageBox.StandardButton.Cancel)
        box.addButton("&Delete", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(confirmed)

    def _run(
        self,
        function: Callable[..., object],
        *arguments: object,
        queue: str = "files",
        **receivers: Any,
    ) -> None:
        def failed(why: str) -> None:
            if why == str(Cancelled()):
                self.progressed.emit("", 0, 0)
                return
            self._finish("")
            message(self._window, "Examiner", why)

        self._state.runner.run(
            queue,
            function,
            *arguments,
            progress=self.progressed.emit,
            failed=failed,
            supersedes=False,
            **receivers,
        )

    def _finish(self, report: str) -> None:
        self.progressed.emit("", 0, 0)
        self.said.emit(report)
        if not self._state.runner.busy("open"):
            self._state.document.end_preview()
        self._state.decisions.refresh()
        self._docket.take_in()


def _describe(opened: jobs.Opened) -> str:
    count, skipped = counted(opened.count, "patent"), opened.duplicates
    said = f"Stopped after {count}, all on the docket." if opened.stopped else f"Opened {count}."
    names = ", ".join(skipped[:3]) + "…" * (len(skipped) > 3)
    return (
        f"{said} On it already, so not added again: {len(skipped):,} ({names})."
        if skipped
        else said
    )
