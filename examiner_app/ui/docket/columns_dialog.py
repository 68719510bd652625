"""Ask which column of a table holds what."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from examiner_app.domain.errors import InputError, UnclearColumns
from examiner_app.domain.patent import PARTS
from examiner_app.ui.widgets.controls import Form, label, named

_CAPTIONS = {
    "id": "&Number",
    "title": "&Title",
    "abstract": "&Abstract",
    "claims": "C&laims",
    "description": "&Description",
    "cpc": "C&PC",
    "ipc": "&IPC",
}


class ColumnsDialog(Form):
    def __init__(
        self, parent: QWidget, table: UnclearColumns, chosen: Callable[[dict[str, str]], object]
    ) -> None:
        super().__init__(parent, "Which column is which?", "Open", self._open)
        self._chosen, self.choices, fields = chosen, dict[str, QComboBox](), QFormLayout()
        pairs = zip(table.headings, table.examples, strict=True)
        items = [f"{heading[:40]}:  {' '.join(example.split())[:60]}" for heading, example in pairs]
        for field, caption in _CAPTIONS.items():
            self.choices[field] = box = named(QComboBox(), caption.replace("&", ""))
            box.addItems(["None" if field in PARTS else "Find it", *items])
            fields.addRow(caption, box)
        question = f"Which columns of {table.name} should be read? Examiner will remember."
        self.body.addWidget(label(question, wrap=True))
        self.body.addLayout(fields)

    def _open(self) -> None:
        columns = {
            f: str(box.currentIndex()) for f, box in self.choices.items() if box.currentIndex()
        }
        if not columns.keys() & {*PARTS}:
            raise InputError("Choose at least a title, an abstract, claims or a description.")
        self._chosen(columns)
