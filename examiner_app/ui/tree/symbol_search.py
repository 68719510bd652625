"""A search box for places, with its list of matches."""

from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem

from examiner_app.domain.errors import InputError
from examiner_app.domain.scheme import SUBCLASS
from examiner_app.domain.symbol import parse_symbol, spaced
from examiner_app.ui.background import jobs
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import tooltip

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class SymbolSearch(QLineEdit):
    """The arrow keys move through the matches without leaving the box."""

    picked = Signal(str)

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._answered, self._pick_when_answered = state, True, False
        self._symbols: list[str] = []
        self.setAccessibleName("Search the scheme")
        self.setPlaceholderText("Search by symbol or words")
        self.matches = QListWidget()
        self.matches.setAccessibleName("Matching places")
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.matches.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.matches.itemClicked.connect(lambda _: self.pick())
        self.textChanged.connect(self._search)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.matches, event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pick()
        else:
            super().keyPressEvent(event)

    def pick(self) -> None:
        """Enter may come before the matches do."""
        self._pick_when_answered = not self._answered
        if self._answered and 0 <= self.matches.currentRow() < len(self._symbols):
            self.picked.emit(self._symbols[self.matches.currentRow()])

    def _search(self, text: str) -> None:
        self._answered = self._pick_when_answered = False
        self._state.runner.run("search", jobs.search, text, done=self._show)

    def _show(self, symbols: list[str]) -> None:
        scheme, exact = self._state.bundle.scheme, True
        with suppress(InputError):
            if (typed := parse_symbol(self.text())) not in scheme.nodes and "/" in self.text():
                # The shipped weights know only some of the real groups; the official scheme, all.
                symbols, exact = (symbols, False) if scheme.official else ([typed, *symbols], True)
        self._symbols, self._answered = symbols, True
        self.matches.clear()
        for symbol in symbols:
            path = (
                scheme.title_path(scheme.nodes[symbol], SUBCLASS)
                if symbol in scheme.nodes
                else ["as typed"]
            )
            context = f"  ‹ {path[-2]}" if len(path) > 1 else ""
            QListWidgetItem(f"{spaced(symbol)}  {path[-1]}{context}", self.matches).setToolTip(
                tooltip(*path)
            )
        if not symbols and self.text():
            QListWidgetItem("Nothing in the scheme matches.", self.matches).setFlags(
                Qt.ItemFlag.NoItemFlags
            )
        # A mistyped symbol must not silently become a longer one that starts the same.
        self.matches.setCurrentRow(0 if symbols and exact else -1)
        if self._pick_when_answered:
            self.pick()
