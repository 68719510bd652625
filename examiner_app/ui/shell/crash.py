"""An unexpected error shows a dialog and leaves the window running."""

from contextlib import suppress
from types import TracebackType

from PySide6.QtWidgets import QMessageBox, QWidget

from examiner_app.domain.decision import now
from examiner_app.domain.errors import ExaminerError
from examiner_app.storage.locations import home
from examiner_app.ui.background.worker import describe_crash
from examiner_app.ui.widgets.controls import message

_NAME = "crash"


def report_crash(window: QWidget, trace: str) -> None:
    log = home() / "errors.log"
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        file.write(f"{now()}\n{trace}\n\n")
    # An error in drawing comes again with every frame, and must not bury the window in dialogs.
    if not window.findChild(QMessageBox, _NAME):
        text = (
            "Something went wrong. Your decisions are saved, "
            f"and you can go on.\n\nThe report in {log} holds none of your text."
        )
        box = message(window, "Unexpected error", text, QMessageBox.Icon.Critical, trace)
        box.setObjectName(_NAME)


def handle_exception(
    window: QWidget,
    kind: type[BaseException],
    error: BaseException,
    traceback: TracebackType | None,
) -> None:
    if isinstance(error, KeyboardInterrupt):
        window.close()
    elif isinstance(error, ExaminerError):
        message(window, "Examiner", str(error))
    else:
        report_crash(window, describe_crash(error))
