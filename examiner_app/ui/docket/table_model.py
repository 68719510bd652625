"""The docket as a table that holds only keys, and reads a row when it is drawn."""

from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from examiner_app.domain.docket import Entry, Status
from examiner_app.domain.plurals import counted
from examiner_app.domain.ranking import percent
from examiner_app.domain.symbol import spaced
from examiner_app.ui.widgets.controls import tooltip
from examiner_app.ui.widgets.theme import colours, tint
from examiner_app.workspace.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
COLUMNS = {
    "id": "Number",
    "title": "Title",
    "symbol": "Symbol",
    "confidence": "Conf.",
    "status": "Status",
}
_ROOT = QModelIndex()
_DISPLAY, _COLOUR, _TIP = (
    int(role)
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.ForegroundRole,
        Qt.ItemDataRole.ToolTipRole,
    )
)


class DocketModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.keys: list[int] = []
        self.entry = lru_cache(maxsize=512)(workspace.entry)

    def set_keys(self, keys: list[int]) -> None:
        self.beginResetModel()
        self.keys = keys
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        return (
            list(COLUMNS.values())[section]
            if role == _DISPLAY and orientation is Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _COLOUR, _TIP) or not (
            entry := self.entry(self.keys[index.row()])
        ):
            return None
        if role == _DISPLAY:
            return _cells(entry)[index.column()]
        if role == _TIP:
            return tooltip(
                f"An edited copy of {entry.id}" if entry.edited_from else entry.id,
                entry.title,
                *[f"{counted(entry.doubted, 'printed symbol')} to review"][: entry.doubted],
            )
        if index.column() == len(COLUMNS) - 1:
            palette = colours()
            return tint(
                palette.good
                if entry.status is Status.FINISHED
                else palette.warning
                if entry.doubted
                else palette.muted,
                1,
            )
        return None


def _cells(entry: Entry) -> tuple[str, ...]:
    confidence = "" if entry.confidence is None else percent(entry.confidence)
    return (
        entry.name,
        entry.title,
        spaced(entry.symbol or ""),
        confidence,
        entry.status.value + " ⚠" * bool(entry.doubted and entry.status is not Status.FINISHED),
    )
