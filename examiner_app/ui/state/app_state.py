"""The patent on the desk, its ranking and its review. The panes show this and nothing else."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from examiner_app.domain.decision import Decision, Origin, Review, offer_of
from examiner_app.domain.errors import InputError, PatentDeleted, StoreError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Evidence, Ranking, Request, Suggestion
from examiner_app.domain.revisions import Outdated
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import spaced
from examiner_app.readers.plain_text import read_text
from examiner_app.ui.background import jobs
from examiner_app.ui.background.runner import JobRunner
from examiner_app.workspace.workspace import Workspace

Change = Callable[[Review], Review]


class AppState(QObject):
    bundle_changed = Signal()
    opened = Signal()
    """Another patent's text is to be shown."""
    edited = Signal()
    ranked = Signal(bool)
    """True when the ranking only refines the one on show."""
    reviewed = Signal()
    selected = Signal()
    evidenced = Signal()
    successors_found = Signal()
    explained = Signal(list)
    stored = Signal()
    """The docket has gained or changed a text."""
    summarised = Signal()

    def __init__(self, workspace: Workspace, background: JobRunner) -> None:
        super().__init__()
        self.workspace, self.background = workspace, background
        self.loaded: jobs.BundleInfo | None = None
        self.patent: Patent | None = None
        self.key: int | None = None
        self.request, self.ranking, self.review = Request(), Ranking(), Review()
        self.symbol: str | None = None
        self.evidence: Evidence | None = None
        self.outdated: Sequence[Outdated] = ()
        self.current = False
        """Whether the ranking is of the text as it now stands."""
        self._unsaved = False
        self._undone: list[tuple[int, Review, Review]] = []
        self._done: list[tuple[int, Review, Review]] = []
        for signal in (self.opened, self.reviewed, self.bundle_changed):
            signal.connect(self._find_successors)

    @property
    def scheme(self) -> Scheme:
        if not self.loaded:
            raise InputError("The model is still loading.")
        return self.loaded.scheme

    def load_bundle(self, path: Path | None = None) -> None:
        def loaded(bundle: jobs.BundleInfo) -> None:
            before, self.loaded = self.loaded and self.loaded.scheme, bundle
            if before:
                self.request, self.ranking = Request(), Ranking()
                self.symbol = self.evidence = None
                self.hold()
                if bundle.scheme.symbols != before.symbols and bundle.scheme.own:
                    self._done.clear()  # its steps name classes by their old symbols
                    self._undone.clear()
                    self.refresh()
            self.bundle_changed.emit()
            self._rank(quick_first=True)
            self.background.run("warm", jobs.warm_up)

        self.background.run("bundle", jobs.describe_bundle, path, done=loaded)

    def open(self, key: int) -> None:
        self.save()
        if self.workspace.own_scheme:  # tells a retraining which patent to leave in the queue
            self.workspace.prefer(patent=str(key))
        self._show(self.workspace.patent(key), key)

    def start_draft(self, text: str = "") -> None:
        """An empty page, or a sample, which joins the docket only if it is worked on."""
        self.save()
        patent = read_text(text) if text else None
        self._show(patent, self.workspace.key_of(patent) if patent else None)

    def clear(self) -> None:
        self._show(None, None)

    def hold(self) -> None:
        """The text is changing, so nothing that is on its way applies any more."""
        self.current = False
        for queue in ("rank", "explain", "evidence"):
            self.background.cancel(queue)

    def edit(self, text: str, anew: bool) -> None:
        """Take in typing. Text that replaces the whole page is a new draft."""
        if self._drop_if_deleted() and not anew:
            return
        patent, old = read_text(text) if text.strip() else None, self.patent
        if anew or not patent:
            self.key, self.symbol, self.request = None, None, Request(level=self.request.level)
        elif old:
            patent = old.with_parts_of(patent)
        self._revise(patent)

    def paste(self, text: str) -> None:
        """As a new draft, unless the docket has it already."""
        self.save()
        patent = read_text(text)
        self._show(patent, key := self.workspace.key_of(patent), quick_first=True)
        self._unsaved = key is None

    def restore_text(self) -> str:
        """Go to the file's own text; or in a draft, one stored version back."""
        self.save()
        if not (self.key and (entry := self.workspace.entry(self.key))):
            raise InputError("This text is not on the docket.")
        if entry.edited_from and self.workspace.entry(entry.edited_from):
            self.open(entry.edited_from)
            return "This is the text as it was opened. Your edited copy is still on the docket."
        versions = self.workspace.versions(self.key)[::-1]
        if not versions or not (at := versions.index(versions[-1])):
            raise InputError("There is no earlier text.")
        self.open(self.workspace.revise(self.key, versions[at - 1]))
        return "This is the text before the last edit. History (H) has every version."

    def correct(self, patent: Patent) -> None:
        """Take the examiner's word for where the sections are."""
        self._revise(patent)
        self.opened.emit()

    def save(self, always: bool = False) -> None:
        if self._drop_if_deleted() or not self.patent:
            return
        if self._unsaved or (always and self.key is None):
            workspace, key = self.workspace, self.key
            self.key = (
                workspace.revise(key, self.patent) if key else workspace.add([self.patent])[0]
            )
            self._unsaved = False
            self.stored.emit()
            self.refresh()

    def ask(self, **options: Any) -> None:
        """Change the level, or the part of the scheme that is ranked."""
        self.request = replace(self.request, **options)
        self._rank(quick_first=False)

    def select(self, symbol: str | None) -> None:
        if symbol != self.symbol:
            self.symbol, self.evidence = symbol, None
            self._look_into()
            self.selected.emit()

    def selected_place(self) -> str:
        if not self.symbol:
            raise InputError("Select a label, or a place in the tree, first.")
        return self.symbol

    def suggestion(self, symbol: str) -> Suggestion | None:
        return self.ranking.find(symbol)[1] or (
            self.evidence.siblings.get(symbol) if self.evidence else None
        )

    def offer(self, symbol: str) -> Decision:
        """A symbol, with all that is on show about it, ready to be decided."""
        if not self.scheme.can_give(symbol):
            raise InputError(f"Only groups can be allocated, and {spaced(symbol)} is not one.")
        assert self.loaded
        offer = offer_of(symbol, self.ranking, self.scheme, self.loaded.model)
        if offer.origin is Origin.EXAMINER and self.patent and symbol in self.patent.cpc:
            return replace(offer, origin=Origin.PRINTED)
        earlier = self.review.decisions.get(symbol, offer)
        if offer.origin is Origin.EXAMINER:  # deciding again is deciding under this release
            return (
                replace(earlier, release=offer.release) if symbol in self.scheme.nodes else earlier
            )
        return offer

    def decide(self, change: Change) -> None:
        if not (self.patent or self.key):
            raise InputError("Paste or open a patent first.")
        if not (self.current or self.review.started):
            raise InputError("Wait for the ranking.")
        shown = [
            self.offer(label.symbol)
            for label in self.ranking.labels
            if self.scheme.can_give(label.symbol)
        ]
        if self.scheme.own != self.workspace.own_scheme:
            raise InputError("Decisions on a scheme of your own are made in its Review window.")
        # A refused change must not put a draft on the docket.
        change(replace(self.review, needs_first=not self.scheme.own))
        self.save(always=True)
        if not self.key:
            raise PatentDeleted
        before, self.review = self.workspace.decide(
            self.key, lambda review: change(review.offer(shown))
        )
        if before != self.review:
            self._done.append((self.key, before, self.review))
            self._undone.clear()
        self.reviewed.emit()

    def undo(self) -> None:
        self._turn_back(self._done, self._undone, "undo")

    def redo(self) -> None:
        self._turn_back(self._undone, self._done, "redo")

    def refresh(self) -> None:
        """Another window, or an import, may have changed the review."""
        self._drop_if_deleted()
        if self.key and (review := self.workspace.review(self.key)) != self.review:
            self.review = review
            self.reviewed.emit()

    def _drop_if_deleted(self) -> bool:
        """What another window has erased must not be stored again from this one."""
        if deleted := bool(self.key and not self.workspace.entry(self.key)):
            self.clear()
        return deleted

    def _find_successors(self) -> None:
        def found(outdated: Sequence[Outdated]) -> None:
            self.outdated = outdated
            self.successors_found.emit()

        self.outdated = ()
        self.background.cancel("successors")
        release = self.loaded.scheme.release if self.loaded else None
        if release and (
            old := [d for d in self.review.decisions.values() if d.role and d.release < release]
        ):
            self.background.run("successors", jobs.outdated, self.patent, old, done=found)

    def _turn_back(
        self,
        source: list[tuple[int, Review, Review]],
        target: list[tuple[int, Review, Review]],
        verb: str,
    ) -> None:
        while source and not self.workspace.entry(source[-1][0]):
            source.pop()
        if not source:
            raise InputError(f"Nothing to {verb}.")
        key, before, after = source[-1]
        if key != self.key:
            self.open(key)
        _, self.review = self.workspace.decide(key, lambda review: review.reapply(after, before))
        source.pop()
        target.append((key, after, before))
        self.reviewed.emit()

    def _show(self, patent: Patent | None, key: int | None, quick_first: bool = False) -> None:
        self.patent, self.key, self._unsaved = patent, key, False
        self.review = self.workspace.review(key) if key else Review()
        self.request, self.ranking = Request(level=self.request.level), Ranking()
        self.symbol = self.evidence = None
        self._rank(quick_first)
        self.opened.emit()
        self.ranked.emit(False)

    def _revise(self, patent: Patent | None) -> None:
        self.patent, self._unsaved = patent, patent is not None
        self.review = self.workspace.review(self.key) if self.key else Review()
        self._rank(quick_first=True)
        self.edited.emit()

    def _rank(self, quick_first: bool) -> None:
        def show(ranking: Ranking) -> None:
            refined, self.current, self.ranking = self.current, True, ranking
            symbol = self.symbol
            self.ranked.emit(refined)
            if not refined and symbol == self.symbol:
                self._look_into()

        def finish(ranking: Ranking) -> None:
            show(ranking)
            if (
                self.patent
                and self.key
                and self.loaded
                and self.request == Request()
                and not self._unsaved
            ):
                with suppress(StoreError):  # only the docket's summary, which can wait
                    self.workspace.note_rankings(
                        [(self.patent, ranking)], self.scheme, self.loaded.name
                    )
                self.summarised.emit()

        self.hold()
        if not self.patent:
            show(Ranking())
        elif self.loaded:
            self.background.run(
                "rank",
                jobs.rank,
                self.patent,
                self.request,
                quick_first,
                partial=show,
                done=finish,
                failed=lambda why: show(Ranking(statement=why)),
            )

    def _look_into(self) -> None:
        def evidenced(evidence: Evidence) -> None:
            self.evidence = evidence
            self.evidenced.emit()

        self.explained.emit([])
        for queue in ("explain", "evidence"):
            self.background.cancel(queue)
        if self.loaded and self.symbol and self.symbol in self.scheme.nodes:
            if self.patent and self.ranking.labels:
                self.background.run(
                    "explain", jobs.explain, self.patent, self.symbol, partial=self.explained.emit
                )
            self.background.run(
                "evidence",
                jobs.gather_evidence,
                self.patent,
                self.symbol,
                partial=evidenced,
                done=evidenced,
            )
