"""Lay rows of scores out as cells, for the terminal and for the report."""

from collections.abc import Mapping

from examiner_app.evaluation.metrics import Scores


def cells(corner: str, rows: Mapping[str, Scores]) -> list[list[str]]:
    """The header, then a line per row."""
    columns = list(
        dict.fromkeys(
            column for scores in sorted(rows.values(), key=len, reverse=True) for column in scores
        )
    )
    lines = (
        [name, *(figure(scores.get(column)) for column in columns)] for name, scores in rows.items()
    )
    return [[corner, *columns], *lines]


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
