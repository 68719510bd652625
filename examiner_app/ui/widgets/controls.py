"""Small parts that the panes and dialogs share."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from examiner_app.domain.errors import ExaminerError

_MESSAGE_LINES, _MESSAGE_CHARACTERS = 22, 1100


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Always plain: Qt would take a patent's `<b>` for markup."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    made.setMinimumWidth(1)
    return made


class ElidedLabel(QLabel):
    """One plain line, which ends in … where it lacks room."""

    def __init__(self, text: str = "", style: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(style)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(24, 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, box.width() + 1
        )
        self.setToolTip("" if shown == self.text() else tooltip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(box, self.alignment(), shown)


def named[Control: QWidget](widget: Control, name: str) -> Control:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def tooltip(*lines: str) -> str:
    """Without templates, which are slower: each ranking makes some sixty of these."""
    return f"<p>{'<br>'.join(map(escape, lines))}</p>"


def button(text: str, command: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setObjectName("primary" if primary else "")
    made.clicked.connect(lambda: command())
    return made


def small_button(text: str, name: str, command: Callable[[], object]) -> QPushButton:
    made = named(button(text, command), name)
    made.setObjectName("small")
    made.setToolTip(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def small_button_for(action: QAction, text: str) -> QPushButton:
    made = small_button(text, action.iconText(), action.trigger)
    made.setToolTip(f"{action.iconText()} ({action.shortcut().toString()})")
    return made


def button_for(action: QAction, text: str, primary: bool = False) -> QPushButton:
    """It takes no focus from a click, so the keys keep working on the list."""
    keys = action.shortcut().toString()
    made = button(f"{text}  {keys}" if len(keys) == 1 else text, action.trigger, primary)
    made.setToolTip(f"{action.iconText()} ({keys})" if keys else action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return named(made, action.iconText())


def message(
    parent: QWidget,
    title: str,
    text: str,
    icon: QMessageBox.Icon = QMessageBox.Icon.Warning,
    details: str = "",
) -> QMessageBox:
    """What would not fit a small screen goes under Details."""
    if (shown := "\n".join(text[:_MESSAGE_CHARACTERS].split("\n")[:_MESSAGE_LINES])) != text:
        text, details = f"{shown}…", f"{text}\n\n{details}".strip()
    box = QMessageBox(icon, title, text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    box.open()
    return box


class Pane(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("pane")
        self.setAccessibleName(title)
        self.column, self.header = QVBoxLayout(self), QHBoxLayout()
        self.column.setContentsMargins(10, 8, 10, 8)
        self.heading = ElidedLabel(title, "heading")
        self.header.addWidget(self.heading)
        self.column.addLayout(self.header)


class TabbedPane(Pane):
    """Its heading is a row of tabs, of which those that do not apply are hidden."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.heading.hide()
        self.tabs, self._pages = (
            named(QTabBar(drawBase=False, expanding=False), title),
            QStackedWidget(),
        )
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.header.addWidget(self.tabs)
        self.column.addWidget(self._pages)

    def add_tab(self, name: str, page: QWidget) -> None:
        self._pages.addWidget(page)
        self.tabs.addTab(name)

    def show_tab(self, page: QWidget) -> None:
        self.tabs.setCurrentIndex(self._pages.indexOf(page))

    def offer_tab(self, page: QWidget, offered: bool) -> None:
        if not offered and self._pages.currentWidget() is page:
            self.tabs.setCurrentIndex(0)
        if self.tabs.isTabVisible(at := self._pages.indexOf(page)) != offered:
            self.tabs.setTabVisible(at, offered)
            self.tabs.updateGeometry()


class Form(QDialog):
    """A dialog that stays open, and says why, when what was entered is refused."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, submit: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self._submit = submit
        self.body = QVBoxLayout()
        self.notice = label(style="notice", wrap=True)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.confirm = self.buttons.button(kinds.Ok)
        self.confirm.setText(verb)
        self.confirm.setObjectName("primary")
        # A button's own shortcut clicks 100 ms late, and the next keys would land in the dialog.
        QShortcut(QKeySequence("Ctrl+Return"), self, self.confirm.click)
        self.buttons.accepted.connect(self.submit)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addLayout(self.body, 1)
        layout.addWidget(self.notice)
        layout.addWidget(self.buttons)
        self.say("")

    def say(self, text: str) -> None:
        self.notice.setText(text)
        self.notice.setVisible(bool(text))

    def submit(self) -> None:
        """A submission that returns False keeps the dialog open."""
        try:
            if self._submit() is not False:
                self.accept()
        except ExaminerError as error:
            self.say(str(error))
