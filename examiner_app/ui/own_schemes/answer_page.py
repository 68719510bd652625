"""The answer: counts of the tagged patents as a chart, and the patents behind each bar."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QScrollArea, QSplitter, QTabBar

from examiner_app.domain.errors import ExaminerError
from examiner_app.own_schemes.answer.counts import CLASS, DIMENSIONS
from examiner_app.ui.own_schemes import answer_jobs
from examiner_app.ui.own_schemes.chart_view import ChartView
from examiner_app.ui.own_schemes.page_support import RunJob, ask_where_to_save
from examiner_app.ui.own_schemes.patent_list import PatentList
from examiner_app.ui.widgets.controls import Pane, button, label, message, named


class AnswerPage(QSplitter):
    def __init__(self, name: str, run: RunJob, say: Callable[[str], None]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._name, self._run, self._say, self._without_class = name, run, say, False
        self.chart, self.patents = ChartView(), PatentList("Supporting words")
        self.by = named(QTabBar(drawBase=False, expanding=False), "Count by")
        self.of = named(QComboBox(), "Which class")
        self.summary = label(style="muted", wrap=True)
        self._lay_out()
        self.by.currentChanged.connect(lambda _: self._ask_anew())
        self.of.activated.connect(lambda _: self._ask_anew())
        self.chart.bar_chosen.connect(lambda _: self._list(without_class=False))

    def reload(self) -> None:
        by, symbol = DIMENSIONS[self.by.currentIndex()], self.of.currentData()
        self._run(answer_jobs.answer, by, symbol, done=self._show)

    def save_table(self) -> None:
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV"}
        if path := ask_where_to_save(self, "Save the tagged table", f"{self._name} tagged", kinds):
            self._run(answer_jobs.write_table, path, done=self._say)

    def save_chart(self) -> None:
        if not (counts := self.chart.counts):
            return
        name, kinds = f"{self._name} by {counts.by}", {".png": "PNG image", ".svg": "SVG drawing"}
        try:
            if path := ask_where_to_save(self, "Save the chart", name, kinds):
                self.chart.save(path)
                self._say(f"Wrote {path.name}.")
        except ExaminerError as error:
            message(self, "Not saved", str(error))

    def _ask_anew(self) -> None:
        self._without_class = False
        self.reload()

    def _show(self, answer: answer_jobs.Answer) -> None:
        counts, before, symbol = answer.counts, self.chart.counts, self.of.currentData()
        with QSignalBlocker(self.by):
            for at, by in enumerate(DIMENSIONS):
                self.by.setTabEnabled(at, by in answer.dimensions)
                self.by.setTabToolTip(
                    at, f"The list gives no {by}." * (by not in answer.dimensions)
                )
            if (
                not self.by.isTabEnabled(self.by.currentIndex())
                or counts.by != DIMENSIONS[self.by.currentIndex()]
            ):
                self.by.setCurrentIndex(DIMENSIONS.index(counts.by))
        self.of.clear()
        self.of.addItem("Any class", None)
        for one, title in answer.classes:
            self.of.addItem(f"{one}  {title}"[:50], one)
        self.of.setCurrentIndex(max(self.of.findData(symbol), 0) if symbol else 0)
        self.summary.setText(answer.summary)
        labels, chosen = [bar.label for bar in counts.bars], self.chart.chosen
        kept = (
            before.bars[chosen].label
            if before and chosen is not None and before.title == counts.title
            else None
        )
        self.chart.show_counts(counts, labels.index(kept) if kept in labels else None)
        self.patents.offer_classes(answer.classes)
        self._list(self._without_class)

    def _list(self, without_class: bool) -> None:
        counts, self._without_class = self.chart.counts, without_class
        if not counts:
            return
        if without_class:
            self.chart.show_counts(counts)
        bars = counts.bars if self.chart.chosen is None else [counts.bars[self.chart.chosen]]
        name = (
            "Without a class"
            if without_class
            else "All in the chart"
            if self.chart.chosen is None
            else bars[0].label
        )
        rows = None if without_class else sorted({row for bar in bars for row in bar.rows})
        self._run(
            answer_jobs.patents, rows, done=lambda found: self.patents.show_patents(name, *found)
        )

    def _lay_out(self) -> None:
        pane, scrolled = Pane("Counts"), QScrollArea(widgetResizable=True)
        for by in DIMENSIONS:
            self.by.addTab(f"By {by}")
        self.by.setCurrentIndex(DIMENSIONS.index(CLASS))
        self.by.setUsesScrollButtons(False)
        self.of.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        scrolled.setWidget(self.chart)
        pane.heading.hide()
        pane.header.addWidget(self.by)
        pane.header.addWidget(self.of)
        pane.header.addStretch()
        pane.header.addWidget(button("Save the chart…", self.save_chart))
        pane.header.addWidget(button("&Save the table…", self.save_table, primary=True))
        pane.column.addWidget(scrolled, 1)
        pane.column.addWidget(self.summary)
        self.patents.header.insertWidget(
            2, button("Those without a class", lambda: self._list(True))
        )
        self.addWidget(pane)
        self.addWidget(self.patents)
        self.setSizes([5400, 4600])
