"""Open the workspace, and offer its backup if it is damaged."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from examiner_app.domain.errors import DamagedWorkspace
from examiner_app.workspace.workspace import Workspace


def open_workspace() -> Workspace:
    try:
        return Workspace()
    except DamagedWorkspace:
        if not _user_agrees():
            raise
    _box(QMessageBox.Icon.Information, Workspace.restore()).exec()
    return Workspace()


def _user_agrees() -> bool:
    taken = Workspace.newest_backup()
    offer = f"Its newest backup is of {taken:%d %B %Y, %H:%M}" if taken else "It has no backup"
    box = _box(
        QMessageBox.Icon.Warning,
        f"Your workspace is damaged. {offer}.\n\nRestoring sets the damaged file aside, "
        "and carries over the work in it that can still be read.",
    )
    box.addButton("&Quit", QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(restore := box.addButton("&Restore", QMessageBox.ButtonRole.AcceptRole))
    box.exec()
    return box.clickedButton() is restore


def _box(icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Examiner", text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
