"""A bar chart whose bars are chosen by mouse or by the arrow keys."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from examiner_app.own_schemes.answer.chart import Chart, Palette, draw_chart
from examiner_app.own_schemes.answer.counts import YEAR, Counts
from examiner_app.storage.atomic import replacing
from examiner_app.ui.widgets.theme import colours

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class ChartView(QWidget):
    bar_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.counts: Counts | None = None
        self.chosen: int | None = None
        self.setAccessibleName("Chart")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_counts(self, counts: Counts | None, chosen: int | None = None) -> None:
        self.counts, self.chosen = counts, chosen
        self.setMinimumHeight(self.chart.height if counts and counts.by != YEAR else 0)
        bars = counts.bars[:50] if counts else []
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.count}" for bar in bars))
        self.update()

    @property
    def chart(self) -> Chart:
        assert self.counts
        now = colours()
        palette = Palette(now.base, now.text, now.muted, now.support, now.against)
        return draw_chart(self.counts, self.width(), self.height(), palette, self.chosen)

    def save(self, path: Path) -> None:
        """On white, whatever the theme; as PNG if the name says so, and else as SVG."""
        assert self.counts
        chart = draw_chart(self.counts)
        with replacing(path) as file:
            if path.suffix.lower() != ".png":
                file.write(chart.svg)
                return
            image = QImage(QSize(chart.width, chart.height) * 2, QImage.Format.Format_RGB32)
            with QPainter(image) as painter:
                QSvgRenderer(chart.svg.encode()).render(painter)
            image.save(content := QBuffer(), "PNG")  # type: ignore[call-overload]
            file.buffer.write(content.data().data())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().base)
            if self.counts:
                chart = self.chart
                QSvgRenderer(chart.svg.encode()).render(
                    painter, QRectF(0, 0, chart.width, chart.height)
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(
            shapes.ArrowCursor if self._bar_at(event) is None else shapes.PointingHandCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (at := self._bar_at(event)) is not None:
            self._choose(at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, bars = _STEPS.get(Qt.Key(event.key())), len(self.chart.boxes) if self.counts else 0
        if step and bars:
            self._choose(0 if self.chosen is None else (self.chosen + step) % bars)
        else:
            super().keyPressEvent(event)

    def _bar_at(self, event: QMouseEvent) -> int | None:
        boxes = enumerate(self.chart.boxes if self.counts else [])
        return next((at for at, box in boxes if QRectF(*box).contains(event.position())), None)

    def _choose(self, at: int) -> None:
        self.chosen = at
        self.update()
        self.bar_chosen.emit(at)
