"""Undo and redo of decisions, across patents."""

from examiner_app.domain.decision import Review
from examiner_app.domain.errors import InputError
from examiner_app.ui.state.decisions import Decisions
from examiner_app.ui.state.document import OpenDocument
from examiner_app.workspace.workspace import Workspace

type Step = tuple[int, Review, Review]


class UndoHistory:
    """Not Qt's undo stack, whose commands cannot fail, as a write to the workspace can."""

    def __init__(self, workspace: Workspace, document: OpenDocument, decisions: Decisions) -> None:
        self._workspace, self._document, self._decisions = workspace, document, decisions
        self._done: list[Step] = []
        self._undone: list[Step] = []

    def record(self, key: int, before: Review, after: Review) -> None:
        self._done.append((key, before, after))
        self._undone.clear()

    def clear(self) -> None:
        self._done.clear()
        self._undone.clear()

    def undo(self) -> None:
        self._reverse(self._done, self._undone, "undo")

    def redo(self) -> None:
        self._reverse(self._undone, self._done, "redo")

    def _reverse(self, source: list[Step], target: list[Step], verb: str) -> None:
        while source and not self._workspace.entry(source[-1][0]):
            source.pop()
        if not source:
            raise InputError(f"Nothing to {verb}.")
        key, before, after = source[-1]
        if key != self._document.key:
            self._document.open(key)
        self._workspace.decide(key, lambda review: review.reapply(after, before))
        source.pop()
        target.append((key, after, before))
        self._decisions.refresh()
