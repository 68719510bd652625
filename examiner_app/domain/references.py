"""Read the rules that the scheme states in its references and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from examiner_app.domain.guidance import LINE_BREAK
from examiner_app.domain.scheme import CLASS, MAIN_GROUP, SUBCLASS, Scheme

CITED = re.compile(r"\b[A-HY]\d\d(?:[A-Z](?:\d{1,4}/\d{2,6})?)?\b")
_DASH = r"\s*(?:[-–—]|to\b|through\b)\s*"
_RANGE = re.compile(rf"({CITED.pattern})(?:{_DASH}({CITED.pattern}))?")
_FILLER = r"(?:[\s,\u2060\-–—]|(?:and|or|to|its|their|the|main|(?:sub-?)?groups?)\b)"
_LIST = rf"{CITED.pattern}(?:{_FILLER}{{1,12}}{CITED.pattern})*+"
_PRECEDENCE = re.compile(
    rf"(?P<winners>{_LIST}|this (?:main )?group|^){_FILLER}{{0,12}}(?:which |always |also )?"
    r"(?:takes?|taking|ha(?:s|ve))\s+preced\w+(?:\s+(?:over|on)\s+(?P<over>[^;]{0,400}))?",
    re.IGNORECASE,
)
_OVER = re.compile(rf"(?:{_FILLER}|(?:all|other|of|(?:sub)?class(?:es)?)\b)*({_LIST})")
_OVER_AGAIN = re.compile(r"\bover\b")
_INFORMATIVE = re.compile(r"in general|per se|as such|\bsee\b|\bcf\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}\.)\s*(?=[A-Z][a-z])")
_PRIORITY = re.compile(
    r"\b(first|last)[ -](?:appropriate |applicable )?(?:place|one of|(?:sub)?group\b)"
    r"|groups with a (lower|higher) number take precedence",
    re.IGNORECASE,
)
_NOT_APPLIED = re.compile(r"\bnot (?:made in|applied|apply|used|applicable)|no longer")
_NO_RULE = re.compile(r"not taken into account|not according to|Attention is drawn")
_SCOPE = re.compile(
    r"\b(?:in|within|among|for)\s+(?:(?:each|one|of|the|main|this|(?:sub-?)?groups?"
    rf"|subclass(?:es)?|range)\s+){{0,6}}(?P<list>{_LIST})"
    r"|\b(?:in|within|of)\s+this\s+(?P<own>class|subclass|main group|(?:sub)?group)",
    re.IGNORECASE,
)
_EXCEPT = re.compile(rf"(?:exception of|except)[a-z ]{{0,30}}({_LIST})")
_EACH_MAIN_GROUP = re.compile(r"\bin each (?:one )?(?:of (?:the )?)?main group", re.IGNORECASE)
_INDEXING = re.compile(
    r"(?:add|use|using|usage of|apply|allocate) (?:the |an? |appropriate )*indexing codes?"
    r"|indexing codes? [^.]{0,120}?(?:are|is|(?:are to|should|must|may) be) (?:used|added)",
    re.IGNORECASE,
)
_REQUIRED = re.compile(r"mandatory|obligatory|\bmust\b|required", re.IGNORECASE)
_C_SETS = re.compile(r"C-Sets?|combination[ -]sets?", re.IGNORECASE)
_OWN_DEPTHS = {"class": CLASS, "subclass": SUBCLASS, "main group": MAIN_GROUP}

type Spans = tuple[range, ...]


class Kind(Enum):
    PRECEDENCE = "precedence"
    LIMIT = "limiting reference"
    FIRST_PLACE = "first place rule"
    LAST_PLACE = "last place rule"
    COMMON = "common rule"
    """A note that lifts a priority rule."""
    INDEXING = "indexing codes"
    REQUIRED_INDEXING = "required indexing codes"
    C_SETS = "C-Sets"


@dataclass(frozen=True)
class Rule:
    kind: Kind
    place: int
    """Where it is written."""
    quote: str
    scope: Spans
    """The nodes that it binds."""
    targets: Spans = ()
    """The places that prevail; the codes to add; or those that a priority rule leaves out."""
    by_main_group: bool = False
    """A priority rule that does not compare main groups."""


def holds(spans: Sequence[range], node: int) -> bool:
    return any(node in span for span in spans)


def places_in(scheme: Scheme, text: str) -> Spans:
    """The cited places with all beneath them. One that the release lacks is left out."""
    found = ([scheme.nodes[s] for s in pair if s in scheme.nodes] for pair in _RANGE.findall(text))
    return tuple(range(min(ends), int(scheme.ends[ends].max())) for ends in found if ends)


def rules_in_references(scheme: Scheme, place: int, references: str) -> Iterator[Rule]:
    """From the brackets of a title, or one line of a definition's limiting references."""
    own = _subtree(scheme, place)
    for clause in map(str.strip, references.split(";")):
        yield from _precedences(scheme, place, clause, own)
        rest = _PRECEDENCE.sub("", clause) if "preced" in clause else clause
        if not _INFORMATIVE.search(rest) and (targets := places_in(scheme, rest)):
            yield Rule(Kind.LIMIT, place, clause, own, targets)


def rules_in_note(scheme: Scheme, place: int, note: str) -> Iterator[Rule]:
    for sentence in _SENTENCE_END.split(note.replace(LINE_BREAK, " ")):
        scope = scope_of(scheme, place, sentence) or scope_of(scheme, place, note[:80])
        scope = scope or _subtree(scheme, place)
        if (priority := _PRIORITY.search(sentence)) and not _NO_RULE.search(sentence):
            first = (priority[1] or priority[2]).lower() in ("first", "lower")
            kind = Kind.FIRST_PLACE if first else Kind.LAST_PLACE
            kind = Kind.COMMON if _NOT_APPLIED.search(sentence) else kind
            left_out = places_in(scheme, " ".join(_EXCEPT.findall(sentence)))
            each = bool(_EACH_MAIN_GROUP.search(sentence.replace("ithin", " in")))
            yield Rule(kind, place, sentence, scope, left_out, each)
        yield from _precedences(scheme, place, sentence, scope)
        if indexing := _INDEXING.search(sentence):
            kind = Kind.REQUIRED_INDEXING if _REQUIRED.search(sentence) else Kind.INDEXING
            if codes := places_in(scheme, sentence[indexing.start() :]):
                yield Rule(kind, place, sentence, scope, codes)
        if _C_SETS.search(sentence):
            yield Rule(Kind.C_SETS, place, sentence, scope)


def scope_of(scheme: Scheme, place: int, sentence: str) -> Spans:
    """What a sentence says that it is about, as in "In groups A01N27/00 - A01N65/00, ..."."""
    subject = re.split(r"appropriate place|preced|indexing", sentence, maxsplit=1)[0]
    found = list(_SCOPE.finditer(subject))
    if not found or (found[0]["list"] and found[0].start() > 90):  # it only cites a place
        return ()
    if own := found[0]["own"]:
        path = [*scheme.ancestors(place), place]
        return _subtree(scheme, path[min(_OWN_DEPTHS.get(own.lower(), len(path)), len(path) - 1)])
    return places_in(scheme, found[0]["list"])


def _precedences(scheme: Scheme, place: int, text: str, scope: Spans) -> Iterator[Rule]:
    for found in _PRECEDENCE.finditer(text) if "preced" in text else ():
        over, own = found["over"] or "", not CITED.match(found["winners"])
        winners = _subtree(scheme, place) if own else places_in(scheme, found["winners"])
        if listed := _OVER.match(_OVER_AGAIN.sub("", over)):
            losers = places_in(scheme, listed[1])
        elif "preceding" in over and winners:
            losers = (range(scope[0].start, winners[0].start),)
        else:
            losers = scope_of(scheme, place, over.replace("this", "of this", 1)[:60]) or scope
            if losers == winners and over:  # "over the other subgroups"
                losers = _subtree(scheme, max(int(scheme.parents[place]), 0))
        if winners and losers:
            yield Rule(Kind.PRECEDENCE, place, text, losers, winners)


def _subtree(scheme: Scheme, node: int) -> Spans:
    return (range(node, int(scheme.ends[node])),)
