"""What the imported releases changed."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from examiner_app.ui.widgets.controls import Form, label, named


class ChangesDialog(Form):
    def __init__(self, parent: QWidget, summary: str, lines: Sequence[str]) -> None:
        super().__init__(parent, "What changed in the scheme", "Close", lambda: None)
        self._lines, self.model = lines, QStringListModel(lines)
        self.words = named(
            QLineEdit(placeholderText="Filter, such as: removed H01L"), "Filter the changes"
        )
        listing = named(
            QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched), "Changes"
        )
        listing.setModel(self.model)
        listing.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        for widget in (label(summary, wrap=True), self.words, listing):
            self.body.addWidget(widget)
        self.words.textChanged.connect(self._filter)
        self.buttons.setStandardButtons(self.buttons.StandardButton.Ok)
        self.resize(980, 560)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        self.model.setStringList(
            [line for line in self._lines if all(word in line.casefold() for word in words)]
        )
