"""What is in use, what just happened, and how far a long job is."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QStatusBar

from examiner_app.domain.scheme import Scheme
from examiner_app.ui.widgets.controls import ElidedLabel, named

_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.bundle = ElidedLabel("Loading the model…")
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self.stop, self.get_scheme = QPushButton("Stop"), QPushButton("Get the official scheme…")
        self._bar.setFixedSize(140, 10)
        for widget in (self._bar, self.stop, self.bundle, self.get_scheme):
            self.addPermanentWidget(widget)
            widget.setVisible(widget is self.bundle)

    def say(self, text: str) -> None:
        self.showMessage(text, _MESSAGE_MS)

    def show_progress(self, step: str, done: int, total: int) -> None:
        self._bar.setVisible(bool(step))
        self.stop.setVisible(bool(step))
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self.showMessage(f"{step}… {done:,}" if step else "")

    def end_progress(self) -> None:
        """A sentence that is on show stays."""
        if not self._bar.isHidden():
            self.show_progress("", 0, 0)

    def describe(self, scheme: Scheme, patents: int) -> None:
        if scheme.own:
            self.bundle.setText(f"{scheme.release}  ·  {len(scheme)} classes ")
            return
        groups = f"{scheme.assignable.sum():,} groups"
        facts = (
            [f"CPC {scheme.release}", groups]
            if scheme.official
            else ["No official titles yet", f"{groups} that the model has learned"]
        )
        self.bundle.setText(
            "  ·  ".join([*facts, *[f"{patents:,} labelled patents"][:patents]]) + " "
        )
        self.get_scheme.setVisible(not scheme.official)
