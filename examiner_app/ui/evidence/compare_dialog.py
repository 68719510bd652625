"""Two groups side by side."""

from collections.abc import Iterator
from string.templatelib import Template

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QGridLayout, QWidget

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.errors import InputError
from examiner_app.domain.ranking import Comparison, SimilarPatent, percent
from examiner_app.domain.scheme import SUBCLASS
from examiner_app.domain.symbol import spaced
from examiner_app.ui.background import jobs
from examiner_app.ui.evidence.markup import Page, Target
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import label, named


class CompareDialog(QDialog):
    place_wanted = Signal(str)
    patent_wanted = Signal(SimilarPatent)

    def __init__(self, parent: QWidget, state: AppState) -> None:
        symbols = _rivals(state)
        super().__init__(parent)
        self.setWindowTitle("Compare two groups")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, scheme, grid = state, state.bundle.scheme, QGridLayout(self)
        self.choices, self.pages = list[QComboBox](), list[Page]()
        for column, side in enumerate(("One group", "The other group")):
            choice, page = named(QComboBox(maxVisibleItems=20), side), Page(f"{side}: evidence")
            choice.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            for symbol in symbols:
                choice.addItem(
                    f"{spaced(symbol)}  {scheme.titles[scheme.nodes[symbol]][:90]}", symbol
                )
            choice.setCurrentIndex(column)
            choice.currentIndexChanged.connect(lambda _: self._ask())
            page.followed.connect(self._follow)
            grid.addWidget(choice, 0, column)
            grid.addWidget(page, 1, column)
            self.choices.append(choice)
            self.pages.append(page)
        self.rule, buttons = (
            label(style="notice", wrap=True),
            QDialogButtonBox(QDialogButtonBox.StandardButton.Close),
        )
        buttons.rejected.connect(self.reject)
        grid.addWidget(self.rule, 2, 0, 1, 2)
        grid.addWidget(buttons, 3, 0, 1, 2)
        self.finished.connect(lambda _: state.runner.cancel("compare"))
        self.resize(980, 620)
        self.choices[1].setFocus()
        self._ask()

    def _ask(self) -> None:
        state, symbols = self._state, [choice.currentData() for choice in self.choices]
        conflicts = rulebook_of(state.bundle.scheme).conflicts(dict.fromkeys(symbols))
        self.rule.setText(" ".join(f"{c.finding}: “{c.quote}”" for c in conflicts))
        self.rule.setVisible(bool(conflicts))
        state.runner.run("compare", jobs.compare, state.document.patent, *symbols, done=self._show)

    def _show(self, comparison: Comparison) -> None:
        for side, page in enumerate(self.pages):
            page.show_parts(self._side(page, comparison, side))

    def _side(self, page: Page, comparison: Comparison, side: int) -> Iterator[Template]:
        scheme, evidence = self._state.bundle.scheme, comparison.sides[side]
        node, scored = scheme.nodes[evidence.symbol], evidence.siblings.get(evidence.symbol)
        likely = percent(scored.confidence) if scored else ""
        yield t"<p><b>{spaced(evidence.symbol)}&nbsp; {likely}</b></p>"
        yield t"<p>{' › '.join(scheme.meaning(node))}</p>"
        yield t"<h4>Words of this patent that favour it over the other</h4>"
        yield t"<p>{', '.join(comparison.words[side]) or 'None.'}</p>"
        yield page.paragraphs(scheme, "Definition", evidence.covers)
        yield page.paragraphs(scheme, "Does not cover", evidence.excludes)
        yield page.patents(scheme, "Similar patents with this symbol", evidence.precedents)
        yield from page.title_path(scheme, node)

    def _follow(self, target: Target) -> None:
        if isinstance(target, SimilarPatent):
            self.patent_wanted.emit(target)
        elif isinstance(target, str):
            self.accept()
            self.place_wanted.emit(target)


def _rivals(state: AppState) -> list[str]:
    """The selected group; those that it yields to; the other suggestions, the nearest in the tree
    first; the examiner's symbols; and its siblings."""
    scheme, ranking = state.bundle.scheme, state.results.ranking
    node = scheme.find(symbol := state.results.selected_place())
    if not (scheme.assignable[node] and ranking.labels):
        raise InputError("Select a group of a ranked patent, to compare it with another.")
    own, lineage = ranking.find(symbol)[1], set(scheme.ancestors(node)[SUBCLASS : SUBCLASS + 2])
    listed = [label.symbol for label in ranking.labels if label.symbol in scheme.nodes]
    listed.sort(key=lambda other: -len(lineage.intersection(scheme.ancestors(scheme.nodes[other]))))
    siblings = (scheme.symbols[other] for other in scheme.children(int(scheme.parents[node])))
    named_ones = [*(own.yields_to if own else ()), *listed, *state.decisions.review.allocation]
    found = [
        s for s in dict.fromkeys([symbol, *named_ones, *siblings]) if s in scheme.nodes and "/" in s
    ]
    if len(found) < 2:
        raise InputError("There is no other group to compare it with.")
    return found
