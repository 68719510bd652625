"""Undo what printing and copying do to a text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from examiner_app.storage.locations import shipped

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})
_UNUSUAL = re.compile("[ﬀ-ﬄ\xad]")
_SPLIT = re.compile(r"f(?:f?[il] |(?<= f)f\b)")
_AROUND_A_LIGATURE = re.compile(
    r"\b(?:([^\W\d]{1,30}) )??([^\W\d]{0,30}?)(ff[il]?|f[il])\b"
    r"(?: (?!f[fil][il]?\b)([a-zäöüé]{1,30}))?"
)
_LONE_LIGATURE = re.compile(r"(?<=\s)f(?:f[il]?|[il])(?=\s)")
_MARGIN_NUMBER = re.compile(r"^[ \t]{0,12}(\d{1,4})(?:[ \t]+|(?=\r?$))", re.MULTILINE)
_STRUCK = re.compile(r" ?\[\[[^\[\]]{0,300}\]\]")
_AMENDED = re.compile(r"\((?:currently )?amended\)", re.IGNORECASE)
_FEWEST = 3


def mend_text(text: str) -> str:
    text = _join_ligatures(text.translate(_LIGATURES) if _UNUSUAL.search(text) else text)
    # An amended US claim may show its deletions in double brackets.
    text = _STRUCK.sub("", text) if "[[" in text and _AMENDED.search(text) else text
    cuts = [(0, 0), *_line_numbers(text), (len(text), len(text))]
    return "".join(text[before[1] : after[0]] for before, after in pairwise(cuts))


@cache
def _ligature_words() -> frozenset[str]:
    return frozenset((shipped("resources") / "ligature-words.txt").read_text("utf-8").split())


def _join_ligatures(text: str) -> str:
    """Text from a PDF may have spaces beside fi, fl and ff: `puri fi es a fl uid`."""
    if not _SPLIT.search(text):
        return text
    known, habitual = _ligature_words(), len(_LONE_LIGATURE.findall(text)) >= _FEWEST

    def join(found: re.Match[str]) -> str:
        left, head, ligature, right = found.groups("")
        core, before, after = head + ligature, f"{left} " * bool(left), f" {right}" * bool(right)
        readings = {core + right: before + core + right} if ligature != "ff" or not head else {}
        if not head:
            whole = left + core + right
            readings = {whole: whole, **readings, left + core: left + core + after}
        guess = left + core + right if ligature.startswith("ff") else core + right
        fallback = readings[guess] if habitual and not head else found[0]
        return next((text for word, text in readings.items() if word.lower() in known), fallback)

    return _AROUND_A_LIGATURE.sub(join, text)


def _line_numbers(text: str) -> Iterator[tuple[int, int]]:
    """Runs of numbers that count every line or every fifth, and rise with the lines."""
    numbers, line, last = list[tuple[int, int, tuple[int, int]]](), 0, 0
    for found in _MARGIN_NUMBER.finditer(text):
        line, last = line + text.count("\n", last, found.start()), found.start()
        numbers.append((int(found[1]), line, found.span()))
    spans = set()
    for step, fewest in ((5, _FEWEST), (1, 4 * _FEWEST)):
        pairs = [
            (above[2], below[2])
            for above, below in pairwise(n for n in numbers if n[0] % step == 0)
            if below[0] - above[0] == step and step - 1 <= below[1] - above[1] <= 2 * step + 1
        ]
        # A table's rows are numbered too, but are a small part of the text.
        if len(pairs) >= max(fewest - 1, text.count("\n") / (6 * step)):
            spans |= {span for pair in pairs for span in pair}
    yield from sorted(spans)
