"""All that is known of the selected label."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from string.templatelib import Template

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from examiner_app.domain.markup import html, joined
from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import SimilarPatent, Suggestion, spoken_score
from examiner_app.domain.references import CITED
from examiner_app.domain.symbol import spaced
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Pane
from examiner_app.ui.widgets.theme import colours
from examiner_app.views.registry import view_names

_QUOTED_CHARACTERS = 220
_SYMBOLS_LISTED = 8
_STYLE = """
a {{ color: {accent}; text-decoration: none }}
p {{ margin: 2px 0 }}
h4 {{ color: {muted}; margin: 9px 0 1px; font-size: small }}
.muted {{ color: {muted} }}
.warning {{ color: {warning} }}
"""


class EvidencePane(Pane):
    place_wanted = Signal(str)
    passage_wanted = Signal(Passage)

    def __init__(self, state: AppState) -> None:
        super().__init__("Evidence")
        self._state, self.page = state, QTextBrowser()
        self._shown: str | None = None
        self._passages: list[Passage] = []
        self.page.setAccessibleName("Evidence for the selected label")
        self.page.setPlaceholderText("Select a label to see what speaks for it.")
        self.page.setOpenLinks(False)
        self.page.anchorClicked.connect(self._follow)
        self.column.addWidget(self.page)
        for signal in (
            state.results.selected,
            state.results.evidence_found,
            state.results.ranked,
            state.decisions.reviewed,
        ):
            signal.connect(lambda *_: self.fill())

    def fill(self) -> None:
        state, bar, palette = self._state, self.page.verticalScrollBar(), colours()
        scrolled, self._passages = bar.value() if state.results.symbol == self._shown else 0, []
        self.page.document().setDefaultStyleSheet(_STYLE.format(**vars(palette)))
        if state.results.symbol:
            self.page.setHtml(html(self._about(state.results.symbol)))
        else:
            self.page.clear()
        self._shown = state.results.symbol
        bar.setValue(scrolled)

    def _about(self, symbol: str) -> Iterator[Template]:
        scheme, results = self._state.bundle.scheme, self._state.results
        if (node := scheme.nodes.get(symbol)) is None:
            yield t"<p><b>{spaced(symbol)}</b></p>"
            yield t"<p class=muted>This symbol is not in the scheme in use.</p>"
            return
        yield t"<p><b>{spaced(symbol)}</b>&nbsp; {scheme.titles[node]}</p>"
        if label := results.suggestion(symbol):
            yield from self._scores(label)
        decision = self._state.decisions.review.decisions.get(symbol)
        if decision and (decision.reason or decision.replaced):
            replaced = decision.replaced and t"In place of {self._link(decision.replaced)}. "
            yield t"<h4>Your reason</h4><p>{replaced}{decision.reason}</p>"
        yield t"<h4>Title path</h4>"
        for place in (*scheme.ancestors(node), node):
            cited, link = scheme.references[place], self._link(scheme.symbols[place])
            references = cited and t" <span class=muted>({self._linked(cited)})</span>"
            yield t"<p>{link}&nbsp; {scheme.titles[place]}{references}</p>"
        if evidence := results.evidence:
            for heading, text in {
                "Definition": evidence.covers,
                "Does not cover": evidence.excludes,
            }.items():
                lines = [t"<p>{self._linked(line)}</p>" for line in text.splitlines()]
                yield _section(heading, lines)
            yield self._patents("Similar patents with this symbol", evidence.precedents)
        yield self._patents("Most similar patents", results.ranking.similar[:5])

    def _scores(self, label: Suggestion) -> Iterator[Template]:
        views = (view for view in view_names(self._state.bundle.scheme) if view in label.views)
        yield t"<p class=muted>{' · '.join(spoken_score(v, label.views[v]) for v in views)}</p>"
        if winners := self._links(label.yields_to):
            yield t"<p class=warning>⚠ Yields precedence to {winners}, also suggested.</p>"
        if passage := label.passage:
            quote = textwrap.shorten(passage.text, _QUOTED_CHARACTERS, placeholder="…")
            yield t"<h4>Best support</h4>"
            yield t"<p>{self._passage(passage)}: <span class=muted>{quote}</span></p>"
        if read := joined(t", ", map(self._passage, self._state.results.ranking.read_closely)):
            yield t"<p class=muted>The transformers read: {read}</p>"

    def _patents(self, heading: str, patents: Sequence[SimilarPatent]) -> Template:
        def line(patent: SimilarPatent) -> Template:
            symbols, more = patent.symbols[:_SYMBOLS_LISTED], len(patent.symbols[_SYMBOLS_LISTED:])
            name = patent.id + ", decided here" * patent.decided_here
            facts = t"<span class=muted>({name}, similarity {patent.similarity:.2f})</span>"
            listed = t"{self._links(symbols)}{f' and {more} more' if more else ''}"
            return t"<p>{patent.title} {facts}<br><small>{listed}</small></p>"

        return _section(heading, list(map(line, patents)))

    def _linked(self, text: str) -> list[Template]:
        pieces = re.split(f"({CITED.pattern})", text)
        return [self._link(piece) if at % 2 else t"{piece}" for at, piece in enumerate(pieces)]

    def _links(self, symbols: Sequence[str]) -> list[Template]:
        return joined(t", ", map(self._link, symbols))

    def _link(self, symbol: str) -> Template:
        shown = t"<nobr>{spaced(symbol)}</nobr>"
        known = symbol in self._state.bundle.scheme.nodes
        return t'<a href="place:{symbol}">{shown}</a>' if known else shown

    def _passage(self, passage: Passage) -> Template:
        self._passages.append(passage)
        return t'<a href="passage:{len(self._passages) - 1}">{passage.name}</a>'

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "place":
            self.place_wanted.emit(link.path())
        elif self._state.results.current:
            self.passage_wanted.emit(self._passages[int(link.path())])


def _section(heading: str, lines: list[Template]) -> Template:
    return t"<h4>{heading}</h4>{lines}" if lines else t""
