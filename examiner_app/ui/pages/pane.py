"""The open PDF's pages, drawings included. The worker draws one at a time."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QImage, QKeyEvent, QPixmap, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import PageImage
from examiner_app.ui.background import jobs
from examiner_app.ui.state.app_state import AppState
from examiner_app.ui.widgets.controls import ElidedLabel, label, named

ZOOMS = (1.0, 1.5, 2.25, 3.4)
_TURNING_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_NOTCH = 120


class PagesPane(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._pdf: tuple[str, int] | None = None
        self._asked: tuple[object, ...] = ()
        self.page, self.pages, self._zoom, self._turns, self._wheeled = 0, 0, 0, 0, 0
        self.picture: QLabel = label(style="muted", wrap=True)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.view = named(QScrollArea(widgetResizable=True), "Pages of the PDF")
        self.view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.view.setWidget(self.picture)
        self.view.installEventFilter(self)
        self.view.viewport().installEventFilter(self)
        self.position, self.buttons = ElidedLabel(style="muted"), QHBoxLayout()
        self.buttons.addWidget(self.position, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.view)
        column.addLayout(self.buttons)
        self._resized = QTimer(self, singleShot=True, interval=80)
        self._resized.timeout.connect(self._draw)
        state.document.opened.connect(self._open)

    def go_to(self, page: int) -> None:
        self.page = page
        self._draw()

    def step(self, pages: int) -> None:
        self._check()
        self.go_to(min(max(self.page + pages, 0), max(self.pages - 1, 0)))

    def zoom(self, steps: int) -> None:
        self._check()
        self._zoom = min(max(self._zoom + steps, 0), len(ZOOMS) - 1)
        self._draw()

    def turn(self) -> None:
        self._check()
        self._turns = (self._turns + 1) % 4
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._resized.start(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling on past the end of a page turns it."""
        if event.type() is QEvent.Type.Resize:
            self._resized.start(80)
        elif self._pdf and isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress:
            if step := _TURNING_KEYS.get(Qt.Key(event.key())):
                self.step(step)
                return True
        elif self._pdf and isinstance(event, QWheelEvent) and watched is not self.view:
            bar, down = self.view.verticalScrollBar(), event.angleDelta().y() < 0
            zooms = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            if zooms or bar.value() == (bar.maximum() if down else 0):
                self._wheeled += event.angleDelta().y()
                if abs(self._wheeled) >= _NOTCH * (1 if zooms else 2):
                    self._wheeled = 0
                    self.zoom(-1 if down else 1) if zooms else self.step(1 if down else -1)
                return True
        return False

    def _check(self) -> None:
        if not self._pdf:
            raise InputError("Only a patent that was opened from a PDF has pages.")

    def _open(self) -> None:
        patent = self._state.document.patent
        self._pdf, self._asked = patent.pdf if patent else None, ()
        self.page = self.pages = self._turns = 0
        self._state.runner.cancel("page")
        self.picture.clear()
        self.position.clear()
        self._draw()

    def _draw(self) -> None:
        ratio = self.devicePixelRatio()
        width = int(self.view.viewport().width() * ZOOMS[self._zoom] * ratio)
        if (
            self._pdf
            and self.isVisible()
            and (asked := (self._pdf, self.page, width, self._turns)) != self._asked
        ):
            is_other_page, self._asked = asked[:2] != self._asked[:2], asked

            def show(drawn: PageImage) -> None:
                image = QImage(
                    drawn.rgb,
                    drawn.width,
                    drawn.height,
                    3 * drawn.width,
                    QImage.Format.Format_RGB888,
                )
                image.setDevicePixelRatio(ratio)
                self.picture.setPixmap(QPixmap.fromImage(image))
                self.picture.setMinimumWidth(int(drawn.width / ratio) - 1 if self._zoom else 1)
                self.pages = drawn.pages
                self.position.setText(f"Page {self.page + 1} of {drawn.pages}")
                if is_other_page:
                    self.view.verticalScrollBar().setValue(0)

            self._state.runner.run(
                "page", jobs.draw_page, *asked, done=show, failed=self.picture.setText
            )
