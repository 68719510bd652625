"""The ranked labels."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QListWidget, QListWidgetItem

from examiner_app.domain.coverage import describe_gaps
from examiner_app.domain.ranking import spoken_score
from examiner_app.domain.scheme import Level
from examiner_app.domain.symbol import spaced
from examiner_app.ui.labels.painter import RowPainter, ViewNames
from examiner_app.ui.labels.rows import Row, keeping_places, rows_of
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import ElidedLabel, Pane, label, tooltip
from examiner_app.views.registry import view_names

LEVELS = {
    Level.GROUP: "Groups",
    Level.MAIN_GROUP: "Main groups",
    Level.SUBCLASS: "Subclasses",
    Level.IPC: "IPC groups",
}


class LabelPane(Pane):
    def __init__(self, state: AppState) -> None:
        super().__init__("Suggested labels")
        self._state, self._chosen = state, False
        self._order: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Suggested labels")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._painter, self._view_names = RowPainter(self.list), ViewNames(self.list)
        self.list.setItemDelegate(self._painter)
        self.level = QComboBox()
        self.level.setAccessibleName("Level")
        self.level.addItems(list(LEVELS.values()))
        self.scope, self.summary = ElidedLabel(style="muted"), label(style="notice", wrap=True)
        self.allocation = label(wrap=True)
        self.buttons = QHBoxLayout()
        self.header.addWidget(self.scope, 1)
        self.header.addWidget(self.level)
        # Text that comes and goes stands below the list, so that it moves no row.
        for widget in (self._view_names, self.list, self.summary, self.allocation):
            self.column.addWidget(widget)
        self.column.addLayout(self.buttons)
        self.level.currentIndexChanged.connect(lambda at: state.results.ask(level=list(LEVELS)[at]))
        self.list.currentRowChanged.connect(self._choose)
        state.results.ranked.connect(self._show_ranking)
        state.decisions.reviewed.connect(self._fill)
        state.decisions.successors_found.connect(self._fill)
        state.results.part_shown.connect(self._show_part)
        state.results.selected.connect(self._follow_selection)
        self._fill()

    @property
    def rows(self) -> list[Row]:
        return self._painter.rows

    @property
    def replaced(self) -> str:
        """The outdated symbol whose successor is selected."""
        at = self.list.currentRow()
        return self.rows[at].replaces if at >= 0 else ""

    def advance(self) -> None:
        """After a verdict, the next label is up."""
        if 0 <= self.list.currentRow() < len(self.rows) - 1:
            self.list.setCurrentRow(self.list.currentRow() + 1)

    def _choose(self, at: int) -> None:
        if at >= 0:
            self._chosen = True
            self._state.results.select(self.rows[at].symbol)

    def _show_ranking(self, refined: bool) -> None:
        """When the transformers refine it, the selected row and the one under the pointer stay."""
        state, viewport, pinned = self._state, self.list.viewport(), set()
        if refined and (self._chosen or self.list.hasFocus()):
            pinned.add(self.list.currentRow())
        if refined and viewport.underMouse():
            pinned.add(self.list.indexAt(viewport.mapFromGlobal(QCursor.pos())).row())
        pinned = {at - len(state.results.part[1]) for at in pinned}
        if max(pinned, default=0) >= len(self._order):
            # A row further down is held by holding all above it.
            pinned = set(range(len(self._order)))
        ranked = [label.symbol for label in state.results.ranking.labels]
        self._order = keeping_places(self._order, ranked, pinned)[: max(len(ranked), len(pinned))]
        self._chosen = (
            self._chosen
            and state.results.symbol is not None
            and (refined or state.results.symbol in self._order)
        )
        self._fill()
        if not (self._chosen or (refined and state.results.symbol and self.list.currentRow() < 0)):
            state.results.select(self._order[0] if self._order else None)

    def _show_part(self) -> None:
        self._chosen = True
        self._fill()
        self.list.scrollToTop()

    def _fill(self) -> None:
        state = self._state
        at = self.list.currentRow()
        scrolled = self.list.verticalScrollBar().value()
        with QSignalBlocker(self.list), QSignalBlocker(self.level):
            self.list.clear()
            self._painter.rows = rows_of(state, self._order)
            for row in self.rows:
                item = QListWidgetItem(row.spoken(), self.list)
                item.setToolTip(
                    tooltip(
                        *row.titles,
                        *(spoken_score(view, score) for view, score in row.views.items()),
                    )
                )
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(scrolled)
            if 0 <= at < len(self.rows) and self.rows[at].symbol == state.results.symbol:
                self.list.setCurrentRow(at)
            self.level.setCurrentIndex(list(LEVELS).index(state.results.request.level))
        self._follow_selection()
        if state.bundle.info:
            self._painter.views = self._view_names.views = view_names(state.bundle.scheme)
            self.level.setVisible(not state.bundle.scheme.own)
        self._view_names.present = {view for row in self.rows for view in row.views}
        self._view_names.update()
        self._describe()

    def _follow_selection(self) -> None:
        symbols, at = [row.symbol for row in self.rows], self.list.currentRow()
        if at < 0 or symbols[at] != self._state.results.symbol:
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(
                    symbols.index(self._state.results.symbol)
                    if self._state.results.symbol in symbols
                    else -1
                )

    def _describe(self) -> None:
        state = self._state
        request = self._state.results.request
        review = self._state.decisions.review
        within = [f"within {spaced(request.within)}"] if request.within else []
        self.scope.setText(
            ", ".join([*within, *(f"without {spaced(symbol)}" for symbol in request.without)])
        )
        ranking = state.results.ranking
        # The rows show the others. An enforced rule has kept a symbol out of the proposal.
        enforced = tuple(c for c in ranking.conflicts if c.enforced and not review.allocation)
        ranking = replace(ranking, conflicts=enforced)
        remarks = [*describe_gaps(ranking, review), *ranking.remarks]
        if not (state.document.patent or state.document.key):
            remarks = ["Paste a patent on the left, or try one of the samples."]
        self.summary.setText("\n".join(remarks))
        self.summary.setVisible(bool(remarks))
        status = "Finished" if review.finished else "Yours" if review.allocation else "Proposed"
        allocation = review.allocation or state.results.ranking.allocation
        own = state.workspace.own_scheme
        listed = (
            spaced(s) + f" ({role.value[0].upper()})" * (not own) for s, role in allocation.items()
        )
        lines = [f"{status}:  {',  '.join(listed)}"] if allocation else []
        lines += [
            f"Set {number}:  {' + '.join(map(spaced, group))}"
            for number, group in enumerate(review.combinations, 1)
        ]
        lines += [f"Note:  {' '.join(review.note.split())[:160]}"] if review.note else []
        self.allocation.setText("\n".join(lines))
        self.allocation.setVisible(bool(lines))
