"""Work the real window as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from examiner_app.ui.shell.launch import open_window

PATIENCE = 90_000


class Driver:
    def __init__(self, qtbot, files=(), bundle=None):
        self.qtbot, self.window = qtbot, open_window(files, bundle)
        self.state = self.window.state
        self.activate(self.window)
        self.until(lambda: self.state.bundle.info)

    def activate(self, window):
        window.activateWindow()
        self.until(window.isActiveWindow)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Wait for the final ranking, and all that follows from it."""
        self.window.patent.flush()
        self.until(lambda: not self.state.runner.busy())

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
            self._follow_dialogs()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
        self._follow_dialogs()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+Shift+V")
        self.settle()

    @property
    def dialog(self):
        return next((d for d in self.window.findChildren(QDialog)[::-1] if d.isVisible()), None)

    def until_closed(self):
        self.until(lambda: not self.dialog)
        self.activate(self.window)

    @property
    def symbols(self):
        return [row.symbol for row in self.window.labels.rows]

    def _follow_dialogs(self):
        if self.window.isVisible():
            self.activate(self.dialog or self.window)
