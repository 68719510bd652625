"""Numbered claims: where each starts, and which stand alone."""

import re

_NUMBER = re.compile(
    r"^[ \t*]{0,40}(?:\[?claim[ \t]+)?(\d{1,4})(?: ?[-–] ?(\d{1,4}))?\*{0,2}[ \t]?"
    r"(?:\\?[.):\]、．](?!\d{1,2}\b(?!\s*[-,]))|[,-]?[ \t]+(?=(?-i:An?|The) [a-z]))",
    re.IGNORECASE | re.MULTILINE,
)
_OPENS_A_CLAIM = re.compile(
    r"[\s*-]*(?:\([\w ]{3,20}\)\s*)?(?:An?|The|Use|\(?[Cc]ancel"
    r"|Verfahren|Procédé|\S.{0,120}?(?:nspr[uü]ch|evendication))"
)
_STATUS = re.compile(
    r"[\s*]*[(\[](?:original|new|(?:currently |previously )?(?:amended|presented)"
    r"|withdrawn[\w ,–-]{0,24})[)\]][\s*:]*",
    re.IGNORECASE,
)
_LEADS_ON = re.compile(r"(?:[:;]|\b(?:and|or|und|oder|et|ou))\s*$")
_LEANS_ON_A_CLAIM = re.compile(
    r"\bclaims?\s*\d++(?!\s+of\s+(?:D\d|(?:US|EP|WO|JP|CN|DE)\b))"
    r"|\b(?:preceding|previous|foregoing|above)\s+claims?\b"
    r"|\b(?:(?:patent)?anspr[uü]e?ch|revendication|reivindicaci)|权利要求|請求項",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"(?:claims?)?[\d\s.:,*\-–]*[(\[]?(?:cancell?ed|deleted|gestrichen|(?:annul|supprim)[ée]e?s?)"
    r"[)\]]?\.?\s*",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(r"(?:\W*\w+\W*|.{0,200}(?:\bclaim\w*.{0,120}|\bis)\s*:)?\s*", re.I | re.S)
_MISREAD_NUMBERS = 4
"""How many numbers in a row may be missing, as they are in poor OCR."""


def split_claims(text: str) -> tuple[str, ...]:
    """Cut at each line that starts with the next number; other numbered lines are steps."""
    starts, last = [0], 0
    for match in _NUMBER.finditer(text):
        gap, start = int(match[1]) - last - 1, match.start()
        opens = _OPENS_A_CLAIM.match(text, match.end())
        # "2) a seal" after an unfinished sentence is a step of claim 1.
        is_step = last and not opens and _LEADS_ON.search(text, max(start - 12, 0), start)
        may_skip = opens and (gap <= _MISREAD_NUMBERS or _WITHDRAWN.match(text, starts[-1]))
        if (gap == 0 and not is_step) or (gap > 0 and (may_skip or not last)):
            starts.append(start)
            last = int(match[2] or match[1])
    opening, *claims = (text[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True))
    return tuple(
        claims if not opening or (claims and _PREAMBLE.fullmatch(opening)) else [opening, *claims]
    )


def numbered(claim: str, number: int) -> str:
    """Some formats keep a claim's number out of its text."""
    return claim if _NUMBER.match(claim) else f"{number}. {claim}"


def claim_numbers(claim: str, position: int) -> range:
    match = _NUMBER.match(claim)
    first = int(match[1]) if match else position
    return range(first, max(int((match and match[2]) or 0), first) + 1)


def body_of(claim: str) -> str:
    """Without its number and status mark."""
    number = _NUMBER.match(claim)
    start = number.end() if number else 0
    status = _STATUS.match(claim, start)
    return claim[status.end() if status else start :].strip()


def is_cancelled(claim: str) -> bool:
    return bool(_WITHDRAWN.fullmatch(claim))


def is_independent(claim: str) -> bool:
    return not (_LEANS_ON_A_CLAIM.search(body_of(claim)) or is_cancelled(claim))
