"""Put a page's pieces of text in reading order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

_MARGIN = 0.085
_WIDEST_SPACE = 0.012
_RUNNING_HEAD = re.compile(
    r"(?!\d+\.$)[\W\d]*(?:(?:US|EP|WO|PCT|Page)\b[\W\dA-Z]*)?"
    r"|.{0,60}\bSheet \d+ of .*|[A-Z][a-z]{2}[\W\d]+"
)
_LINE_NUMBER = re.compile(r"[1-7]?[05]")
_SHORTEST_COLUMN = 3


class Piece(NamedTuple):
    """A run of words on one line, in shares of the page from its top left."""

    text: str
    left: float
    right: float
    middle: float
    height: float


def join_words(words: Sequence[Piece]) -> list[Piece]:
    """Runs end at gaps wider than a space, and at the numbers that count a column's lines."""
    runs: list[list[Piece]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if (
            last
            and abs(word.middle - last.middle) < 0.5 * last.height
            and -0.01
            < word.left - last.right
            < min(0.8 * max(last.height, word.height), _WIDEST_SPACE)
            and not (_counts_lines(word) or _counts_lines(last))
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [
        Piece(
            " ".join(word.text for word in run),
            run[0].left,
            run[-1].right,
            run[0].middle,
            max(word.height for word in run),
        )
        for run in runs
    ]


def page_lines(pieces: Sequence[Piece], is_front: bool) -> list[str]:
    """Left column before right, between lines that span both. A wide gap gives an empty line."""
    if not (
        pieces := [
            p
            for p in pieces
            if not (_counts_lines(p) or (_is_sideways if is_front else _is_furniture)(p))
        ]
    ):
        return []
    gutter, lines = _gutter(pieces), []
    band: list[list[Piece]] = []
    for row in [*_rows(pieces), []]:
        if row and not any(piece.left < gutter < piece.right for piece in row):
            band.append(row)
            continue
        sides = [
            [p for r in band for p in r if (p.left < gutter) == side] for side in (True, False)
        ]
        two_columns = min(map(len, sides)) >= _SHORTEST_COLUMN
        lines += [*_rows(sides[0]), *_rows(sides[1])] if two_columns else band
        lines, band = [*lines, row] if row else lines, []
    return list(_spaced(lines))


def _counts_lines(piece: Piece) -> bool:
    beside_a_column = piece.right < 0.13 or abs((piece.left + piece.right) / 2 - 0.503) < 0.014
    return beside_a_column and bool(_LINE_NUMBER.fullmatch(piece.text))


def _is_sideways(piece: Piece) -> bool:
    """Front pages repeat their number up the left margin."""
    return piece.right < 0.085 and piece.middle > 0.55 and piece.text[0] not in "(["


def _is_furniture(piece: Piece) -> bool:
    near_the_edge = not _MARGIN + 0.02 < piece.middle < 1 - _MARGIN
    return near_the_edge and bool(_RUNNING_HEAD.fullmatch(piece.text[:120]))


def _gutter(pieces: Sequence[Piece]) -> float:
    """The upright line near the middle that cuts the fewest pieces."""
    places = np.linspace(0.44, 0.56, 49)[:, None]
    lefts, rights = np.array([(piece.left, piece.right) for piece in pieces]).T
    cuts = ((lefts < places) & (places < rights)).sum(axis=1)
    return float(places[np.argmin(cuts + np.abs(places[:, 0] - 0.5)), 0])


def _rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if rows and piece.middle - rows[-1][0].middle < 0.45 * min(piece.height, 0.016):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _spaced(rows: Sequence[Sequence[Piece]]) -> Iterator[str]:
    steps = np.diff([row[0].middle for row in rows], prepend=rows[0][0].middle)
    usual = median([*steps[steps > 0], 0.012])
    for row, step in zip(rows, steps, strict=True):
        yield from [""] if step > 1.3 * usual else []
        yield " ".join(piece.text for piece in row)


def mend_words(text: str) -> str:
    """Join words broken over lines. Some text layers drop the hyphen, so the text decides."""
    whole = Counter(re.findall(r"(?<= )[a-z]+(?=[ ,.;])", text.lower()))

    def mend(found: re.Match[str]) -> str:
        head, hyphen, tail = found.groups()
        known, apart = whole[(head + tail).lower()], min(whole[head.lower()], whole[tail])
        if known > apart or (hyphen and not apart):
            return head + tail
        return f"{head}-{tail}" if hyphen else found[0]

    return re.sub(r"\b([A-Za-z]{2,40})(-?)\n([a-z]{2,40})", mend, text)
