"""The open patent's review."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from examiner_app.domain.decision import Decision, Origin, Review, offer_of
from examiner_app.domain.errors import InputError, PatentDeleted
from examiner_app.domain.revisions import Outdated
from examiner_app.domain.symbol import spaced
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.state.bundle import OpenBundle
from examiner_app.ui.state.document import OpenDocument
from examiner_app.ui.state.results import Results
from examiner_app.workspace.workspace import Workspace


class Decisions(QObject):
    reviewed = Signal()
    decided = Signal(int, Review, Review)
    """The patent's key, and its review before and after the examiner's change."""
    successors_found = Signal()

    def __init__(
        self,
        workspace: Workspace,
        runner: JobRunner,
        bundle: OpenBundle,
        document: OpenDocument,
        results: Results,
    ) -> None:
        super().__init__()
        self._workspace, self._runner = workspace, runner
        self._bundle, self._document, self._results = bundle, document, results
        self.review = Review()
        self.outdated: Sequence[Outdated] = ()
        for signal in (document.stored, bundle.classes_renamed):
            signal.connect(self.refresh)
        for signal in (document.opened, self.reviewed, bundle.changed):
            signal.connect(self._find_successors)

    def offer(self, symbol: str) -> Decision:
        """A symbol, with all that is on show about it, ready to be decided."""
        scheme, patent = self._bundle.scheme, self._document.patent
        if not scheme.can_give(symbol):
            raise InputError(f"Only groups can be allocated, and {spaced(symbol)} is not one.")
        assert self._bundle.info
        offer = offer_of(symbol, self._results.ranking, scheme, self._bundle.info.model)
        if not offer.title and (label := self._results.suggestion(symbol)):
            offer = replace(offer, title=label.title, ipc=label.ipc)
        if offer.origin is not Origin.EXAMINER:
            return offer
        if patent and symbol in patent.symbols:
            return replace(offer, origin=Origin.PRINTED)
        earlier = self.review.decisions.get(symbol, offer)
        # Deciding again is deciding under this release.
        return (
            replace(earlier, release=offer.release, ipc=offer.ipc)
            if symbol in scheme.nodes
            else earlier
        )

    def decide(self, change: Callable[[Review], Review]) -> None:
        document, results = self._document, self._results
        if not (document.patent or document.key):
            raise InputError("Paste or open a patent first.")
        if not (results.current or self.review.started):
            raise InputError("Wait for the ranking.")
        if (scheme := self._bundle.scheme).own != self._workspace.own_scheme:
            raise InputError("Decisions on a scheme of your own are made in its Review window.")
        listed = (label.symbol for label in results.ranking.labels)
        shown = list(map(self.offer, filter(scheme.can_give, listed)))
        # A refused change must not put a draft on the docket.
        change(replace(self.review, needs_first=not scheme.own))
        document.save(always=True)
        if not (key := document.key):
            raise PatentDeleted
        before, self.review = self._workspace.decide(key, lambda r: change(r.offer(shown)))
        if before != self.review:
            self.decided.emit(key, before, self.review)
        self.reviewed.emit()

    def load(self) -> None:
        key = self._document.key
        self.review = self._workspace.review(key) if key else Review()

    def refresh(self) -> None:
        """Another window, or an import, may have changed the review."""
        self._document.drop_if_deleted()
        before = self.review
        self.load()
        if self.review != before:
            self.reviewed.emit()

    def _find_successors(self) -> None:
        def found(outdated: Sequence[Outdated]) -> None:
            self.outdated = outdated
            self.successors_found.emit()

        self.outdated = ()
        self._runner.cancel("successors")
        release = self._bundle.info.scheme.release if self._bundle.info else ""
        if old := [d for d in self.review.decisions.values() if d.role and d.release < release]:
            self._runner.run("successors", jobs.outdated, self._document.patent, old, done=found)
