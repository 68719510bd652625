"""Every decision, note and stored text of the open patent."""

from collections.abc import Iterator
from itertools import groupby

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from examiner_app.domain.decision import Verdict
from examiner_app.domain.errors import InputError
from examiner_app.domain.symbol import spaced
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import Form, named
from examiner_app.workspace.workspace import Workspace


class HistoryDialog(Form):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        if not state.document.key:
            raise InputError("This text is not on the docket, so it has no history.")
        super().__init__(parent, "History of this patent", "Close", lambda: None)
        text = (
            "\n".join(_lines(state.workspace, state.document.key)).strip()
            or "Nothing was decided yet."
        )
        self.page = named(QPlainTextEdit(text, readOnly=True), "History")
        self.body.addWidget(self.page)
        self.buttons.setStandardButtons(self.buttons.StandardButton.Ok)
        self.resize(820, 520)


def _lines(workspace: Workspace, key: int) -> Iterator[str]:
    judged, events = set(), []
    for d in workspace.history(key):
        if d.verdict is not Verdict.UNREVIEWED or d.symbol in judged:
            judged.add(d.symbol)
            outcome = " ".join([d.verdict.value, *([f"as {d.role.value}"] if d.role else [])])
            reason = d.reason and f": {d.reason}"
            events.append((d.time, d.reviewer, f"{spaced(d.symbol)} {outcome}{reason}"))
    for note, states in groupby(workspace.states(key), lambda state: state.note):
        if note:
            state = next(states)
            kind = "Note" if state.stands else "Imported note, not in use"
            events.append((state.time, state.reviewer, f"{kind}: {note}"))
    for time, reviewer, what in sorted(events, key=lambda event: event[0]):
        yield "   ".join(filter(None, [f"{time[:10]} {time[11:16]} UTC", reviewer, what]))
    for patent in list(dict.fromkeys(workspace.versions(key)))[1:]:
        yield f"\nAnother version of the text:\n{patent.text}"
