"""The scheme: its tree, lit by the ranking, and its search."""

from PySide6.QtWidgets import QStackedWidget

from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.tree.symbol_search import SymbolSearch
from examiner_app.ui.tree.view import SchemeTree
from examiner_app.ui.widgets.controls import TabbedPane


class TreePane(TabbedPane):
    def __init__(self, state: AppState) -> None:
        super().__init__("Scheme")
        self._state = state
        self.tree = SchemeTree()
        self.search = SymbolSearch(state)
        self.tree_page = pages = QStackedWidget()
        pages.addWidget(self.tree)
        pages.addWidget(self.search.matches)
        self.header.addWidget(self.search, 1)
        self.add_tab("Scheme", pages)
        self.search.textEdited.connect(lambda _: self.show_tab(pages))
        self.search.textChanged.connect(lambda text: pages.setCurrentIndex(int(bool(text))))
        self.tree.chosen.connect(state.results.select)
        state.bundle.changed.connect(self.light)
        state.results.ranked.connect(self._show_ranking)
        state.results.selected.connect(lambda: self.tree.reveal(state.results.symbol))
        state.results.evidence_found.connect(self._show_sibling_scores)

    def light(self) -> None:
        state, ranking = self._state, self._state.results.ranking
        if state.bundle.info:
            listed = {label.symbol: label.confidence for label in ranking.labels}
            self.tree.light(
                state.bundle.scheme, listed, {**ranking.groups, **listed, **ranking.places}
            )
            self._show_sibling_scores()
            self.tree.reveal(state.results.symbol)

    def go_to(self, symbol: str) -> None:
        self.search.clear()
        self._state.results.select(symbol)
        self.show_siblings()

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def focus_tree(self) -> None:
        self.show_tab(self.tree_page)
        self.tree.setFocus()

    def show_siblings(self) -> None:
        self.tree.reveal(self._state.results.symbol, with_siblings=True)
        self.focus_tree()

    def _show_ranking(self, refined: bool) -> None:
        if refined and (self.tree.hasFocus() or self.tree.underMouse()):
            self.tree.add_weights(
                {**self._state.results.ranking.groups, **self._state.results.ranking.places}
            )
        else:
            self.light()

    def _show_sibling_scores(self) -> None:
        if evidence := self._state.results.evidence:
            places, siblings = self._state.results.ranking.places, evidence.siblings.items()
            self.tree.add_weights({s: places.get(s, label.confidence) for s, label in siblings})
