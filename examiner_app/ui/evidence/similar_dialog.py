"""A similar patent in full, with its symbols ready to take over."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from examiner_app.domain.decision import Review
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Role, percent
from examiner_app.domain.symbol import spaced
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Form, label, named


class SimilarDialog(Form):
    def __init__(self, parent: QWidget, state: AppState, patent: Patent) -> None:
        super().__init__(parent, f"Similar patent {patent.id}", "Take over the ticked", self._take)
        self._state, self._patent, scheme = state, patent, state.bundle.scheme
        self.text = named(QPlainTextEdit(patent.text, readOnly=True), "The similar patent's text")
        self.symbols = named(QListWidget(), "Its symbols")
        self.symbols.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for symbol in sorted(patent.cpc, key=lambda symbol: symbol != patent.first):
            node, likely = scheme.nodes.get(symbol), state.results.ranking.groups.get(symbol, 0)
            facts = ["first"] * (symbol == patent.first) + [f"{percent(likely)} here"]
            facts += ["yours already"] * (symbol in state.decisions.review.allocation)
            title = "" if node is None else " › ".join(scheme.meaning(node))
            item = QListWidgetItem(f"{spaced(symbol)}  ({', '.join(facts)})  {title}", self.symbols)
            item.setData(Qt.ItemDataRole.UserRole, symbol)
            item.setCheckState(Qt.CheckState.Unchecked)
        self.symbols.setCurrentRow(0)
        self.body.addWidget(self.text, 3)
        self.body.addWidget(label("Space ticks a symbol, and Ctrl+Enter takes them over.", "muted"))
        self.body.addWidget(self.symbols, 2)
        self.resize(820, 620)
        self.symbols.setFocus()

    def _take(self) -> None:
        items = map(self.symbols.item, range(self.symbols.count()))
        ticked = [
            i.data(Qt.ItemDataRole.UserRole)
            for i in items
            if i.checkState() is Qt.CheckState.Checked
        ]
        if not ticked:
            raise InputError("Tick the symbols to take over.")
        offers, inventive = [*map(self._state.decisions.offer, ticked)], self._patent.inventive

        def take(review: Review) -> Review:
            for offer in (offer for offer in offers if offer.symbol not in review.allocation):
                additional = inventive is not None and offer.symbol not in inventive
                review = review.accept(offer, Role.ADDITIONAL if additional else None)
            return review

        self._state.decisions.decide(take)
