"""The scheme: its tree, lit by the ranking, and its search."""

from PySide6.QtWidgets import QStackedWidget

from examiner_app.ui.state.app_state import Desk
from examiner_app.ui.tree.symbol_search import SymbolSearch
from examiner_app.ui.tree.view import SchemeTree
from examiner_app.ui.widgets.controls import Pane


class TreePane(Pane):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Scheme")
        self._desk, self.tree, self.search, pages = (
            desk,
            SchemeTree(),
            SymbolSearch(desk),
            QStackedWidget(),
        )
        pages.addWidget(self.tree)
        pages.addWidget(self.search.matches)
        self.header.addWidget(self.search, 1)
        self.column.addWidget(pages)
        self.search.textChanged.connect(lambda text: pages.setCurrentIndex(int(bool(text))))
        self.search.picked.connect(self.go_to)
        self.tree.chosen.connect(desk.select)
        desk.bundle_changed.connect(self.light)
        desk.ranked.connect(self._show_ranking)
        desk.selected.connect(lambda: self.tree.reveal(desk.symbol))
        desk.evidenced.connect(self._show_sibling_scores)

    def light(self) -> None:
        desk, ranking = self._desk, self._desk.ranking
        if desk.loaded:
            listed = {label.symbol: label.confidence for label in ranking.labels}
            self.tree.light(desk.scheme, listed, {**ranking.groups, **listed, **ranking.places})
            self._show_sibling_scores()
            self.tree.reveal(desk.symbol)

    def go_to(self, symbol: str) -> None:
        self.search.clear()
        self._desk.select(symbol)
        self.show_siblings()

    def show_siblings(self) -> None:
        self.tree.reveal(self._desk.symbol, with_siblings=True)
        self.tree.setFocus()

    def _show_ranking(self, refined: bool) -> None:
        if refined and (self.tree.hasFocus() or self.tree.underMouse()):
            self.tree.add_weights({**self._desk.ranking.groups, **self._desk.ranking.places})
        else:
            self.light()

    def _show_sibling_scores(self) -> None:
        if evidence := self._desk.evidence:
            places, siblings = self._desk.ranking.places, evidence.siblings.items()
            self.tree.add_weights({s: places.get(s, label.confidence) for s, label in siblings})
