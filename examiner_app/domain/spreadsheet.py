"""Keep text as text in a spreadsheet, which runs formulas and rewrites numbers and dates."""

import re

_WOULD_CHANGE = re.compile(
    r"""'*(?:
        \s*[=+\-@] | [\t\r]
        | (?![1-9]\d{0,10}\Z|[eE]) (?=[^\d]*\d) [\d\s.,:/%$€£()eE-]+\Z
        | (?i:true|false)\Z
    )""",
    re.VERBOSE,
)


def as_cell(text: str) -> str:
    return f"'{text}" if _WOULD_CHANGE.match(text) else text


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return cell[1:] if cell.startswith("'") and _WOULD_CHANGE.match(cell) else cell
