"""Numbered claims: where each starts, and which stand alone."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

_MARK = r"[(\[](?:cancel|original|new\b|currently|previously|amended|withdrawn|not entered)"
_NUMBER = re.compile(
    r"^[ \t*]{0,40}(?:\[?claims?[ \t]+|【請求項)?(\d{1,4})(?:\.? ?[-–] ?(\d{1,4}))?\*{0,2}[ \t]?"
    rf"(?:\\?[.):\]、．】](?!\d{{1,2}}\b(?!\s*[-,]))|[,-]?[ \t]+(?=(?-i:An?|The) [a-z]|{_MARK}))",
    re.IGNORECASE | re.MULTILINE,
)
_OPENS_A_CLAIM = re.compile(
    r"[\s*.-]*(?:\([\w ]{3,20}\):?\s*)?(?:An?|The|Use|\(?[Cc]ancel"
    r"|Verfahren|Procédé|\S.{0,120}?(?:nspr[uü]ch|evendication|laims? \d))"
)
_OPENS_A_LISTING = re.compile(
    rf"[\s*]*(?:(?:An?|Use|Method)\b|(?i:{_MARK})|一种"
    r"|[A-ZÄÖÜÉ](?s:.){0,1500}?(?:gekennzeichnet|caract[ée]ris[ée]|characteri[sz]ed|\bclaim 1\b)"
    r"|\w[^.]{0,300}\bcharacteri[sz]ed\b"
    r"|[A-Z][^.]{0,300}\b(?:compris(?:ing|es)|consisting|wherein)\b)"
)
_WITHIN_A_LINE = re.compile(r"(?<=[.)。]) (?= ?\d{1,4}(?:\.? ?- ?\d{1,4})? ?\. {1,3}[A-Z(])")
_UNNUMBERED = re.compile(
    r"(?<=\S)(?:(?<=\.)|[ \t]*+\n)[ \t]*+\n\s*+(?=(?:\S{1,4} ){0,2}?(?:The?|An?) [a-z])"
)
_FINISHED = re.compile(r"[.)。]\s*$")
_STATUS = re.compile(
    r"[\s*]*[(\[](?:original|new|(?:currently |previously )?(?:amended|presented)"
    r"|withdrawn[\w ,–-]{0,24})[)\]][\s*:]*",
    re.IGNORECASE,
)
_LEADS_ON = re.compile(r"(?:[:;]|\b(?:and|or|und|oder|et|ou))\s*$")
_LEANS_ON_A_CLAIM = re.compile(
    r"\bclaims?\s*\d++(?!\s+of\s+(?:D\d|(?:US|EP|WO|JP|CN|DE)\b))"
    r"|\b(?:of|to|in) claim\b(?! *[\da-z])"  # whose number OCR has lost
    r"|\b(?:preceding|previous|foregoing|above)\s+claims?\b"
    r"|\b(?:(?:patent)?anspr[uü]e?ch|revendication|reivindicaci)|权利要求|請求項",
    re.IGNORECASE,
)
_WORDS_FOR_CLAIM = ("claim", "anspr", "revendication", "reivindicaci", "权利要求", "請求項")
_WITHDRAWN = re.compile(
    r"(?:claims?)?[\d\s.:,*\-–]*[(\[]?(?:cancell?ed|deleted|gestrichen|(?:annul|supprim)[ée]e?s?)"
    r"[)\]]?\.?\s*",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:\W*+\w++\W*+|(?:hide|show) dependent\W*+|.{0,200}(?:\bclaim\w*+.{0,120}|\bis)\s*+:"
    r"|.{0,60}listing of claims.{0,200})?\s*",
    re.IGNORECASE | re.DOTALL,
)
_MISREAD_NUMBERS = 4
"""How many numbers in a row may be missing, as they are in poor OCR."""


def split_claims(text: str, stated: int | None = None) -> tuple[str, ...]:
    """Cut at each line that starts with the next number; other numbered lines are steps.
    Where that leaves claims missing, numbers within lines count, and then a claim's opening words.
    `stated` is how many claims the document says that it has."""
    starts = max(_starts(text), _starts(_WITHIN_A_LINE.sub("\n", text)), key=len)
    claims = _cut(text, starts)
    numbers = numbers_of(claims)
    has_gaps = len(numbers) < max(stated or 0, *numbers, 0)
    if has_gaps or (not starts and _LEANS_ON_A_CLAIM.search(text)):
        openings = (found.end() for found in _UNNUMBERED.finditer(text, min(starts, default=0)))
        taken = {text.rfind("\n", 0, at + 1) for at in starts}
        extra = [at for at in openings if text.rfind("\n", 0, at) not in taken]
        if not stated or len(claims) + len(extra) <= stated:
            return _cut(text, sorted({*starts, *extra}))
    return claims


def _starts(text: str) -> list[int]:
    starts, last, previous = [], 0, 0
    for match, following in pairwise([*_NUMBER.finditer(text), None]):
        assert match
        gap, start = int(match[1]) - last - 1, match.start()
        opens, before = _OPENS_A_CLAIM.match(text, match.end()), max(start - 12, 0)
        # "2) a seal" after an unfinished sentence is a step of claim 1.
        is_step = last and not opens and _LEADS_ON.search(text, before, start)
        # After a misread number, the next would be lower again.
        rises = not following or not last < int(following[1]) <= int(match[1])
        is_new = opens or text[match.end() : match.end() + 4].strip()[:1].isupper()
        after_a_claim = _FINISHED.search(text, before, start) or _WITHDRAWN.match(text, previous)
        may_skip = (opens and gap <= _MISREAD_NUMBERS) or (is_new and rises and after_a_claim)
        if (gap == 0 and not is_step) or (gap > 0 and (may_skip or not last)):
            starts.append(previous := start)
            last = int(match[2] or match[1])
    return starts


def _cut(text: str, starts: Sequence[int]) -> tuple[str, ...]:
    opening, *claims = (text[a:b].strip() for a, b in pairwise([0, *starts, len(text)]))
    return tuple(
        claims if not opening or (claims and _PREAMBLE.fullmatch(opening)) else [opening, *claims]
    )


def starts_a_listing(text: str, at: int) -> bool:
    """Whether numbered claims start here, after at most a preamble."""
    opening = text[at : at + 400]
    number = _NUMBER.search(opening)
    return bool(number and _PREAMBLE.fullmatch(opening[: number.start()].strip()))


def unheaded_listing(text: str) -> int | None:
    """Where claims start that have no heading: at the last claim 1, or at the top."""
    top = len(text) - len(text.lstrip())
    firsts = (m for m in _NUMBER.finditer(text) if int(m[1]) == 1 or m.start() <= top)
    listings = (m for m in reversed(deque(firsts, 20)) if _OPENS_A_LISTING.match(text, m.end()))
    return next((match.start() for match in listings), None)


def numbers_of(claims: Sequence[str]) -> set[int]:
    return {n for position, claim in enumerate(claims, 1) for n in claim_numbers(claim, position)}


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
    body = body_of(claim)
    # Several times quicker than searching a long claim in vain.
    names_a_claim = any(map(body.lower().__contains__, _WORDS_FOR_CLAIM))
    return not ((names_a_claim and _LEANS_ON_A_CLAIM.search(body)) or is_cancelled(claim))
