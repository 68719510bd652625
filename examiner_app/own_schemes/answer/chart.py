"""Draw counts as a bar chart in SVG, which the window shows and the command line saves.

By hand, since matplotlib has no font for Chinese or Korean names, and takes a second to load.
"""

import re
from dataclasses import dataclass
from string.templatelib import Template
from typing import NamedTuple
from unicodedata import east_asian_width

from examiner_app.domain.markup import html
from examiner_app.own_schemes.answer.counts import CLASS, YEAR, Counts

FONT, ROW, MARGIN, HEADING = 13, 22, 12, 52
MOST_RANKED = 20
_LETTER = 0.56 * FONT
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Palette(NamedTuple):
    paper: str = "#ffffff"
    ink: str = "#18212f"
    muted: str = "#5b6678"
    bar: str = "#2f86e0"
    chosen: str = "#e98a15"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    svg: str
    width: int
    height: int
    boxes: list[Box]
    """For the first so many bars, the area that stands for each."""


def draw_chart(
    counts: Counts,
    width: int = 900,
    height: int = 420,
    palette: Palette | None = None,
    chosen: int | None = None,
) -> Chart:
    """Years stand side by side. The others lie in rows, and take the height that they need."""
    palette = palette or Palette()
    bars = counts.bars if counts.by in (CLASS, YEAR) else counts.bars[:MOST_RANKED]
    height = height if counts.by == YEAR else HEADING + max(len(bars), 1) * ROW + MARGIN
    most, shapes, boxes = max((bar.count for bar in bars), default=0) or 1, list[Template](), []

    def write(
        x: float, y: float, text: str, colour: str, anchor: str = "start", weight: int = 400
    ) -> None:
        place = t'x="{round(x)}" y="{round(y)}" text-anchor="{anchor}"'
        text = _NOT_IN_XML.sub(" ", text)
        shapes.append(t'<text {place} font-weight="{weight}" fill="{colour}">{text}</text>')

    def fill(box: Box, colour: str) -> None:
        x, y, wide, high = (round(value, 1) for value in box)
        shapes.append(t'<rect x="{x}" y="{y}" width="{wide}" height="{high}" fill="{colour}"/>')

    fill(Box(0, 0, width, height), palette.paper)
    write(MARGIN, 22, _cut(counts.title, 0.88 * width), palette.ink, weight=700)
    write(MARGIN, 40, _cut(_remarks(counts, len(bars)), width - 2 * MARGIN), palette.muted)
    digits = (len(f"{most:,}") + 1) * _LETTER
    labels = min(max((_width(b.label) + 14 * b.depth for b in bars), default=0) + 14, 0.55 * width)
    step, floor = min((width - 3 * MARGIN) / max(len(bars), 1), 64), height - 2 * MARGIN - 4
    for at, bar in enumerate(bars):
        colour = palette.chosen if at == chosen else palette.bar
        if counts.by == YEAR:
            boxes.append(box := Box(1.5 * MARGIN + at * step, HEADING, step, height - HEADING))
            top = floor - (floor - HEADING - 22) * bar.count / most
            fill(Box(box.x + 0.1 * step, top, 0.8 * step, floor - top), colour)
            if bar.count and (step >= digits - _LETTER or bar.count == most or at == chosen):
                write(box.x + step / 2, top - 4, f"{bar.count:,}", palette.ink, "middle")
            if not int(bar.label) % next(n for n in (1, 2, 5, 10, 50) if n * step > 40 or n == 50):
                write(box.x + step / 2, floor + 18, bar.label, palette.muted, "middle")
        else:
            boxes.append(box := Box(0, HEADING + at * ROW, width, ROW))
            length = (width - labels - digits - 2 * MARGIN) * bar.count / most
            indent = 14 * bar.depth
            write(MARGIN + indent, box.y + 16, _cut(bar.label, labels - indent - 10), palette.ink)
            fill(Box(MARGIN + labels, box.y + 4, length, ROW - 7), colour)
            write(MARGIN + labels + length + 5, box.y + 16, f"{bar.count:,}", palette.ink)
    if counts.by == YEAR:
        fill(Box(1.5 * MARGIN, floor, step * len(bars), 1), palette.muted)
    size = t'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = t'font-family="sans-serif" font-size="{FONT}"'
    svg = html(t'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{shapes}</svg>')
    return Chart(svg, width, height, boxes)


def _remarks(counts: Counts, drawn: int) -> str:
    if not any(bar.count for bar in counts.bars) and not counts.left_out:
        return "No patent is tagged so."
    remarks = [f"The first {drawn} of {len(counts.bars):,}."] * (drawn < len(counts.bars))
    remarks += [f"The list gives no {counts.by} for {counts.left_out:,}."] * bool(counts.left_out)
    remarks += ["A class takes in those beneath it."] * any(bar.depth for bar in counts.bars)
    return " ".join(remarks + ["Each family counts once."] * (counts.unit == "families"))


def _width(text: str) -> float:
    """A guess, since the viewer chooses the font."""
    wide = sum(1.8 if east_asian_width(c) in "WF" else 1.2 if c.isupper() else 1 for c in text)
    return _LETTER * wide


def _cut(text: str, room: float) -> str:
    if _width(text := text[:200]) <= room:
        return text
    while text and _width(f"{text}…") > room:
        text = text[:-1]
    return f"{text}…"
