"""What the editor's pages share: running a job, and asking for a file's name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtWidgets import QFileDialog, QWidget

from examiner_app.ui.widgets.controls import message


class RunJob(Protocol):
    """Calls `job(job, scheme's folder, *arguments)` in the worker, after the edits are saved.
    Without `done`, the job returns a sentence to show, and the editor is refreshed."""

    def __call__(
        self, job: Callable[..., Any], *arguments: Any, done: Callable[[Any], None] | None = None
    ) -> None: ...


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` are suffixes with their names. A name without one gets that of the chosen kind."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    typed, chosen = QFileDialog.getSaveFileName(
        parent, title, name + next(iter(kinds)), ";;".join(filters)
    )
    if not typed or Path(typed).suffix.lower() in kinds:
        return Path(typed) if typed else None
    if (path := Path(typed + filters.get(chosen, next(iter(kinds))))).exists():
        message(parent, title, f"{path.name} exists. Choose it by that name to replace it.")
        return None
    return path
