"""The grid of claims against symbols, and the selected claim's parts."""

from PySide6.QtCore import QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QHeaderView, QSplitter, QTextBrowser, QTreeView

from examiner_app.domain.decision import Verdict
from examiner_app.domain.errors import InputError
from examiner_app.domain.markup import html
from examiner_app.ui.claims.model import ClaimsModel, columns_for, described
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import named
from examiner_app.ui.widgets.theme import colours, resized

_LEGEND = "● supports an accepted symbol\n○ supports another\nSpace sets or clears it"


class _SymbolsHeader(QHeaderView):
    """Symbols stand on end, so that many fit."""

    def sizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().horizontalAdvance("H04L 2209/0000") - 4)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        palette, model = colours(), self.model()
        text = model.headerData(section, self.orientation())
        accepted = bool(model.headerData(section, self.orientation(), Qt.ItemDataRole.UserRole))
        painter.fillRect(rect, QColor(palette.base))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(palette.line))
        painter.setPen(QColor(palette.good if accepted else palette.muted))
        painter.setFont(resized(self.font(), 0.88, accepted))
        if not section:
            painter.drawText(rect.adjusted(2, 0, 0, -4), int(Qt.AlignmentFlag.AlignBottom), _LEGEND)
            return
        painter.translate(rect.bottomLeft())
        painter.rotate(-90)
        painter.drawText(
            QRect(4, 0, rect.height(), rect.width()), int(Qt.AlignmentFlag.AlignVCenter), text
        )


class _Grid(QTreeView):
    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's commands."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right move along the row, where a tree would fold it."""
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and (here := self.currentIndex()).isValid():
            self.setCurrentIndex(
                here.siblingAtColumn(min(max(here.column() + step, 0), self.header().count() - 1))
            )
        else:
            super().keyPressEvent(event)


class ClaimsPane(QSplitter):
    def __init__(self, state: AppState) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._state, self.model, self._filling = state, ClaimsModel(), False
        self.grid = grid = named(_Grid(), "Claims against symbols")
        grid.setHeader(_SymbolsHeader(Qt.Orientation.Horizontal, grid))
        grid.setModel(self.model)
        grid.setSelectionBehavior(QTreeView.SelectionBehavior.SelectItems)
        grid.setUniformRowHeights(True)
        grid.setItemsExpandable(False)
        grid.setRootIsDecorated(False)
        grid.setIndentation(10)
        grid.header().setMinimumSectionSize(cell := self.fontMetrics().height() + 7)
        grid.header().setDefaultSectionSize(cell)
        self.parts = named(QTextBrowser(), "The selected claim's parts")
        self.addWidget(grid)
        self.addWidget(self.parts)
        self.setSizes([700, 300])
        grid.selectionModel().currentChanged.connect(self._moved)
        for signal in (state.results.ranked, state.decisions.reviewed):
            signal.connect(lambda *_: self._fill())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()

    def toggle_support(self) -> None:
        """Of the claim and the symbol at the grid's cursor."""
        here, decisions = self.grid.currentIndex(), self._state.decisions
        if not (self.isVisible() and here.column() > 0):
            raise InputError("Choose a cell in the grid of claims (L) first.")
        if (claim := self.model.claim_at(here).claim).cancelled:
            raise InputError("A cancelled claim supports no symbol.")
        offer = decisions.offer(symbol := self.model.symbols[here.column() - 1])
        numbers = self.model.support[symbol] ^ {claim.number}
        decisions.decide(lambda review: review.set_claims(offer, numbers))

    def _fill(self) -> None:
        if not self.isVisible():
            return
        ranking, review, model = (
            self._state.results.ranking,
            self._state.decisions.review,
            self.model,
        )
        here, scrolled = self.grid.currentIndex(), self.grid.verticalScrollBar().value()
        claim = model.claim_at(here).claim if here.isValid() else None
        position, symbol = (
            here.internalId(),
            model.symbols[here.column() - 1] if here.column() > 0 else "",
        )
        rejected = {s for s in review.decisions if review.verdict_on(s) is Verdict.REJECTED}
        symbols = columns_for(ranking, review, rejected) if ranking.claims else []
        # Deciding must not move the column that is being decided.
        if claim and claim in (ranked.claim for ranked in ranking.claims[position : position + 1]):
            symbols = list(dict.fromkeys([*model.symbols, *review.allocation]))
        else:
            claim = None
            self.parts.setPlainText(
                "Select a claim." if ranking.claims else "No claims were found."
            )
        self._filling = True
        if model.show(ranking, review, symbols):
            self.grid.expandAll()
            self.grid.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            if claim:
                self.grid.setCurrentIndex(model.index_of(position, ["", *symbols].index(symbol)))
                self.grid.verticalScrollBar().setValue(scrolled)
        self._filling = False
        self.grid.viewport().update()
        self.grid.header().viewport().update()

    def _moved(self, here: QModelIndex, before: QModelIndex) -> None:
        if self._filling or not here.isValid():
            return
        ranked, results, muted = self.model.claim_at(here), self._state.results, colours().muted
        claim = ranked.claim
        parts = {
            "Preamble": claim.preamble,
            "Characterising part" if claim.parent is None else "Adds": claim.characterising_part,
        }
        lines = [
            t'<br><span style="color: {muted}">{name}:</span> {text}'
            for name, text in parts.items()
            if text
        ]
        self.parts.setHtml(html(t"<b>{described(claim)}</b>{lines}"))
        heading = (
            f"Claim {claim.number}" if claim.parent is None else f"What claim {claim.number} adds"
        )
        results.show_part(heading, ranked.labels)
        if column := here.column():
            results.select(self.model.symbols[column - 1])
