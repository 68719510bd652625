"""What the editor needs of the window in which a scheme's patents are reviewed."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from examiner_app.ui.state.app_state import AppState


class ReviewWindow(Protocol):
    state: AppState

    def isVisible(self) -> bool: ...
    def activateWindow(self) -> None: ...
    def close(self) -> bool: ...


type ReviewOpener = Callable[[Path, Path, Callable[[], None]], ReviewWindow]
"""From a scheme's folder, the reviews' file, and what retrains."""
