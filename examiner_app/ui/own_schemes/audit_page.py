"""The audit: how right the tags are, from a random sample."""

from PySide6.QtCore import Signal

from examiner_app.own_schemes.answer.audit import AuditReport
from examiner_app.ui.own_schemes import answer_jobs
from examiner_app.ui.own_schemes.page_support import RunJob
from examiner_app.ui.own_schemes.tables import fill, table
from examiner_app.ui.widgets.controls import Pane, button, label

_METHOD = (
    "The review queue holds the hard cases, so it cannot say how good the tags are. The audit is a "
    "stratified random sample of all the patents, and no model learns from it. Review its patents "
    "in their order, and skip none. In brackets are 95% intervals. Each publication counts, "
    "and not each family."
)


class AuditPage(Pane):
    drawn = Signal(int)
    """The key of the first patent to review."""

    def __init__(self, run: RunJob) -> None:
        super().__init__("Audit")
        self._run, self.estimates = run, table("Estimates")
        self.verdict = label(style="notice", wrap=True)
        self.draw = button(
            "Review 50 at r&andom", lambda: run(answer_jobs.draw_audit, done=self.drawn.emit), True
        )
        self.header.addStretch()
        self.header.addWidget(self.draw)
        self.column.addWidget(self.verdict)
        self.column.addWidget(self.estimates, 1)
        self.column.addWidget(label(_METHOD, "muted", wrap=True))

    def reload(self) -> None:
        self._run(answer_jobs.audit, done=self._show)

    def _show(self, report: AuditReport) -> None:
        self.heading.setText(f"{report.reviewed:,} of {report.patents:,} patents are audited")
        self.verdict.setText(report.verdict)
        fill(self.estimates, report.table())
