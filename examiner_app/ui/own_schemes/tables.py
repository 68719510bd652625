"""The scheme editor's tables."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableView, QTableWidget, QTableWidgetItem

from examiner_app.ui.widgets.controls import named


def table(name: str) -> QTableWidget:
    return styled(QTableWidget(), name)


def styled[Table: QTableView](made: Table, name: str) -> Table:
    named(made, name)
    made.setShowGrid(False)
    made.setWordWrap(False)
    made.setTabKeyNavigation(False)
    made.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    made.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    made.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    made.verticalHeader().hide()
    made.verticalHeader().setDefaultSectionSize(made.fontMetrics().height() + 6)
    made.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    made.horizontalHeader().setHighlightSections(False)
    made.horizontalHeader().setStretchLastSection(True)
    return made


def fill(target: QTableWidget, cells: Sequence[Sequence[str]]) -> None:
    """The first row is the header."""
    header, *rows = cells
    target.setColumnCount(len(header))
    target.setRowCount(len(rows))
    target.setHorizontalHeaderLabels(header)
    for at, row in enumerate(rows):
        for column, text in enumerate(row):
            if item := target.item(at, column):
                item.setText(text)
            else:
                target.setItem(at, column, QTableWidgetItem(text))
    for column in range(len(header) - 1):
        target.resizeColumnToContents(column)
        target.setColumnWidth(column, min(target.columnWidth(column) + 8, 260))
