"""The patent's text: paste, type or drop it here."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QVBoxLayout, QWidget

from examiner_app.domain.claims import is_independent
from examiner_app.domain.errors import InputError
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.markup import html, joined
from examiner_app.domain.passages import Passage
from examiner_app.domain.patent import Patent, check_length
from examiner_app.domain.plurals import counted
from examiner_app.domain.ranking import RULE
from examiner_app.domain.symbol import spaced
from examiner_app.readers.files import Pasted
from examiner_app.readers.formats import is_structured
from examiner_app.ui.patent.find_bar import FindBar
from examiner_app.ui.patent.highlights import Highlights
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import ElidedLabel, TabbedPane, label
from examiner_app.ui.widgets.theme import colours, resized, tint

TYPING_PAUSE_MS = 150


class Editor(QPlainTextEdit):
    pasted_over = Signal(str)
    resized = Signal()

    def insertFromMimeData(self, source: QMimeData) -> None:
        check_length(len(source.text()) + self.document().characterCount())
        cursor = self.textCursor()
        if cursor.selectionEnd() - cursor.selectionStart() == self.document().characterCount() - 1:
            self.pasted_over.emit(source.text())
        else:
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isReadOnly() and event.matches(QKeySequence.StandardKey.Paste):
            self.pasted_over.emit(QApplication.clipboard().text())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()


class PatentPane(TabbedPane):
    file_pasted = Signal(Pasted)

    def __init__(self, state: AppState) -> None:
        super().__init__("Patent")
        self._state, self._anew, self._filling = state, False, False
        self.name = ElidedLabel(style="muted")
        self.sections = label(style="muted", wrap=True)
        self.legend = label(style="muted", wrap=True)
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.editor = editor = Editor()
        editor.setAccessibleName("Patent text")
        editor.setPlaceholderText(
            "Paste or type a patent, or drop files here.\n\nThe text never leaves this machine."
        )
        editor.setFont(resized(editor.font(), 1.05))
        editor.setTabChangesFocus(True)
        editor.viewport().setAcceptDrops(False)  # the window takes drops, of files and of text
        editor.setAcceptDrops(False)
        self.highlights = Highlights(editor)
        self.header.addWidget(self.name, 1)
        self.find_bar, self.text_page = FindBar(editor, self.highlights), QWidget()
        column = QVBoxLayout(self.text_page)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.sections, self.find_bar, editor, self.legend):
            column.addWidget(widget)
        self.add_tab("Patent", self.text_page)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._commit)
        editor.document().contentsChange.connect(self._changed)
        editor.pasted_over.connect(self.paste)
        editor.resized.connect(self.highlights.paint_soon)
        state.document.opened.connect(self._show_patent)
        state.results.explained.connect(self._show_explanations)
        for signal in (state.document.edited, state.decisions.reviewed, state.document.stored):
            signal.connect(self._describe)
        self._describe()

    def paste(self, text: str) -> None:
        """As a new draft. The one that it replaces goes to the docket."""
        if is_structured(text):
            self.file_pasted.emit(Pasted(text))
        elif text.strip():
            check_length(len(text))
            self.flush()
            self._state.document.start_draft(text, pasted=True)

    def flush(self) -> None:
        """Take in typing that is still waiting for a pause."""
        if self._pause.isActive():
            self._commit()

    def focus_text(self) -> None:
        self.show_tab(self.text_page)
        self.editor.setFocus()

    def start_finding(self) -> None:
        self.show_tab(self.text_page)
        self.find_bar.start()

    def rank_selection(self) -> None:
        text = self.editor.textCursor().selection().toPlainText()
        if not text.strip():
            raise InputError("Select some of the patent's text first.")
        self._state.results.rank_part(text)

    def go_to(self, passage: Passage) -> None:
        self.show_tab(self.text_page)
        start, end = self.highlights.positions(np.array(passage.spans[-1])).tolist()
        self.editor.setTextCursor(self.highlights.cursor(end, start))
        self.editor.centerCursor()

    def repaint_explanations(self) -> None:
        self._show_explanations(self.highlights.explanations)

    def _changed(self, position: int, removed: int, added: int) -> None:
        if not self._filling:
            self._anew |= self.editor.document().characterCount() - 1 <= added
            self._state.results.invalidate()
            self._pause.start(0 if added > 20 else TYPING_PAUSE_MS)

    def _commit(self) -> None:
        self._pause.stop()
        text, anew, self._anew = self.editor.toPlainText(), self._anew, False
        self.highlights.set_text(text)
        self.find_bar.refresh()
        self._state.document.edit(text, anew)

    def _show_patent(self) -> None:
        text = self._state.document.patent.text if self._state.document.patent else ""
        self._pause.stop()
        self.highlights.set_text(text)
        self._filling, self._anew = True, False
        self.editor.setPlainText(text)
        self._filling = False
        self.find_bar.refresh()
        self._describe()

    def _describe(self) -> None:
        state = self._state
        entry = state.workspace.entry(state.document.key) if state.document.key else None
        self.name.setText(
            entry.name if entry else "not on the docket yet" if state.document.patent else ""
        )
        # Decisions belong to the text that they were made on.
        self.editor.setReadOnly(state.decisions.review.started or state.document.is_preview)
        self.editor.setTextInteractionFlags(
            self.editor.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        if state.document.patent:
            self.sections.setText(
                sections_of(state.document.patent)
                + ("  ·  locked by your decisions" if state.decisions.review.started else "")
            )
        else:
            self.sections.setText(
                "Only its decisions were imported. Open its file to see the text." if entry else ""
            )
        self.sections.setVisible(bool(self.sections.text()))

    def _show_explanations(self, explanations: Sequence[Explanation]) -> None:
        self.highlights.show(explanations)
        shades = (("for", colours().support), ("against", colours().against))
        key = [
            t'<span style="background: {tint(colour, 0.4).name(QColor.NameFormat.HexArgb)}; '
            t'color: {colours().text}">&nbsp;{word}&nbsp;</span> '
            for word, colour in shades
        ]
        lines = [
            t"{key}{spaced(shown.symbol)}, by the {shown.view} view" for shown in explanations[:1]
        ]
        lines += [
            t"<u>keywords</u> that the rules match"
            if shown.view == RULE
            else t"<u>for</u> and wavy against, by the {shown.view} ({shown.scope})"
            for shown in explanations[1:]
        ]
        if len(lines) == 1 and not (
            self._state.results.underlines or self._state.workspace.own_scheme
        ):
            lines.append(t"G underlines the transformer's words too")
        self.legend.setText(html(joined(t"<br>", lines)))


def sections_of(patent: Patent) -> str:
    count, independent = len(patent.claims), sum(map(is_independent, patent.claims))
    claims = f"{counted(count, 'claim')} ({independent} independent)"
    parts = {
        "title": patent.title,
        "abstract": patent.abstract,
        claims: patent.claims,
        "description": patent.description,
    }
    return f"Found: {', '.join(name for name in parts if parts[name]) or 'no text'}"
