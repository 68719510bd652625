"""All that is known of the selected label."""

from collections.abc import Iterator, Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import SimilarPatent, Suggestion, spoken_score, views_of
from examiner_app.domain.references import CITED
from examiner_app.domain.symbol import spaced
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Pane
from examiner_app.ui.widgets.theme import colours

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
        self._state, self.page, self._shown = state, QTextBrowser(), None
        self._passages: list[Passage] = []
        self.page.setAccessibleName("Evidence for the selected label")
        self.page.setPlaceholderText("Select a label to see what speaks for it.")
        self.page.setOpenLinks(False)
        self.page.anchorClicked.connect(self._follow)
        self.column.addWidget(self.page)
        for signal in (state.selected, state.evidenced, state.ranked, state.reviewed):
            signal.connect(lambda *_: self.fill())

    def fill(self) -> None:
        state, bar, palette = self._state, self.page.verticalScrollBar(), colours()
        scrolled, self._passages = bar.value() if state.symbol == self._shown else 0, []
        self.page.document().setDefaultStyleSheet(_STYLE.format(**vars(palette)))
        if state.symbol:
            self.page.setHtml("".join(self._about(state.symbol)))
        else:
            self.page.clear()
        self._shown = state.symbol  # type: ignore[assignment]
        bar.setValue(scrolled)

    def _about(self, symbol: str) -> Iterator[str]:
        state, scheme, label = self._state, self._state.scheme, self._state.suggestion(symbol)
        node = scheme.nodes.get(symbol)
        title = "" if node is None else scheme.titles[node]
        yield f"<p><b>{escape(spaced(symbol))}</b>&nbsp; {escape(title)}</p>"
        if node is None:
            yield "<p class=muted>This symbol is not in the scheme in use.</p>"
            return
        if label:
            yield from self._scores(label)
        if (decision := state.review.decisions.get(symbol)) and (
            decision.reason or decision.replaced
        ):
            replaced = (
                f"In place of {self._linked(decision.replaced)}. " if decision.replaced else ""
            )
            yield f"<h4>Your reason</h4><p>{replaced}{escape(decision.reason)}</p>"
        yield "<h4>Title path</h4>"
        for place in (*scheme.ancestors(node), node):
            cited, title = scheme.references[place], escape(scheme.titles[place])
            references = f" <span class=muted>({self._linked(cited)})</span>" if cited else ""
            yield f"<p>{self._link(scheme.symbols[place])}&nbsp; {title}{references}</p>"
        if evidence := state.evidence:
            for heading, text in (
                ("Definition", evidence.covers),
                ("Does not cover", evidence.excludes),
            ):
                yield f"<h4>{heading}</h4>" if text else ""
                yield from (f"<p>{self._linked(line)}</p>" for line in text.splitlines())
            yield from self._patents("Similar patents with this symbol", evidence.precedents)
        yield from self._patents("Most similar patents", state.ranking.similar[:5])

    def _scores(self, label: Suggestion) -> Iterator[str]:
        scores = (
            escape(spoken_score(view, label.views[view]))
            for view in views_of(self._state.scheme)
            if view in label.views
        )
        yield f"<p class=muted>{' · '.join(scores)}</p>"
        if label.yields_to:
            winners = ", ".join(map(self._link, label.yields_to))
            yield f"<p class=warning>⚠ Yields precedence to {winners}, also suggested.</p>"
        if passage := label.passage:
            quote = " ".join(passage.text[: 2 * _QUOTED_CHARACTERS].split())[:_QUOTED_CHARACTERS]
            yield "<h4>Best support</h4>"
            yield f"<p>{self._passage(passage)}: <span class=muted>{escape(quote)}…</span></p>"
        if read := self._state.ranking.read_closely:
            yield f"<p class=muted>The transformers read: {', '.join(map(self._passage, read))}</p>"

    def _patents(self, heading: str, patents: Sequence[SimilarPatent]) -> Iterator[str]:
        yield f"<h4>{heading}</h4>" if patents else ""
        for patent in patents:
            symbols = ", ".join(map(self._link, patent.symbols[:_SYMBOLS_LISTED]))
            rest = (
                f" and {more} more" if (more := len(patent.symbols) - _SYMBOLS_LISTED) > 0 else ""
            )
            name = f"{escape(patent.id)}{', decided here' * patent.decided_here}"
            facts = f"<span class=muted>({name}, similarity {patent.similarity:.2f})</span>"
            yield f"<p>{escape(patent.title)} {facts}<br><small>{symbols}{rest}</small></p>"

    def _linked(self, text: str) -> str:
        return CITED.sub(lambda found: self._link(found[0]), escape(text, quote=False))

    def _link(self, symbol: str) -> str:
        shown = escape(spaced(symbol)).replace(" ", "&nbsp;")
        return (
            f'<a href="place:{escape(symbol)}">{shown}</a>'
            if symbol in self._state.scheme.nodes
            else shown
        )

    def _passage(self, passage: Passage) -> str:
        self._passages.append(passage)
        return f'<a href="passage:{len(self._passages) - 1}">{escape(passage.name)}</a>'

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "place":
            self.place_wanted.emit(link.path())
        elif self._state.current:
            self.passage_wanted.emit(self._passages[int(link.path())])
