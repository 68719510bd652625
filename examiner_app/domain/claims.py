"""Numbered claims: where each starts, and which stand alone."""

import re

_NUMBER = re.compile(r"^[ \t*]*(?:claim[ \t]+)?(\d{1,4})[ \t]*[.):](?!\d)", re.I | re.M)
_LEANS_ON_A_CLAIM = re.compile(
    r"\bclaims?\s*\d++(?!\s+of\s+(?:D\d|(?:US|EP|WO|JP|CN|DE)\b))"
    r"|\b(?:preceding|previous|foregoing|above)\s+claims?\b",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(r"[\d\s.\-–]*\(?cancell?ed\)?\.?\s*", re.IGNORECASE)


def split_claims(text: str) -> tuple[str, ...]:
    """Cut at each line that starts with the next number; other numbered lines are steps."""
    starts, last = [0], 0
    for match in _NUMBER.finditer(text):
        number = int(match[1])
        if number == last + 1 or (number > last and _may_skip(text[starts[-1] : match.start()])):
            starts.append(match.start())
            last = number
    claims = (
        text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)
    )
    return tuple(claim for claim in claims if claim)


def _may_skip(previous: str) -> bool:
    """Numbers jump after cancelled claims, and where the first claim lost its number."""
    return bool(_WITHDRAWN.fullmatch(previous)) or not _NUMBER.match(previous)


def claim_number(claim: str, position: int) -> int:
    match = _NUMBER.match(claim)
    return int(match[1]) if match else position


def is_independent(claim: str) -> bool:
    body = _NUMBER.sub("", claim, count=1)
    return not (_LEANS_ON_A_CLAIM.search(body) or _WITHDRAWN.fullmatch(claim))
