"""Colour a text's words for and against a label."""

import re
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from examiner_app.domain.arrays import Ints
from examiner_app.domain.explanation import Explanation
from examiner_app.ui.widgets.theme import colours, tint

FAINTEST_SHADE = 0.08
FAINTEST_LINE = 0.35
"""As shares of the strongest word's strength."""
_MATCH = "#ffe14d"
_UNLIKE_IN_QT = re.compile("\r\n|[\U00010000-\U0010ffff]")


class Highlights:
    """The first explanation shades and the second underlines, only where the text is visible."""

    def __init__(self, editor: QPlainTextEdit) -> None:
        self._editor = editor
        self.explanations: Sequence[Explanation] = ()
        self.set_text("")
        self._pending = QTimer(editor, singleShot=True, interval=0)
        self._pending.timeout.connect(self._paint)
        editor.verticalScrollBar().valueChanged.connect(lambda _: self.paint_soon())

    def set_text(self, text: str) -> None:
        """Qt counts CR LF as one character, and one beyond the basic plane as two."""
        self.text = text
        self._matches: Ints = np.zeros((0, 2), np.int64)
        unlike = list(_UNLIKE_IN_QT.finditer(text))
        self._ends = np.array([found.end() for found in unlike], np.int64)
        self._shifts = np.cumsum([0, *(-1 if found[0] == "\r\n" else 1 for found in unlike)])
        self.show(())

    def positions(self, offsets: Ints) -> Ints:
        return np.asarray(
            offsets + self._shifts[np.searchsorted(self._ends, offsets, side="right")]
        )

    def cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self._editor.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def show(self, explanations: Sequence[Explanation]) -> None:
        self.explanations = explanations
        self._paint()

    def mark(self, matches: Ints) -> None:
        """A search's, as positions in the editor."""
        self._matches = matches
        self._paint()

    def paint_soon(self) -> None:
        """Not at once: painting lays text out, which can scroll, and Qt crashes if that paints."""
        self._pending.start()

    def _paint(self) -> None:
        editor, selections = self._editor, []
        top = editor.cursorForPosition(QPoint(0, 0)).position()
        bottom = editor.cursorForPosition(editor.viewport().rect().bottomRight()).position()
        for explanation, faintest, style in zip(
            self.explanations, (FAINTEST_SHADE, FAINTEST_LINE), (_shade, _line), strict=False
        ):
            strengths = explanation.strengths
            starts, ends = self.positions(explanation.starts), self.positions(explanation.ends)
            for at in np.flatnonzero(
                (np.abs(strengths) >= faintest) & (ends >= top) & (starts <= bottom + 200)
            ):
                selection = QTextEdit.ExtraSelection()
                selection.cursor = self.cursor(int(starts[at]), int(ends[at]))
                selection.format = style(float(strengths[at]))
                selections.append(selection)
        for start, end in self._matches[
            (self._matches[:, 1] >= top) & (self._matches[:, 0] <= bottom)
        ]:
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = self.cursor(int(start), int(end)), _match()
            selections.append(selection)
        editor.setExtraSelections(selections)


def _shade(strength: float) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(
        tint(colours().support if strength > 0 else colours().against, 0.08 + 0.5 * abs(strength))
    )
    return style


def _match() -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(QColor(_MATCH))
    style.setForeground(QColor("black"))
    return style


def _line(strength: float) -> QTextCharFormat:
    style, kinds = QTextCharFormat(), QTextCharFormat.UnderlineStyle
    style.setUnderlineStyle(kinds.SingleUnderline if strength > 0 else kinds.WaveUnderline)
    style.setUnderlineColor(QColor(colours().text if strength > 0 else colours().warning))
    return style
