"""All that is known of the selected label."""

import sys
import textwrap
from collections.abc import Iterator
from string.templatelib import Template

from PySide6.QtCore import Signal

from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.claim_tree import listed
from examiner_app.domain.coverage import support_of
from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import Status, Topic
from examiner_app.domain.markup import joined
from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import SimilarPatent, Suggestion, spoken_score
from examiner_app.domain.references import Kind
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import spaced
from examiner_app.ui.evidence.markup import Page, Target, section
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Pane
from examiner_app.views.registry import view_names

_QUOTED_CHARACTERS = 220
_TOPICS = {
    Topic.WARNINGS: ("Warnings", 1),
    Topic.LIMITS: ("Does not cover", 4),
    Topic.NOTES: ("Notes", 2),
    Topic.SPECIAL_RULES: ("Special rules", 2),
    Topic.GLOSSARY: ("Glossary", 0),
}
"""Each one's heading, and how many paragraphs show before it is unfolded."""


class EvidencePane(Pane):
    place_wanted = Signal(str)
    passage_wanted = Signal(Passage)
    patent_wanted = Signal(SimilarPatent)

    def __init__(self, state: AppState) -> None:
        super().__init__("Evidence")
        self._state, self.page = state, Page("Evidence for the selected label")
        self._shown: str | None = None
        self._unfolded: set[Topic] = set()
        self._visited: dict[int, list[str]] = {-1: [], 1: []}
        self.page.setPlaceholderText("Select a label to see what speaks for it.")
        self.page.followed.connect(self._follow)
        self.header.addStretch(1)
        self.column.addWidget(self.page)
        for signal in (
            state.results.selected,
            state.results.evidence_found,
            state.results.ranked,
            state.decisions.reviewed,
        ):
            signal.connect(lambda *_: self.fill())

    def fill(self) -> None:
        symbol, bar = self._state.results.symbol, self.page.verticalScrollBar()
        scrolled = bar.value() if symbol == self._shown else 0
        if symbol != self._shown:
            self._unfolded.clear()
        if symbol:
            self.page.show_parts(self._about(symbol))
        else:
            self.page.clear()
        self._shown = symbol
        bar.setValue(scrolled)

    def visit(self, symbol: str) -> None:
        """Go to a place in such a way that Back returns."""
        if (here := self._state.results.symbol) and here != symbol:
            self._visited[-1].append(here)
            self._visited[1].clear()
        self.place_wanted.emit(symbol)

    def step(self, direction: int) -> None:
        """Back with -1, forward with 1."""
        if not self._visited[direction]:
            raise InputError(
                f"There is no place to go {'back' if direction < 0 else 'forward'} to."
            )
        self._visited[-direction] += filter(None, [self._state.results.symbol])
        self.place_wanted.emit(self._visited[direction].pop())

    def unfold(self) -> None:
        """All the notes of the selected place; or, again, only the first of them."""
        self._unfolded = set() if self._unfolded == set(Topic) else set(Topic)
        self.fill()

    def _about(self, symbol: str) -> Iterator[Template]:
        scheme, results, page = self._state.bundle.scheme, self._state.results, self.page
        label, node = results.suggestion(symbol), scheme.nodes.get(symbol)
        if node is None:
            yield t"<p><b>{spaced(symbol)}</b>&nbsp; {label.title if label else ''}</p>"
            why = (
                "an IPC group that the CPC numbers otherwise"
                if label
                else "not in the scheme in use"
            )
            yield t"<p class=muted>This symbol is {why}.</p>"
            return
        yield t"<p><b>{spaced(symbol)}</b>&nbsp; {scheme.titles[node]}</p>"
        if label:
            yield from self._scores(label)
        if not scheme.own:
            yield from self._standing(scheme, node)
        decision = self._state.decisions.review.decisions.get(symbol)
        if decision and (decision.reason or decision.replaced):
            replaced = (
                decision.replaced and t"In place of {page.symbol(scheme, decision.replaced)}. "
            )
            yield t"<h4>Your reason</h4><p>{replaced}{decision.reason}</p>"
        evidence = results.evidence
        for heading, symbols in evidence.offers.items() if evidence else ():
            titles = (scheme.titles[scheme.nodes[offered]] for offered in symbols)
            pairs = zip(symbols, titles, strict=True)
            yield section(
                heading, [t"<p>{page.symbol(scheme, s)}&nbsp; {title}</p>" for s, title in pairs]
            )
        yield from page.title_path(scheme, node)
        if evidence:
            yield page.paragraphs(scheme, "Definition", evidence.covers)
            if not scheme.guidance:
                yield page.paragraphs(scheme, "Does not cover", evidence.excludes)
            # These wait for the evidence, so that moving down the list stays quick.
            for topic, (heading, most) in _TOPICS.items():
                most = sys.maxsize if topic in self._unfolded else most
                yield page.notes(scheme, node, topic, heading, most)
            yield page.patents(scheme, "Similar patents with this symbol", evidence.precedents)
        yield page.patents(scheme, "Most similar patents", results.ranking.similar[:5])

    def _scores(self, label: Suggestion) -> Iterator[Template]:
        views = (view for view in view_names(self._state.bundle.scheme) if view in label.views)
        yield t"<p class=muted>{' · '.join(spoken_score(v, label.views[v]) for v in views)}</p>"
        if passage := label.passage:
            quote = textwrap.shorten(passage.text, _QUOTED_CHARACTERS, placeholder="…")
            yield t"<h4>Best support</h4>"
            yield t"<p>{self._passage(passage)}: <span class=muted>{quote}</span></p>"
        if read := joined(t", ", map(self._passage, self._state.results.ranking.read_closely)):
            yield t"<p class=muted>The transformers read: {read}</p>"

    def _standing(self, scheme: Scheme, node: int) -> Iterator[Template]:
        """Its IPC symbol and claims, and what the rules say of it in this patent."""
        ranking, review = self._state.results.ranking, self._state.decisions.review
        rules, symbol, page = rulebook_of(scheme), scheme.symbols[node], self.page
        claims, ipc = support_of(symbol, ranking, review), scheme.ipc_symbol(node)
        facts = [f"IPC {spaced(ipc)}"] * bool(ipc) + [f"supported by {listed(claims)}"] * bool(
            claims
        )
        if Status.C_SET_BASE in rules.status(node):
            used = any(rule.kind is Kind.C_SETS for rule in rules.binding(node))
            facts.append(f"{'C-Sets are used here' if used else 'may lead a C-Set'} (C)")
        yield t"<p class=muted>{' · '.join(facts)}</p>" if facts else t""
        if not rules.may_give(node):
            yield t"<p class=warning>⚠ This group is no longer given.</p>" if "/" in symbol else t""
        label = ranking.find(symbol)[1]
        others = [*(review.allocation or ranking.allocation), *(label.yields_to if label else ())]
        for conflict in rules.conflicts(dict.fromkeys([symbol, *others])):
            if symbol in (conflict.loser, conflict.winner):
                sides = joined(
                    t" yields to ",
                    (page.symbol(scheme, s) for s in (conflict.loser, conflict.winner)),
                )
                practice = "" if conflict.enforced else " Offices often give both."
                yield t"<p class=warning>⚠ {sides} by {conflict.kind}.{practice}</p>"
                quote = page.linked(scheme, conflict.quote)
                yield t"<p class=muted>{page.symbol(scheme, conflict.place)}: “{quote}”</p>"

    def _passage(self, passage: Passage) -> Template:
        patent = self._state.document.patent
        on = f", page {patent.page_at(passage.spans[-1][0]) + 1}" if patent and patent.pdf else ""
        return self.page.link(passage, passage.name + on)

    def _follow(self, target: Target) -> None:
        match target:
            case str():
                self.visit(target)
            case Topic():
                self._unfolded.add(target)
                self.fill()
            case SimilarPatent():
                self.patent_wanted.emit(target)
            case Passage() if self._state.results.current:
                self.passage_wanted.emit(target)
