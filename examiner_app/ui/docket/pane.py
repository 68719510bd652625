"""The list of patents to work through."""

from itertools import chain

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableView

from examiner_app.domain.errors import InputError
from examiner_app.ui.background import jobs
from examiner_app.ui.docket.table_model import COLUMNS, DocketModel
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import ElidedLabel, Pane, named

_SHOWS = {
    "all": "All",
    "unfinished": "Unfinished",
    "finished": "Finished",
    "doubted": "Doubted symbols",
    "outdated": "To reclassify",
}
_WIDEST = {
    "id": "US10000000B2 ",
    "symbol": "H04N 21/4316 ",
    "confidence": "Conf. ",
    "status": "finished ⚠",
}


class DocketPane(Pane):
    def __init__(self, state: AppState) -> None:
        super().__init__("Docket")
        self._state, self._following = state, False
        self.model = DocketModel(state.workspace)
        self.table = QTableView()
        self.count = ElidedLabel(style="muted")
        self.words = named(QLineEdit(placeholderText="Filter"), "Filter the docket")
        self.shows = QComboBox()
        self.shows.setAccessibleName("Which patents to list")
        self.shows.addItems(list(_SHOWS.values()))
        for widget in (self.count, self.words, self.shows):
            self.header.addWidget(widget)
        self.column.addWidget(self.table)
        self._set_up_table()
        self.words.textChanged.connect(lambda _: self.reload())
        self.shows.currentIndexChanged.connect(lambda _: self.reload())
        state.document.stored.connect(self.take_in)
        state.bundle.changed.connect(self.take_in)
        for signal in (state.document.opened, state.document.edited):
            signal.connect(self._follow_desk)
        for signal in (state.decisions.reviewed, state.results.docket_row_changed):
            signal.connect(self.repaint_rows)
        self.setVisible(False)

    def reload(self) -> None:
        header = self.table.horizontalHeader()
        order = dict(enumerate(COLUMNS)).get(header.sortIndicatorSection(), "key")
        descending = order != "key" and header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        query = self.words.text(), list(_SHOWS)[self.shows.currentIndex()], order, descending
        self._state.runner.run("list", jobs.find, *query, done=self._show_keys)

    def take_in(self) -> None:
        """List what is new, and rank it in the runner."""
        self.reload()
        self._state.runner.run(
            "docket",
            jobs.rank_docket,
            progress=self._show_progress,
            done=lambda _: self._show_progress(),
        )

    def repaint_rows(self) -> None:
        self.model.entry.cache_clear()
        self.table.viewport().update()

    def selected_keys(self) -> list[int]:
        spans = self.table.selectionModel().selection()
        return [key for span in spans for key in self.model.keys[span.top() : span.bottom() + 1]]  # type: ignore[attr-defined]

    def step(self, offset: int) -> None:
        at = self._position() + offset
        if not 0 <= at < len(self.model.keys):
            raise InputError("There is no further patent on the docket.")
        self._state.document.open(self.model.keys[at])

    def open_next_unfinished(self) -> bool:
        keys, at = self.model.keys, self._position()
        reclassifying = list(_SHOWS)[self.shows.currentIndex()] == "outdated"
        waiting = set(self._state.workspace.find(show="all" if reclassifying else "unfinished"))
        for key in chain(keys[at + 1 :], [] if reclassifying else keys[: at + 1]):
            if key in waiting:
                self._state.document.open(key)
                return True
        return False

    def _position(self) -> int:
        key = self._state.document.key
        try:
            return self.model.keys.index(key) if key else -1
        except ValueError:
            return -1

    def _set_up_table(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setModel(self.model)
        table.setAccessibleName("Docket")
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        # With this on, the header asks the model about every selected row whenever it is drawn.
        header.setHighlightSections(False)
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(lambda *_: self.reload())
        for column, name in enumerate(COLUMNS):
            if name in _WIDEST:
                table.setColumnWidth(
                    column, self.fontMetrics().horizontalAdvance(_WIDEST[name]) + 6
                )
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        table.selectionModel().selectionChanged.connect(lambda *_: self._moved())

    def _moved(self) -> None:
        if (
            not self._following
            and len(keys := self.selected_keys()) == 1
            and keys != [self._state.document.key]
        ):
            self._state.document.open(keys[0])

    def _show_keys(self, keys: list[int]) -> None:
        if keys != self.model.keys:
            self.model.set_keys(keys)
        self.setVisible(bool(keys or self.words.text() or self.shows.currentIndex()))
        self._show_progress()
        self._follow_desk()

    def _show_progress(self, step: str = "", done: int = 0, total: int = 0) -> None:
        self.count.setText(
            f"{len(self.model.keys):,}" + (f", {total - done:,} to rank" if total > done else "")
        )
        self.repaint_rows()

    def _follow_desk(self) -> None:
        if (at := self._position()) != self.table.currentIndex().row():
            self._following = True
            self.table.setCurrentIndex(self.model.index(at, 0))
            self._following = False
