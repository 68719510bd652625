"""A patent's text, and the symbols that an office gave it."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from examiner_app.domain.errors import InputError
from examiner_app.domain.spreadsheet import Cell

MAX_CHARACTERS = 5_000_000
EXCERPT_CHARACTERS = 4000
PARTS = ("title", "abstract", "claims", "description")
_PUBLICATION = re.compile(r"([A-Z]{2,4}\d{5,})(?:[A-Z]\d?)?")


@dataclass(frozen=True)
class Patent:
    id: str = ""
    title: str = ""
    abstract: str = ""
    claims: tuple[str, ...] = ()
    description: str = ""
    cpc: tuple[str, ...] = ()
    """The office's symbols: truth for training, never part of the model's input."""
    first: str | None = None
    inventive: tuple[str, ...] | None = None
    year: int | None = None
    combinations: tuple[tuple[str, ...], ...] = ()
    language: str = ""
    """As the document declares it."""
    original: tuple[str, str, tuple[str, ...], str] | None = field(default=None, repr=False)
    """The `PARTS` in the document's own language, where those above are in another."""
    notes: tuple[str, ...] = ()
    """What the reader has to say about the text."""
    source: str = field(default="", repr=False)
    """The text as typed or pasted, where the parts above were cut from one."""
    source_file: str = field(default="", compare=False)
    position: int | None = field(default=None, compare=False)
    """In its file, from 1."""
    ipc: tuple[str, ...] = ()
    """Training reads these where there are no CPC symbols."""
    ipc_first: str | None = None
    pdf: tuple[str, int] | None = field(default=None, compare=False)
    """The path and size of the PDF that it was read from."""
    pages: tuple[tuple[int, int], ...] = field(default=(), compare=False, repr=False)
    """Offsets in `text`, ascending, each with the page that it is on from there, from 0."""
    part_of: Patent | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in ("claims", "cpc", "inventive", "ipc"):
            if isinstance(value := getattr(self, name), list):
                object.__setattr__(self, name, tuple(value))
        check_length(sum(map(len, (self.title, self.abstract, self.description, *self.claims))))

    def with_parts_of(self, edited: Patent) -> Patent:
        """This document with another text."""
        names = [*PARTS, "source", "notes"]
        # Symbols that were read from the old text go with it.
        if edited.cpc or self.source:
            names += ["cpc", "first", "inventive", "combinations"]
        if edited.ipc or self.source:
            names += ["ipc", "ipc_first"]
        return replace(self, **{name: getattr(edited, name) for name in names})

    @property
    def has_text(self) -> bool:
        return bool(self.title or self.abstract or self.claims or self.description)

    @property
    def symbols(self) -> tuple[str, ...]:
        return self.cpc or self.ipc

    @property
    def summary(self) -> str:
        return f"{self.title}\n{self.abstract}".strip()

    @property
    def lead(self) -> str:
        """The best short account of the invention that there is."""
        return (
            f"{self.title}\n{self.abstract or ' '.join(self.claims[:1]) or self.description[:2000]}"
        )

    def page_at(self, offset: int) -> int:
        return next((page for start, page in reversed(self.pages) if start <= offset), 0)

    def part(self, text: str) -> Patent:
        """Some of its text, to be ranked alone. The whole must not vote on it."""
        return Patent(abstract=text, part_of=self)

    def shortened(self) -> Patent:
        """Only its lead, which is all that the indexes read."""
        if not (self.claims or self.description or self.source):
            return self
        lead = self.lead[len(self.title) + 1 :]
        return replace(self, abstract=lead, claims=(), description="", source="", original=None)

    def excerpt(self) -> Patent:
        """What training reads: the lead, and how the claims and the description begin."""
        if not (self.claims or self.description or self.source):
            return self
        starts = accumulate(map(len, self.claims), initial=0)
        claims = [
            c for c, start in zip(self.claims, starts, strict=False) if start < EXCERPT_CHARACTERS
        ]
        description = self.description[:EXCERPT_CHARACTERS]
        return replace(
            self, claims=tuple(claims), description=description, source="", original=None
        )

    @cached_property
    def text(self) -> str:
        """The whole document. Passages and explanations give offsets into this."""
        parts = {
            "Abstract": self.abstract,
            "Claims": "\n".join(self.claims),
            "Description": self.description,
        }
        headed = [f"{heading}\n{body}" for heading, body in parts.items() if body]
        return self.source or "\n\n".join(filter(None, [self.title, *headed]))

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same text, whatever its spacing or letter case."""
        return hashlib.sha256("".join(self.squeezed).encode("utf-8", "replace")).hexdigest()[:32]

    @property
    def squeezed(self) -> tuple[str, ...]:
        """Title, abstract, each claim and description, without spacing or letter case."""
        parts = (self.title, self.abstract, *self.claims, self.description)
        return tuple("".join(part.lower().split()) for part in parts)

    @cached_property
    def keys(self) -> tuple[int, int]:
        """Two patents are one if either number agrees: that of the id, or that of the lead."""
        number = _PUBLICATION.fullmatch("".join(filter(str.isalnum, self.id.upper())))
        by_text = self.shortened().fingerprint
        # File names and the like say nothing of identity.
        by_id = hashlib.sha256(number[1].encode()).hexdigest() if number else by_text
        return int(by_id[:15], 16), int(by_text[:15], 16)


@dataclass(frozen=True)
class ListedPatent(Patent):
    """With its row in the user's table, so that the table can be written back."""

    headings: tuple[str, ...] = field(default=(), repr=False)
    cells: tuple[Cell, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class PageImage:
    """One page of a patent's PDF."""

    pages: int
    width: int
    height: int
    rgb: bytes = field(repr=False)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
