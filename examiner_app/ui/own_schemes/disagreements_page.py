"""The patents on which the rules, the model and the reviews disagree."""

from PySide6.QtWidgets import QComboBox

from examiner_app.ui.own_schemes import answer_jobs
from examiner_app.ui.own_schemes.page_support import RunJob
from examiner_app.ui.own_schemes.patent_list import PatentList
from examiner_app.ui.widgets.controls import named


class DisagreementsPage(PatentList):
    def __init__(self, run: RunJob) -> None:
        super().__init__("Why")
        self._run, self.kind = run, named(QComboBox(), "Kind of disagreement")
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kind.addItem("Every kind", None)
        self.kind.activated.connect(lambda _: self.reload())
        self.header.insertWidget(2, self.kind)

    def reload(self) -> None:
        def show(found: tuple[list[answer_jobs.Listed], int, dict[str, int]]) -> None:
            rows, total, kinds = found
            for at, (name, count) in enumerate(kinds.items(), 1):
                if at == self.kind.count():
                    self.kind.addItem("", name)
                self.kind.setItemText(at, f"{name} ({count:,})")
            self.show_patents(kind or "Disagreements", rows, total)

        self._run(answer_jobs.disagreements, kind := self.kind.currentData(), done=show)
