"""What the scheme says beside its titles: notes, warnings, definitions' rules, and marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, IntFlag, auto

from examiner_app.domain.arrays import Ints

LINE_BREAK = "\u2028"
"""Within one note. A newline parts it from the next."""
NO_IPC = "CPCONLY"


class Status(IntFlag):
    IN_XML = auto()
    FROZEN = auto()
    NOT_ALLOCATABLE = auto()
    ADDITIONAL_ONLY = auto()
    C_SET_BASE = auto()
    C_SET_MEMBER = auto()
    HAS_NOTES = auto()


class Topic(Enum):
    WARNINGS = "warnings"
    NOTES = "notes"
    LIMITS = "limits"
    SPECIAL_RULES = "special_rules"
    GLOSSARY = "glossary"


@dataclass(frozen=True, slots=True)
class Annotation:
    """One place in the scheme XML."""

    title: str
    status: int
    ipc: str = ""
    notes: str = ""
    warnings: str = ""


@dataclass(frozen=True, eq=False)
class SchemeXml:
    release: str
    places: Mapping[str, Annotation]


@dataclass(frozen=True, eq=False)
class Guidance:
    """A column for each kind of fact, with a row for each node."""

    release: str
    """Of the scheme XML. Empty where there are only definitions."""
    statuses: Ints
    ipc: Sequence[str]
    """Empty where the XML does not say."""
    texts: Mapping[Topic, Sequence[str]]

    def paragraphs(self, topic: Topic, node: int) -> list[str]:
        return [line for line in self.texts[topic][node].split("\n") if line]
