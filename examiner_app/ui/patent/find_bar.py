"""Find words in the patent's text."""

import re
from bisect import bisect_left

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPlainTextEdit, QWidget

from examiner_app.ui.patent.highlights import Highlights
from examiner_app.ui.widgets.controls import label, named, small_button

_LONGEST_QUERY = 200


class FindBar(QWidget):
    """Letter case and line breaks do not matter. It wraps around at the end."""

    def __init__(self, editor: QPlainTextEdit, highlights: Highlights) -> None:
        super().__init__()
        self._editor, self._highlights = editor, highlights
        self.query = named(QLineEdit(placeholderText="Find in the patent"), "Find in the patent")
        self.query.setMaxLength(_LONGEST_QUERY)
        self.count = label(style="muted")
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance("100 of 100"))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.query, 1)
        row.addWidget(self.count)
        row.addWidget(small_button("↑", "Previous match", lambda: self.step(-1)))
        row.addWidget(small_button("↓", "Next match", lambda: self.step(1)))
        row.addWidget(small_button("✕", "Close the search", self.dismiss))
        self.query.textEdited.connect(lambda _: self.step(0))
        self.hide()

    def start(self) -> None:
        if 0 < len(selected := self._editor.textCursor().selectedText()) <= _LONGEST_QUERY:
            self.query.setText(" ".join(selected.split()))
        self.show()
        self.query.setFocus()
        self.query.selectAll()
        self.step(0)

    def step(self, direction: int) -> None:
        """To the next or the previous match; with 0, to the first from the cursor on."""
        if not self.isVisible():
            self.show()
            self.query.setFocus()
        starts, ends = self.refresh()
        if starts:
            cursor = self._editor.textCursor()
            at = bisect_left(
                starts, cursor.selectionEnd() if direction > 0 else cursor.selectionStart()
            )
            at = (at - (direction < 0)) % len(starts)
            self._editor.setTextCursor(self._highlights.cursor(starts[at], ends[at]))
            self._editor.centerCursor()
            self.count.setText(f"{at + 1} of {len(starts):,}")

    def refresh(self) -> tuple[list[int], list[int]]:
        """Mark every match, and return where they start and end in the editor."""
        words = self.query.text().split() if self.isVisible() else []
        pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
        found = [match.span() for match in pattern.finditer(self._highlights.text)] if words else []
        spans = self._highlights.positions(np.array(found, np.int64).reshape(-1, 2))
        self._highlights.mark(spans)
        self.count.setText(f"{len(found):,} found" if found else "not found" if words else "")
        return spans[:, 0].tolist(), spans[:, 1].tolist()

    def dismiss(self) -> None:
        self.hide()
        self.refresh()
        self._editor.setFocus()

    def event(self, event: QEvent) -> bool:
        """Escape closes the bar here, and does not go to the labels as it does elsewhere."""
        if isinstance(event, QKeyEvent) and event.type() is not QEvent.Type.KeyRelease:
            pressed = event.type() is QEvent.Type.KeyPress
            if event.key() == Qt.Key.Key_Escape:
                event.accept()
                if pressed:
                    self.dismiss()
                return True
            if pressed and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
                return True
        return super().event(event)
