"""Tell a draft's title from the other lines of its cover."""

import re
from collections.abc import Iterator
from itertools import islice

from examiner_app.readers.headings import FURNITURE

MAX_TITLE = 250
_COVER_LINES = 60
_DECORATION = "#*_ \t\r\n\ufeff"
_LINE = re.compile(r"\S[^\n]*")
_LEGEND = re.compile(
    r"(?:(?:strictly|highly|privileged|confidential|attorney|client|work|product|communication"
    r"|draft|copy|final|internal|use|only|vertraulich|entwurf|confidentiel|projet|in|the|of|for|by"
    r"|and|a|united|states|u\.s\.|patent|trademark|office|application|letters|utility|provisional"
    r"|non-?provisional|specification|description|document|name|entitled|version|page|v?\d+)\b\W*+)++"
    r"|.*\b(?:et al\.|do not (?:file|copy|distribute)|(?:our|your|client) ref|LLP$"
    r"|prepared (?:by|for)"
    r"|(?:draft|entwurf|projet|version) (?:of|dated|vom|du|no\.?) ?\d).*"
    r"|.*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?(?: \d\d?,)? (?:19|20)\d\d"
    r"|\W*",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(
    r"(?:[,-]|\b(?:an?|and|by|for|from|in|of|on|or|the|to|using|with|having"
    r"|und|zum|zur|für|mit|von|einer?|de|et|pour|avec))\Z",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]{4,}")
_FULL_LINE = 45


def title_in(front: str, later: str, certain: bool = False) -> tuple[str, str]:
    """The title and the text below it. Of several candidates, the title is the one whose words
    the patent goes on to use. `later` is the text under the headings; `certain` says that the
    first line is the title."""
    candidates = list(islice(_candidates(front, bool(later), certain), 1 if certain else None))
    if not candidates:
        return "", front
    used = set(_WORD.findall(f"{front[candidates[-1][1] :][:20_000]} {later}".lower()))

    def is_used(span: tuple[int, int]) -> bool:
        words = _WORD.findall(front[slice(*span)].lower())
        return 2 * sum(word in used for word in words) >= len(words) > 0

    start, end = next(filter(is_used, candidates), candidates[0])
    return front[start:end].strip(_DECORATION), front[end:].lstrip("=-\r\n")


def _candidates(front: str, headed: bool, certain: bool) -> Iterator[tuple[int, int]]:
    """The short lines above the first prose, each with the lines that it is wrapped onto."""
    blanked = front if certain else FURNITURE.sub(lambda f: " " * len(f[0]), front[:20_000])
    lines = list(islice(_LINE.finditer(blanked), _COVER_LINES))
    headed, at = headed or blanked != front[:20_000], 0
    while at < len(lines):
        start, line = lines[at].start(), lines[at][0].strip(_DECORATION)
        at += 1
        if not certain and len(line) <= MAX_TITLE and _LEGEND.fullmatch(line.strip("[]")):
            continue
        while at < len(lines) and _is_wrapped(lines[at - 1], lines[at], start):
            at += 1
        end, below = lines[at - 1].end(), lines[at][0] if at < len(lines) else ""
        ends_a_sentence = front[start:end].rstrip().endswith(".")
        runs_on = below[:1].islower() and front.count("\n", end, lines[at].start()) == 1
        is_prose = runs_on or (ends_a_sentence and not (below or headed))
        if not certain and (end - start > MAX_TITLE or is_prose):
            return
        if ends_a_sentence and start > lines[0].start() and len(line.split()) > 5:
            return
        yield start, end
        if ends_a_sentence:
            return


def _is_wrapped(above: re.Match[str], below: re.Match[str], start: int) -> bool:
    first, second = above[0].strip(_DECORATION), below[0].strip(_DECORATION)
    if below.end() - start > MAX_TITLE or second.endswith((".", ":")) or first.endswith("."):
        return False
    if below.string.count("\n", above.end(), below.start()) > 1:
        return bool(_RUNS_ON.search(first)) and first.isupper() == second.isupper()
    is_last = not below.string[below.end() + 1 :][:200].partition("\n")[0].strip()
    if first.isupper() or second.isupper():
        alike = first.isupper() == second.isupper() and not _LEGEND.fullmatch(second)
        return alike and (len(first) >= _FULL_LINE // 2 or bool(_RUNS_ON.search(first)))
    return is_last and (second[:1].islower() or bool(_RUNS_ON.search(first)))
