"""Compare what a reader found with what the document says of itself."""

import re
from dataclasses import replace

from examiner_app.domain.claim_tree import listed
from examiner_app.domain.claims import numbers_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted

_ON_THE_FRONT = re.compile(r"\b(\d{1,3}) Claims?(?:, (?:\d+|No) Drawing|[ \t\r]*$)", re.MULTILINE)
_IN_A_HEADING = re.compile(r"Claims \((\d{1,3})\)")


def stated_claims(front: str, text: str = "") -> int | None:
    found = _ON_THE_FRONT.search(front) or _IN_A_HEADING.search(text)
    return int(found[1]) if found else None


def checked(patent: Patent, stated: int | None, *notes: str) -> Patent:
    """With these notes, and one on any claims that are missing."""
    numbers = numbers_of(patent.claims)
    said = list(notes)
    if stated and len(numbers) < stated:
        said.append(
            f"It says that it has {counted(stated, 'claim')}; {len(numbers)} could be read."
        )
    elif missing := sorted(set(range(1, max(numbers, default=0))) - numbers):
        said.append(f"Not found: {listed(missing)}.")
    return replace(patent, notes=(*patent.notes, *said)) if said else patent
