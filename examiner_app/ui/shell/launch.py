"""Open the window."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from examiner_app.storage.locations import shipped
from examiner_app.ui.background.worker import WorkerProcess

if TYPE_CHECKING:
    from examiner_app.ui.shell.window import Window


def open_window(files: Sequence[Path] = (), bundle: Path | None = None) -> Window:
    # The worker starts first, and loads the model while this process loads Qt.
    worker = WorkerProcess(bundle, None)
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from examiner_app.ui.setup.recovery import open_workspace
    from examiner_app.ui.shell.window import Window

    if not QApplication.instance():
        QApplication(["examiner"])
    QApplication.setApplicationName("Examiner")
    QApplication.setWindowIcon(QIcon(str(shipped("resources") / "icon.svg")))
    window = Window(worker, open_workspace())
    window.show()
    if files:
        window.file_commands.open_files(files)
    else:
        window.resume()
    return window


def launch(files: Sequence[Path], bundle: Path | None) -> int:
    window = open_window(files, bundle)
    from PySide6.QtWidgets import QApplication

    from examiner_app.ui.shell.crash import handle_exception

    sys.excepthook = partial(handle_exception, window)
    return QApplication.exec()
