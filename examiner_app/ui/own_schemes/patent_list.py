"""A list of tagged patents, of which many can be reviewed at once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QPlainTextEdit, QPushButton, QSplitter, QTableView

from examiner_app.domain.plurals import counted
from examiner_app.ui.own_schemes.answer_jobs import Listed
from examiner_app.ui.own_schemes.tables import styled
from examiner_app.ui.widgets.controls import Pane, button, message, named

type Index = QModelIndex | QPersistentModelIndex
_WIDTHS = ("US20240000000A1  ", "n" * 34, "Y02G10/00; Y02G2", "Probability ", "Decided by  ")


class _Patents(QAbstractTableModel):
    def __init__(self, last: str) -> None:
        super().__init__()
        self.rows: Sequence[Listed] = []
        self._headings = "Number", "Title", "Classes", "Probability", "Decided by", last

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self.rows[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        is_heading = (
            role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        )
        return self._headings[section] if is_heading else None


class PatentList(Pane):
    reviewed = Signal(list, object)
    """The patents, and their classes; or None for those that they have."""
    opened = Signal(object)

    def __init__(self, last_heading: str) -> None:
        super().__init__("Patents")
        self.model, self.view = _Patents(last_heading), styled(QTableView(), "Patents")
        self.text = named(QPlainTextEdit(readOnly=True), "The selected patent")
        self.confirm = button("Con&firm", partial(self._review, None))
        self.correct, self.open = QPushButton("C&hange to ▾"), button("&Open", self._open)
        self.correct.setMenu(QMenu(self.correct))
        self.view.setModel(self.model)
        self.view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        for column, sample in enumerate(_WIDTHS):
            self.view.setColumnWidth(column, self.fontMetrics().horizontalAdvance(sample) + 8)
        self.text.setPlaceholderText(
            "Select a patent to read it, or several to review them at once."
        )
        self.header.addStretch()
        for widget in (self.confirm, self.correct, self.open):
            self.header.addWidget(widget)
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=4)
        parts.addWidget(self.view)
        parts.addWidget(self.text)
        parts.setStretchFactor(0, 1)
        parts.setSizes([1000, 6 * self.fontMetrics().height()])
        self.column.addWidget(parts)
        self.view.selectionModel().selectionChanged.connect(lambda *_: self._show_selected())
        self.view.activated.connect(lambda _: self._open())
        self._show_selected()

    @property
    def selected(self) -> list[Listed]:
        return [self.model.rows[index.row()] for index in self.view.selectionModel().selectedRows()]

    def show_patents(self, name: str, rows: Sequence[Listed], total: int) -> None:
        """A list of the same name keeps its place."""
        is_same = self.heading.text().startswith(f"{name}: ")
        scrolled = self.view.verticalScrollBar().value() * is_same
        self.model.beginResetModel()
        self.model.rows = rows
        self.model.endResetModel()
        self.view.verticalScrollBar().setValue(scrolled)
        cut = f", of which the first {len(rows):,} are listed" * (len(rows) < total)
        self.heading.setText(f"{name}: {counted(total, 'patent')}{cut}")
        self._show_selected()

    def offer_classes(self, classes: Sequence[tuple[str, str]]) -> None:
        (menu := self.correct.menu()).clear()
        menu.addAction("None of the classes", partial(self._review, []))
        for symbol, title in classes:
            menu.addAction(
                f"{symbol}  {title}"[:80].replace("&", "&&"), partial(self._review, [symbol])
            )

    def _show_selected(self) -> None:
        selected = self.selected
        self.confirm.setText(f"Con&firm {len(selected):,}" if len(selected) > 1 else "Con&firm")
        for widget in (self.confirm, self.correct, self.open):
            widget.setEnabled(bool(selected))
        parts = (selected[-1].title, selected[-1].why, selected[-1].abstract) if selected else ()
        self.text.setPlainText("\n".join(filter(None, parts)))

    def _open(self) -> None:
        for one in self.selected[:1]:
            self.opened.emit(one)

    def _review(self, labels: list[str] | None) -> None:
        if len(selected := self.selected) == 1:
            self.reviewed.emit(selected, labels)
            return
        how = (
            "as they are tagged"
            if labels is None
            else f"as {labels[0]}"
            if labels
            else "as having no class"
        )
        question = (
            f"Record {len(selected):,} patents as reviewed, {how}? The model will learn from that."
        )
        box = message(self, "Review", question, QMessageBox.Icon.Question)
        box.setStandardButtons(QMessageBox.StandardButton.Cancel)
        agree = box.addButton("&Record", QMessageBox.ButtonRole.AcceptRole)
        agree.clicked.connect(lambda: self.reviewed.emit(selected, labels))
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
