"""Draw a label's row: symbol, ancestors, title, confidence, and a bar for each view."""

import re
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from examiner_app.domain.ranking import percent
from examiner_app.domain.symbol import spaced
from examiner_app.ui.labels.rows import Row
from examiner_app.ui.widgets.theme import colours, resized, tint
from examiner_app.views.registry import view_names

Index = QModelIndex | QPersistentModelIndex
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MARGIN, _CONFIDENCE, _GAP = 28, 58, 8
_ASIDE = re.compile(r",? (?:e\.g|i\.e)\..*", re.IGNORECASE)
WHOLE_DOCUMENT = "The whole document"


def _view_columns(views: Sequence[str], width: int) -> list[tuple[str, int, int]]:
    step = (width - _MARGIN) // len(view_names())
    return [(view, _MARGIN + at * step, step - _GAP) for at, view in enumerate(views)]


def _write(
    painter: QPainter,
    box: QRect,
    text: str,
    font: QFont,
    colour: str,
    align: Qt.AlignmentFlag = _LEFT,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> int:
    """Return the width used."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(text, elide, box.width())
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, int(align), shown)
    return metrics.horizontalAdvance(shown)


def _fill(painter: QPainter, box: QRectF, colour: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, radius, radius)


class ViewNames(QWidget):
    """The heading over the bars. A view without data is struck out."""

    def __init__(self, labels: QListWidget) -> None:
        super().__init__()
        self._labels = labels
        self.views: Sequence[str] = ()
        self.present: set[str] = set()
        self.setFixedHeight(self.fontMetrics().height())
        self.setAccessibleName("Views")
        self.setToolTip(
            "Each bar is one view's own probability. A view that is struck out has no data."
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for view, left, width in (
                _view_columns(self.views, self._labels.viewport().width()) if self.present else ()
            ):
                font = resized(self.font(), 0.82)
                font.setStrikeOut(view not in self.present)
                _write(
                    painter,
                    QRect(left, 0, width + _GAP - 1, self.height()),
                    view,
                    font,
                    colours().muted,
                )


class RowPainter(QStyledItemDelegate):
    def __init__(self, labels: QListWidget) -> None:
        super().__init__(labels)
        self._labels = labels
        self.views: Sequence[str] = ()
        self.rows: list[Row] = []

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, row = self._labels.fontMetrics().height(), self.rows[index.row()]
        lines = 1 + len(self._meaning(row))
        return QSize(
            100, lines * line + (20 if row.views else 11) + self._heading_height(index.row())
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, palette, font = self.rows[index.row()], colours(), self._labels.font()
        box, state = QRect(option.rect), option.state
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if heading := self._heading_height(index.row()):
            _write(
                painter,
                QRect(4, box.top() + 6, box.width(), heading - 6),
                row.section or WHOLE_DOCUMENT,
                resized(font, 0.9, True),
                palette.muted,
            )
            box.setTop(box.top() + heading)
        painter.fillRect(box.left(), box.top(), box.width(), 1, QColor(palette.line))
        if state & QStyle.StateFlag.State_Selected:
            _fill(painter, QRectF(box), QColor(palette.selection), 4)
            if self._labels.hasFocus():
                _fill(painter, QRectF(0, box.top(), 3, box.height()), QColor(palette.accent), 1)
        painter.setOpacity(0.55 if row.rejected else 1)
        self._paint_words(painter, box, row, font)
        for view, left, width in _view_columns(self.views, box.width()):
            if view in row.views:
                _fill(
                    painter, QRectF(left, box.bottom() - 10, width, 4), tint(palette.muted, 0.2), 2
                )
                _fill(
                    painter,
                    QRectF(left, box.bottom() - 10, max(width * row.views[view], 2), 4),
                    QColor(palette.accent),
                    2,
                )
        painter.restore()

    def _paint_words(self, painter: QPainter, box: QRect, row: Row, font: QFont) -> None:
        palette, small, line = colours(), resized(font, 0.85), QFontMetrics(font).height()
        upper = QRect(_MARGIN, box.top() + 4, box.width() - _MARGIN - _CONFIDENCE, line + 1)
        _write(
            painter,
            QRect(0, upper.top(), _MARGIN - _GAP, line),
            str(row.rank or ""),
            small,
            palette.muted,
            _RIGHT,
        )
        for number, (context, own) in enumerate(self._meaning(row), 1):
            rest = upper.translated(0, number * line + 1)
            rest.setLeft(rest.left() + _write(painter, rest, context, font, palette.muted))
            _write(painter, rest, own, font, palette.text)
        if row.confidence is not None:
            corner = QRect(upper.right(), upper.top(), _CONFIDENCE - _GAP, 2 * line)
            _write(
                painter,
                corner,
                percent(row.confidence),
                resized(font, 1.3, True),
                palette.text,
                _RIGHT,
            )
        bold = resized(font, 1, True)
        bold.setStrikeOut(row.rejected)
        upper.setLeft(
            upper.left() + _write(painter, upper, spaced(row.symbol), bold, palette.text) + _GAP
        )
        for chip in row.chips:
            colour = getattr(palette, chip.colour)
            width = QFontMetrics(small).horizontalAdvance(chip.text) + 12
            if (width := min(width, upper.width())) > 24:
                _fill(
                    painter,
                    QRectF(upper.left(), upper.top() + 1, width, line - 1),
                    tint(colour, 0.14),
                    4,
                )
                _write(
                    painter,
                    QRect(upper.left() + 5, upper.top(), width - 6, line + 1),
                    chip.text,
                    small,
                    colour,
                )
                upper.setLeft(upper.left() + width + 6)
        if (above := row.titles[: -len(row.meaning)]) and upper.width() > 40:
            _write(
                painter,
                upper,
                " › ".join(map(_gist, above[1:] or above)) + " ›",
                small,
                palette.muted,
                elide=Qt.TextElideMode.ElideLeft if above[1:] else Qt.TextElideMode.ElideRight,
            )

    def _meaning(self, row: Row) -> list[tuple[str, str]]:
        width = self._labels.viewport().width() - _MARGIN - _CONFIDENCE
        return _laid_out(tuple(row.meaning), self._labels.font().toString(), max(width, 100))

    def _heading_height(self, at: int) -> int:
        opens = self.rows[at].section != (self.rows[at - 1].section if at else "")
        return self._labels.fontMetrics().height() + 12 if opens else 0


def _gist(title: str) -> str:
    """Without its examples and explanations."""
    return _ASIDE.sub("", title)


@lru_cache(512)
def _laid_out(meaning: tuple[str, ...], font_name: str, width: int) -> list[tuple[str, str]]:
    """One or two lines, each as its ancestors' words and its own. The own title is cut last."""
    font = QFont()
    font.fromString(font_name)
    metrics, own, above = QFontMetrics(font), meaning[-1], list(map(_gist, meaning[:-1]))
    size = metrics.horizontalAdvance
    if size(context := "".join(f"{title} › " for title in above)) + size(own) <= width:
        return [(context, own)]
    if not above:
        cut = len(metrics.elidedText(own, Qt.TextElideMode.ElideRight, width)) - 1
        cut = own.rfind(" ", 0, cut) + 1 or cut
        return [("", own[:cut]), ("", own[cut:])]
    if (
        len(above) > 1
        and size(context) > width
        and size(last := f"{above[-1]} › ") + size(own) <= width
    ):
        return [(_fitted(metrics, above[:-1], width), ""), (last, own)]
    return [(_fitted(metrics, above, width), ""), ("", own)]


def _fitted(metrics: QFontMetrics, titles: list[str], width: int) -> str:
    """Each title keeps its opening words; the longest give way first."""
    titles = titles if len(titles) <= 3 else [titles[0], *titles[-2:]]
    room, shown = width - len(titles) * metrics.horizontalAdvance(" › "), {}
    for done, title in enumerate(sorted(titles, key=len)):
        share = room // (len(titles) - done)
        shown[title] = metrics.elidedText(title, Qt.TextElideMode.ElideRight, share)
        room -= metrics.horizontalAdvance(shown[title])
    return " ".join(f"{shown[title]} ›" for title in titles)
