"""Keep text as text in a spreadsheet, which runs formulas and rewrites numbers and dates."""

import re
from datetime import datetime

type Cell = str | float | datetime
OWN_PREFIX = "Examiner"
"""How the columns and sheets begin that we add to a user's table."""

_WOULD_CHANGE = re.compile(
    r"""'*(?:
        \s*[=+\-@] | [\t\r]
        | (?![1-9]\d{0,10}\Z|[eE]) (?=[^\d]*\d) [\d\s.,:/%$€£()eE-]+\Z
        | (?i:true|false)\Z
    )""",
    re.VERBOSE,
)
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,\s-]*\Z))|[\t\r]")


def as_cell(text: str) -> str:
    return f"'{text}" if _WOULD_CHANGE.match(text) else text


def without_formula(text: str) -> str:
    """For a cell that was in a spreadsheet before: its numbers and dates keep their spelling."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return cell[1:] if cell.startswith("'") and _WOULD_CHANGE.match(cell) else cell
