"""The scheme's models: how each scores, and the way back to an earlier one."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPixmap, QShowEvent
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit, QSplitter

from examiner_app.evaluation.tables import cells, figure
from examiner_app.own_schemes.options import AFTER, BEFORE, HEAD_NAMES, RULES, WEAK, Options
from examiner_app.ui.background.runner import JobRunner
from examiner_app.ui.own_schemes import jobs
from examiner_app.ui.own_schemes.tables import fill, table
from examiner_app.ui.widgets.controls import Pane, button, label, named
from examiner_app.ui.widgets.theme import DARK, colours

_HEADLINES = {
    WEAK: "hF1, weak labels",
    RULES: "hF1, reviewed: rules",
    BEFORE: "hF1, reviewed: before",
    AFTER: "hF1, reviewed: after",
}


class ModelsPage(QSplitter):
    chosen = Signal(int)

    def __init__(self, runner: JobRunner) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._runner, self._reports = runner, dict[int, dict[str, Any]]()
        self.history, self.scores = table("Models"), table("Scores")
        self.against, self.curves = named(QComboBox(), "Which labels"), named(QLabel(), "Curves")
        self.against.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.curves.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.curves.setMinimumHeight(120)
        self.verdict = label(style="muted", wrap=True)
        self.use = button("Use this model", lambda: self.chosen.emit(self._number))
        models, scores = Pane("Models, by macro hierarchical F1"), Pane("Scores of")
        models.header.addStretch()
        self.head, self.encoder = (
            named(QComboBox(), "Head"),
            named(QLineEdit(), "Transformer to fine-tune"),
        )
        self.head.addItems(["Linear head", "Flat head (SBNN)", "Hierarchical head (SBHNN)"])
        self.encoder.setPlaceholderText("On the words view, or name a transformer to fine-tune")
        for widget in (label("Train next:", "muted"), self.head):
            models.header.addWidget(widget)
        models.header.addWidget(self.encoder, 2)
        models.header.addWidget(self.use)
        models.column.addWidget(self.history)
        models.column.addWidget(self.verdict)
        scores.header.addWidget(self.against)
        scores.header.addStretch()
        scores.column.addWidget(self.scores)
        scores.column.addWidget(self.curves)
        self.addWidget(models)
        self.addWidget(scores)
        self.setSizes([3000, 7000])
        self.history.currentCellChanged.connect(lambda *_: self._show_model())
        self.against.activated.connect(lambda _: self._show_scores())

    @property
    def options(self) -> Options:
        return Options(HEAD_NAMES[self.head.currentIndex()], self.encoder.text().strip() or None)

    @property
    def _number(self) -> int:
        return list(self._reports)[self.history.currentRow()]

    def showEvent(self, event: QShowEvent) -> None:
        if self._reports and self.history.currentRow() >= 0:
            self._show_scores()

    def show_models(self, reports: dict[int, dict[str, Any]], current: int) -> None:
        self._reports = dict(reversed(reports.items()))
        rows = [
            [
                f"{number}{' (in use)' * (number == current)}",
                report["time"],
                report["method"],
                str(report["reviews"]),
                *(
                    figure(report["scores"].get(name, {}).get("overall", {}).get("macro hF1"))
                    for name in _HEADLINES
                ),
            ]
            for number, report in self._reports.items()
        ]
        self.use.setEnabled(len(rows) > 1)
        with QSignalBlocker(self.history):
            fill(
                self.history,
                [["Model", "Trained", "Method", "Reviews", *_HEADLINES.values()], *rows],
            )
            if current in self._reports:
                self.history.setCurrentCell(list(self._reports).index(current), 0)
                self._show_model()

    def _show_model(self) -> None:
        self.verdict.setText(self._reports[self._number].get("verdict", ""))
        self.against.clear()
        self.against.addItems(list(self._reports[self._number]["scores"])[::-1])
        self._show_scores()

    def _show_scores(self) -> None:
        def show(picture: bytes) -> None:
            (image := QPixmap()).loadFromData(picture)
            image.setDevicePixelRatio(2)
            self.curves.setPixmap(image)

        report, against = self._reports[self._number], self.against.currentText()
        fill(self.scores, cells("", report["scores"].get(against, {})))
        self.curves.clear()
        self._runner.cancel("curves")
        if against and self.isVisible():
            self._runner.run("curves", jobs.draw, report, against, colours() is DARK, done=show)
