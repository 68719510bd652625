"""The open patent, and how its edits reach the docket."""

from PySide6.QtCore import QObject, Signal

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.readers.segmenter import read_text, segment
from examiner_app.workspace.workspace import Workspace


class OpenDocument(QObject):
    changed = Signal(bool, bool)
    """For the other parts of the state, before the panes are told: whether it is another
    patent, and whether the user has just entered the text."""
    opened = Signal()
    """The editor must show another text."""
    edited = Signal()
    stored = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.unsaved = workspace, False
        self.patent: Patent | None = None
        self.key: int | None = None
        self.is_preview = False

    def open(self, key: int) -> None:
        self.save()
        if self._workspace.own_scheme:  # tells a retraining which patent to leave in the queue
            self._workspace.prefer(patent=str(key))
        self._show(self._workspace.patent(key), key)

    def start_draft(self, text: str = "", pasted: bool = False) -> None:
        """An empty page or a sample joins the docket only if it is worked on; a paste, always."""
        self.save()
        patent = read_text(text) if text else None
        self._show(patent, self._workspace.key_of(patent) if patent else None, pasted)

    def look_at(self, patent: Patent) -> None:
        """From another window. It joins this docket only if it is worked on."""
        self.save()
        self._show(patent, self._workspace.key_of(patent))

    def preview(self, patent: Patent) -> None:
        """The start of a scan, to look at until the whole takes its place."""
        self.save()
        self._show(patent, None, preview=True)

    def end_preview(self) -> None:
        """Where the rest will not come, what is there becomes a draft."""
        if self.is_preview:
            self.is_preview = False
            self.stored.emit()

    def clear(self) -> None:
        self._show(None, None)

    def edit(self, text: str, anew: bool) -> None:
        """Take in typing. Text that replaces the whole page is a new draft."""
        if not anew and self.drop_if_deleted():
            return
        patent = segment(text) if text.strip() else None
        if anew := anew or not patent:
            self.key = None
        elif patent and self.patent:
            patent = self.patent.with_parts_of(patent)
        self._revise(patent, anew)

    def correct(self, patent: Patent) -> None:
        """Take the examiner's word for where the sections are."""
        self._revise(patent, anew=False)
        self.opened.emit()

    def save(self, always: bool = False) -> None:
        if always and self.is_preview:
            raise InputError("The rest of this scan is still being read. Wait, or press Stop.")
        if self.drop_if_deleted() or not (patent := self.patent):
            return
        if self.unsaved or (always and self.key is None):
            workspace, key = self._workspace, self.key
            self.key = workspace.revise(key, patent) if key else workspace.add([patent])[0]
            self.unsaved = False
            self.stored.emit()

    def restore_text(self) -> str:
        """Go to the file's own text; or in a draft, one stored version back."""
        self.save()
        if not (self.key and (entry := self._workspace.entry(self.key))):
            raise InputError("This text is not on the docket.")
        if entry.edited_from and self._workspace.entry(entry.edited_from):
            self.open(entry.edited_from)
            return "This is the text as it was opened. Your edited copy is still on the docket."
        versions = self._workspace.versions(self.key)[::-1]
        if not versions or not (at := versions.index(versions[-1])):
            raise InputError("There is no earlier text.")
        self.open(self._workspace.revise(self.key, versions[at - 1]))
        return "This is the text before the last edit. History (H) has every version."

    def drop_if_deleted(self) -> bool:
        """What another window has erased must not be stored again from this one."""
        if deleted := bool(self.key and not self._workspace.entry(self.key)):
            self.clear()
        return deleted

    def _show(
        self, patent: Patent | None, key: int | None, pasted: bool = False, preview: bool = False
    ) -> None:
        self.is_preview = preview
        self.patent, self.key, self.unsaved = patent, key, pasted and key is None
        self.changed.emit(True, pasted)
        self.opened.emit()

    def _revise(self, patent: Patent | None, anew: bool) -> None:
        self.patent, self.unsaved, self.is_preview = patent, patent is not None, False
        self.changed.emit(anew, True)
        self.edited.emit()
