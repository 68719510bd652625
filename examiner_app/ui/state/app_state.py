"""All the state of one window. The panes show this and nothing else."""

from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.state.bundle import OpenBundle
from examiner_app.ui.state.decisions import Decisions
from examiner_app.ui.state.document import OpenDocument
from examiner_app.ui.state.results import Results
from examiner_app.ui.state.undo import UndoHistory
from examiner_app.workspace.workspace import Workspace


class AppState:
    decisions: Decisions

    def __init__(self, workspace: Workspace, runner: JobRunner) -> None:
        self.workspace, self.runner = workspace, runner
        self.bundle, self.document = bundle, document = OpenBundle(runner), OpenDocument(workspace)
        # Connected before the results, which make the panes draw the review too.
        document.changed.connect(lambda *_: self.decisions.load())
        self.results = Results(workspace, runner, bundle, document)
        self.decisions = Decisions(workspace, runner, bundle, document, self.results)
        self.history = UndoHistory(workspace, document, self.decisions)
        self.decisions.decided.connect(self.history.record)
        bundle.classes_renamed.connect(self.history.clear)  # its steps have the old symbols
