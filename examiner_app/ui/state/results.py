"""The open patent's ranking, and the evidence for the selected label."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten
from typing import Any

from PySide6.QtCore import QObject, Signal

from examiner_app.domain.errors import InputError, StoreError
from examiner_app.domain.ranking import Evidence, Ranking, Request, Suggestion
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.state.bundle import OpenBundle
from examiner_app.ui.state.document import OpenDocument
from examiner_app.workspace.workspace import Workspace

PART_LABELS = 5


class Results(QObject):
    ranked = Signal(bool)
    """True when the ranking only refines the one on show."""
    docket_row_changed = Signal()
    selected = Signal()
    evidence_found = Signal()
    explained = Signal(list)
    part_shown = Signal()

    def __init__(
        self, workspace: Workspace, runner: JobRunner, bundle: OpenBundle, document: OpenDocument
    ) -> None:
        super().__init__()
        self._workspace, self._runner = workspace, runner
        self._bundle, self._document = bundle, document
        self.request, self.ranking = Request(), Ranking()
        self.current = False
        """Whether the ranking is of the text as it now stands."""
        self.symbol: str | None = None
        self.evidence: Evidence | None = None
        self.part: tuple[str, Sequence[Suggestion]] = "", ()
        """A claim or a selection that is ranked beside the document: a heading, and its labels."""
        self._had_bundle = False
        bundle.changed.connect(self._bundle_changed)
        document.changed.connect(self._document_changed)

    def ask(self, **options: Any) -> None:
        """Change the level, or the part of the scheme that is ranked."""
        self.request = replace(self.request, **options)
        self._rank(quick_first=False)

    def invalidate(self) -> None:
        """The text is changing, so no answer that is on its way applies any more."""
        self.current = False
        for queue in ("rank", "explain", "evidence", "part"):
            self._runner.cancel(queue)

    def show_part(self, heading: str = "", labels: Sequence[Suggestion] = ()) -> None:
        self._runner.cancel("part")
        if (part := (heading, labels) if labels else ("", ())) != self.part:
            self.part = part
            self.part_shown.emit()
        if labels:
            self.select(labels[0].symbol)

    def rank_part(self, text: str) -> None:
        if not (patent := self._document.patent):
            raise InputError("Paste or open a patent first.")
        heading = f"Selected: “{shorten(text[:500], 44, placeholder='…')}”"
        self._runner.run(
            "part",
            jobs.rank_part,
            *(patent.part(text), replace(self.request, top=PART_LABELS)),
            done=lambda labels: self.show_part(heading, labels),
        )

    def select(self, symbol: str | None) -> None:
        if symbol != self.symbol:
            self.symbol, self.evidence = symbol, None
            self._fetch_evidence()
            self.selected.emit()

    @property
    def underlines(self) -> bool:
        """Whether the transformer's words are shown too."""
        return bool(self._workspace.preference("underlines"))

    def toggle_underlines(self) -> str:
        self._workspace.prefer(underlines="" if self.underlines else "on")
        self._fetch_evidence()
        return f"The transformer's words are {'underlined' if self.underlines else 'not shown'}."

    def selected_place(self) -> str:
        if not self.symbol:
            raise InputError("Select a label, or a place in the tree, first.")
        return self.symbol

    def suggestion(self, symbol: str) -> Suggestion | None:
        sibling = self.evidence.siblings.get(symbol) if self.evidence else None
        in_part = next((label for label in self.part[1] if label.symbol == symbol), None)
        return (
            self.ranking.find(symbol)[1] or sibling or (in_part and replace(in_part, passage=None))
        )

    def _bundle_changed(self) -> None:
        if self._had_bundle:
            self._reset(Request())
        self._had_bundle = True
        self._rank(quick_first=True)

    def _document_changed(self, another: bool, just_entered: bool) -> None:
        if another:
            self._reset(Request(level=self.request.level))
        self._rank(quick_first=just_entered)
        if another:
            self.ranked.emit(False)

    def _reset(self, request: Request) -> None:
        self.request, self.ranking, self.symbol, self.evidence = request, Ranking(), None, None

    def _rank(self, quick_first: bool) -> None:
        self.invalidate()
        self.part = "", ()
        if not (patent := self._document.patent):
            self._show(Ranking())
        elif self._bundle.info:
            self._runner.run(
                "rank",
                jobs.rank,
                *(patent, self.request, quick_first),
                partial=self._show,
                done=self._show_final,
                failed=lambda why: self._show(Ranking(statement=why)),
            )

    def _show(self, ranking: Ranking) -> None:
        refined, symbol = self.current, self.symbol
        self.current, self.ranking = True, ranking
        self.ranked.emit(refined)
        if not refined and symbol == self.symbol:
            self._fetch_evidence()

    def _show_final(self, ranking: Ranking) -> None:
        self._show(ranking)
        patent, info = self._document.patent, self._bundle.info
        on_docket = self._document.key and not self._document.unsaved
        if patent and info and on_docket and self.request == Request():
            with suppress(StoreError):  # only the docket's summary, which can wait
                self._workspace.note_rankings([(patent, ranking)], info.scheme, info.name)
            self.docket_row_changed.emit()

    def _fetch_evidence(self) -> None:
        def found(evidence: Evidence) -> None:
            self.evidence = evidence
            self.evidence_found.emit()

        self.explained.emit([])
        for queue in ("explain", "evidence"):
            self._runner.cancel(queue)
        asked, run = (self._document.patent, self.symbol), self._runner.run
        if self._bundle.info and self.symbol in self._bundle.scheme.nodes:
            if self._document.patent and self.ranking.labels:
                run("explain", jobs.explain, *asked, self.underlines, partial=self.explained.emit)
            run("evidence", jobs.gather_evidence, *asked, partial=found, done=found)
