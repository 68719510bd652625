"""Tell a draft's title from the other lines of its cover."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from examiner_app.readers.headings import FURNITURE

MAX_TITLE = 400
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
_OPENS = re.compile(
    r"(?:An?|The|This|In|Disclosed|Provided|Described|Embodiments|Methods?|Systems?)\b"
)
_FULL_LINE = 45
_TITLE_LINES = 6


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
        at = _end_of_wrapping(lines, at, start)
        end, below = lines[at - 1].end(), lines[at][0] if at < len(lines) else ""
        ends_a_sentence = front[start:end].rstrip().endswith(".")
        runs_on = bool(below) and _is_adjacent(*lines[at - 1 : at + 1]) and _continues(line, below)
        is_prose = runs_on or (ends_a_sentence and not (below or headed))
        longest = MAX_TITLE // 2 if ends_a_sentence else MAX_TITLE
        if not certain and (end - start > longest or is_prose):
            return
        if ends_a_sentence and start > lines[0].start() and len(line.split()) > 5:
            return
        yield start, end
        if ends_a_sentence:
            return


def _end_of_wrapping(lines: Sequence[re.Match[str]], at: int, start: int) -> int:
    """The position after the last line of a title whose first line is the one before `at`."""
    for last in range(at, min(at + _TITLE_LINES, len(lines))):
        above, below = lines[last - 1], lines[last]
        first, second = above[0].strip(_DECORATION), below[0].strip(_DECORATION)
        is_full = len(first) >= _FULL_LINE // (1 + first.isupper()) or second[:1].islower()
        alike = first.isupper() == second.isupper() or second.lower() == second.upper()
        joins = _RUNS_ON.search(first) or (is_full and _is_adjacent(above, below))
        is_sentence = first.endswith(".") or second.endswith((".", ":"))
        if not (joins and alike) or is_sentence or below.end() - start > MAX_TITLE:
            break
        must_go_on = second.islower() or _RUNS_ON.search(first) or len(first) >= _FULL_LINE + 10
        if _LEGEND.fullmatch(second) and not must_go_on:
            break
        # Lines of lower case are one title only if the paragraph ends with them.
        if second.isupper() or not (lines[last + 1 :] and _is_adjacent(below, lines[last + 1])):
            at = last + 1
    return at


def _is_adjacent(above: re.Match[str], below: re.Match[str]) -> bool:
    return below.string.count("\n", above.end(), below.start()) == 1


def _continues(line: str, below: str) -> bool:
    """Whether the two are lines of one hard-wrapped sentence."""
    is_wrapped = _FULL_LINE + 10 <= len(line) <= 130 and len(below) <= len(line) + 20
    opens_anew = line.isupper() or (_OPENS.match(below) and not line.endswith("."))
    return below[:1].islower() or (is_wrapped and not opens_anew)
