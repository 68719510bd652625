"""Preview the classification sheet, and save it as a PDF or copy it."""

import re
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QMimeData, QSizeF
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialogButtonBox,
    QFileDialog,
    QTextBrowser,
    QWidget,
)

from examiner_app.domain.errors import InputError
from examiner_app.storage.atomic import replacing
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Form, named
from examiner_app.workspace.sheet import Sheet

_POINT_SIZES = (10, 9, 8, 7, 6, 5)


class SheetDialog(Form):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        if not (state.document.key and state.decisions.review.allocation):
            raise InputError("The sheet shows your symbols. Accept some first.")
        super().__init__(parent, "Classification sheet", "&Save as PDF…", self._save)
        self._state, self._name = state, state.workspace.document(state.document.key).id
        self.preview = named(QTextBrowser(), "The sheet")
        self.preview.setStyleSheet("background: white; color: black")
        self.quotes = QCheckBox("&Quote the patent: its title, and a passage for each symbol")
        self.quotes.setEnabled(bool(state.document.patent))
        self.quotes.toggled.connect(lambda _: self.preview.setHtml(self._sheet().html()))
        self.buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(
            self._copy
        )
        self.body.addWidget(self.preview)
        self.body.addWidget(self.quotes)
        self.preview.setHtml(self._sheet().html())
        self.resize(760, 600)
        self.confirm.setFocus()

    def _sheet(self) -> Sheet:
        state = self._state
        quoted = state.document.patent if self.quotes.isChecked() else None
        return Sheet(self._name, state.decisions.review, state.bundle.scheme, quoted)

    def _copy(self) -> None:
        sheet, content = self._sheet(), QMimeData()
        content.setHtml(sheet.html())
        content.setText(sheet.text())
        QApplication.clipboard().setMimeData(content)
        self.accept()

    def _save(self) -> bool:
        suggested = f"{re.sub(r'[^\w-]+', '-', self._name)}-classification.pdf"
        if name := QFileDialog.getSaveFileName(self, "Save the sheet", suggested, "PDF (*.pdf)")[0]:
            patent = self._state.document.patent
            if patent and patent.pdf and Path(name).resolve() == Path(patent.pdf[0]):
                raise InputError("That file is the patent itself. Choose another name.")
            with replacing(Path(name)) as file:
                file.buffer.write(pdf_of(self._sheet()))
        return bool(name)


def pdf_of(sheet: Sheet) -> bytes:
    """In the largest type that fits one page. What fits none runs on, and is never cut."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer, document = QPdfWriter(buffer), QTextDocument()
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 16), QPageLayout.Unit.Millimeter)
    writer.setTitle(f"Classification sheet: {sheet.name}")
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    for size in _POINT_SIZES:
        document.setDefaultFont(QFont(QApplication.font().family(), size))
        document.setHtml(sheet.html())
        if document.pageCount() == 1:
            break
    document.print_(writer)
    return bytes(buffer.data().data())
