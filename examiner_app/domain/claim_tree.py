"""How a patent's claims depend on each other, and the parts of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from examiner_app.domain.claims import body_of, claim_numbers, is_cancelled, is_independent

_CLAIM = r"(?:claims?|(?:patent)?anspr[uü]e?ch(?:en?|s)?|revendications?)"
_THROUGH = r"[-–—~]|to\b|through\b|bis\b|[àa]\b"
_NUMBERS = re.compile(rf"(\d{{1,4}})(?:\s*(?:{_THROUGH})\s*(?:{_CLAIM}\s*)?(\d{{1,4}}))?", re.I)
_JOINT = rf"(?:[\s,/]|{_THROUGH}|(?:and|or|und|oder|et|ou|la|{_CLAIM})\b){{1,12}}"
_EARLIER = r"preceding|previous|foregoing|above|vor(?:her|an|aus|stehend|ig|genannt)\w*|obig\w+"
_REFERENCE = re.compile(
    rf"\b{_CLAIM}\s*(?:pr[ée]c[ée]dentes\s*)?(?P<numbers>\d{{1,4}}(?:{_JOINT}\d{{1,4}}\b){{0,60}})"
    rf"|\b(?P<earlier>(?:(?:the|dem)\s+)?(?:{_EARLIER})\s+{_CLAIM}\b(?!\s*\d)"
    rf"|{_CLAIM}\s+(?:pr[ée]c[ée]dentes?|qui pr[ée]c[èe]dent|above))",
    re.IGNORECASE,
)
_THE_LAST_ONE = re.compile(r"(?:the|dem)\s.*(?:claim|spruch)|revendication\s.*", re.I | re.S)
_CHARACTERISED = re.compile(
    r"\bcharacteri[sz]ed,?\s+(?:in\s+that|by|in)\b|\bthe\s+improvement(?:\s+\w+ing|\s+wherein)?"
    r"|\bdadurch\s+gekennzeichnet,?(?:\s+da(?:ss|ß))?|\bgekennzeichnet\s+durch"
    r"|\bcaract[ée]ris[ée]e?s?\s+(?:en\s+ce\s+qu[e'’]?|par\b)",
    re.IGNORECASE,
)
_TRANSITION = re.compile(
    r"\b(?:compris(?:ing|es)|consisting(?:\s+essentially)?\s+of|including|wherein|umfassend"
    r"|aufweisend|wobei|comprenant|comportant|dans\s+(?:lequel|laquelle))\b|:",
    re.IGNORECASE,
)
_LINKING = re.compile(
    r"[\s,;:]*(?:(?:wherein|in which|further (?:comprising|including)|wobei|bei de[mr]"
    r"|dans (?:lequel|laquelle))\b)?[\s,:]*",
    re.IGNORECASE,
)
_SUBJECT_END = re.compile(
    r"[,:;]\s|\s(?:for|of|to|with|which|that|having|according|as|compris\w+|includ\w+|wherein"
    r"|zu[mr]?|mit|nach|gem[äa]ß|für|pour|de|selon|comp[ro]\w+nt)\b|\sd['’]",
    re.IGNORECASE,
)
_USE = re.compile(r"(?:(?:the|an?|die|l['’])\s*)?(?:use|verwendung|utilisation)$", re.IGNORECASE)
_PROCESS = re.compile(
    r"\bmethod|\bprocess(?:es)?(?:$|\s+(?:by|in|\w+ed)\b)|verfahren\b|\bproc[ée]d[ée]s?\b"
    r"|\bm[ée]thode\b",
    re.IGNORECASE,
)
_OPENING = 300


class Category(Enum):
    PRODUCT = "product"
    PROCESS = "process"
    USE = "use"


@dataclass(frozen=True)
class Claim:
    numbers: range
    """Several only where one line cancels several."""
    text: str
    cancelled: bool = False
    independent: bool = False
    depends_on: tuple[range, ...] = ()
    parent: int | None = None
    """Of the claims that it depends on, the one in whose context it is read."""
    category: Category | None = None
    preamble: str = ""
    characterising_part: str = ""
    """All after the preamble. Of a dependent claim, what it adds."""

    @property
    def number(self) -> int:
        return self.numbers.start

    @property
    def parents(self) -> list[int]:
        """Every number in `depends_on`."""
        return [number for span in self.depends_on for number in span]

    @property
    def kind(self) -> str:
        return "cancelled" if self.cancelled else "independent" if self.independent else "dependent"


def claim_tree(claims: Sequence[str]) -> tuple[Claim, ...]:
    """In the document's order. A claim whose parents are all missing is read in the context of the
    independent claim before it."""
    tree, live, last_independent = list[Claim](), dict[int, None](), None
    for position, text in enumerate(claims, 1):
        numbers = claim_numbers(text, position)
        if is_cancelled(text):
            tree.append(Claim(numbers, text, cancelled=True))
            continue
        body, independent = body_of(text), is_independent(text)
        reference = None if independent else _REFERENCE.search(body)
        depends_on, parent = _dependencies(reference, numbers.start), None
        if reference and reference["earlier"] and sum(map(len, depends_on)) > 1:
            parent = last_independent
        parent = parent or next((n for span in depends_on for n in span if n in live), None)
        parent = parent or (None if independent else last_independent)
        parts = _category(body), *_parts(body, reference)
        tree.append(Claim(numbers, text, False, independent, depends_on, parent, *parts))
        live[numbers.start] = None
        last_independent = numbers.start if independent else last_independent
    return tuple(tree)


def listed(numbers: Iterable[int], noun: str = "claim") -> str:
    """As `claims 1-3, 7`. The word keeps a spreadsheet from taking `1-3` for a date."""
    ascending = sorted(set(numbers))
    runs = groupby(enumerate(ascending), lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    text = ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
    return f"{noun}{'s' * (len(ascending) > 1)} {text}" if text else f"no {noun}"


def numbers_in(text: str) -> frozenset[int]:
    """From `listed`, or as someone typed them. A paragraph's number is no claim's."""
    if not re.match(r"\s*(?:claims?\s*)?\d", text, re.IGNORECASE):
        return frozenset()
    return frozenset(number for span in _spans(text[:2000]) for number in span)


def _spans(text: str) -> list[range]:
    return [range(int(first), int(last or first) + 1) for first, last in _NUMBERS.findall(text)]


def _dependencies(reference: re.Match[str] | None, number: int) -> tuple[range, ...]:
    if not reference:
        return ()
    if earlier := reference["earlier"]:
        return (range(number - 1 if _THE_LAST_ONE.fullmatch(earlier) else 1, number),)
    spans = (range(span.start, min(span.stop, number)) for span in _spans(reference["numbers"]))
    return tuple(filter(None, spans))


def _category(body: str) -> Category:
    subject = _SUBJECT_END.split(body[:_OPENING], 1)[0].strip()
    if _USE.fullmatch(subject):
        return Category.USE
    return Category.PROCESS if _PROCESS.search(subject) else Category.PRODUCT


def _parts(body: str, reference: re.Match[str] | None) -> tuple[str, str]:
    if cut := _CHARACTERISED.search(body):
        start, end = cut.span()
    elif reference:
        start = end = reference.end()
    elif cut := _TRANSITION.search(body):
        start, end = cut.span()
    else:
        return body, ""
    linking = _LINKING.match(body, end)
    return body[:start].rstrip(" ,;\r\n"), body[linking.end() if linking else end :]
