"""Choose which decisions to export, and where to."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QWidget,
)

from examiner_app.domain.decision import Verdict
from examiner_app.ui.widgets.controls import Form, label, named
from examiner_app.workspace.csv_export import Selection

CSV_FILES = "CSV files (*.csv);;All files (*)"
_PERIODS = {"Any time": None, "Today (UTC)": 0, "The last 7 days": 6, "The last 30 days": 29}


class ExportDialog(Form):
    chosen = Signal(Path, Selection)

    def __init__(self, parent: QWidget, selected: list[int]) -> None:
        super().__init__(parent, "Export decisions", "Export…", self._export)
        self._selected = selected
        self.patents = named(QComboBox(), "Patents")
        self.period = named(QComboBox(), "Period")
        self.patents.addItems(
            [
                "All that were worked on",
                "Finished ones",
                *[f"The {len(selected):,} selected"][: len(selected)],
            ]
        )
        self.period.addItems(list(_PERIODS))
        self.reviewer = named(QLineEdit(placeholderText="Anyone"), "Reviewer")
        self.verdicts = {verdict: QCheckBox(verdict.value) for verdict in Verdict}
        boxes = QHBoxLayout()
        fields = QFormLayout()
        for box in self.verdicts.values():
            box.setChecked(True)
            boxes.addWidget(box)
        fields.addRow("&Patents", self.patents)
        fields.addRow("Decisions", boxes)
        fields.addRow("&Made", self.period)
        fields.addRow("&By", self.reviewer)
        self.body.addLayout(fields)
        self.body.addWidget(
            label("The file holds your notes and reasons, but none of a patent's text.", "muted")
        )

    def _export(self) -> bool:
        days, today = _PERIODS[self.period.currentText()], datetime.now(UTC).date()
        selection = Selection(
            finished_only=self.patents.currentIndex() == 1,
            verdicts=tuple(verdict for verdict, box in self.verdicts.items() if box.isChecked()),
            since=None if days is None else today - timedelta(days),
            reviewer=self.reviewer.text().strip(),
            keys=set(self._selected) if self.patents.currentIndex() == 2 else None,
        )
        if name := QFileDialog.getSaveFileName(
            self, "Export decisions", f"decisions-{today}.csv", CSV_FILES
        )[0]:
            self.chosen.emit(Path(name), selection)
        return bool(name)
