"""The user's own table beside a pool's patents: each row's cells, and what is counted by."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, NamedTuple

import orjson

from examiner_app.domain.arrays import Flags
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import ListedPatent, Patent
from examiner_app.domain.spreadsheet import Cell
from examiner_app.storage.array_store import ArrayStore

_PLAIN_HEADINGS = ("id", "title", "abstract", "year")
# The best first, in lower case and without spaces or marks.
_HEADINGS = {
    "applicants": (
        r"(?:current|original|patent)?(?:applicant|assignee)s?(?:applicants?)?"
        r"(?:names?|first|standardi[sz]ed|harmoni[sz]ed|dwpi|original)*"
        r"|(?:patent)?anmelder|(?:demandeur|déposant)s?|标?(?:当前|原始)?申请(?:专利权)?人|出願人|출원인|pa",
        r"owners?(?:us)?|(?:patent)?inhaber|titulaires?|company|organi[sz]ation",
    ),
    "family": (
        r"(?:simple|docdb|patent)?family(?:id|number|no)|simplefamilymembers|简单同族(?:id|编号)",
        r"(?:inpadoc|extended|dwpi)family(?:id|number|no)|extendedfamilymembers|family|fan",
    ),
    "country": (r"(?:publication)?country(?:code)?|jurisdiction|국가코드",),
}
_SEPARATOR = re.compile(r"[;|\n]+|['\"], ['\"]")
_NOT_THE_NAME = re.compile(r"\s*\[[A-Z]{2}\]$|^\[['\"]|['\"]\]$|^[\s\[\]-]*$")


class Facts(NamedTuple):
    """Empty where the list does not say."""

    title: str
    year: str
    country: str
    """Of the office that published it."""
    family: str
    applicants: Sequence[str]


@dataclass(eq=False)
class Listing:
    """A patent that came from no table has its number, title, abstract and year as its row."""

    layouts: list[tuple[str, ...]] = field(default_factory=list)
    """The headings of each table."""
    records: Sequence[str] = field(default_factory=list)

    def record_of(self, patent: Patent) -> str:
        headings: tuple[str, ...] = _PLAIN_HEADINGS
        cells: Sequence[Cell] = patent.id, patent.title, patent.abstract, patent.year or ""
        if isinstance(patent, ListedPatent):
            headings, cells = patent.headings, patent.cells
        if headings not in self.layouts:
            self.layouts.append(headings)
        record = self.layouts.index(headings), tuple(_facts(patent, headings, cells)), cells
        return orjson.dumps(record, _as_json, orjson.OPT_PASSTHROUGH_DATETIME).decode()

    @classmethod
    def load(cls, folder: ArrayStore) -> Listing:
        layouts = [tuple(orjson.loads(text)) for text in folder.texts("layouts")]
        return cls(layouts, folder.texts("records"))

    def save(self, folder: ArrayStore) -> None:
        folder.put_texts("layouts", (orjson.dumps(layout).decode() for layout in self.layouts))
        folder.put_texts("records", self.records)

    def only(self, kept: Flags) -> Listing:
        return Listing(self.layouts, list(compress(self.records, kept)))

    @cached_property
    def facts(self) -> list[Facts]:
        return [Facts(*orjson.loads(record)[1]) for record in self.records]

    @property
    def headings(self) -> list[str]:
        """Of all the tables together."""
        return [heading for heading, _ in self._columns]

    def rows(self) -> Iterator[list[Cell]]:
        """Under `headings`."""
        slots = [[self._columns[column] for column in _numbered(layout)] for layout in self.layouts]
        for record in self.records:
            layout, _, cells = orjson.loads(record)
            row: list[Cell] = [""] * len(self._columns)
            for slot, cell in zip(slots[layout], cells, strict=True):
                is_date = isinstance(cell, list)
                row[slot] = datetime.fromisoformat(cell[0]) if is_date else cell
            yield row

    @cached_property
    def _columns(self) -> dict[tuple[str, int], int]:
        distinct = dict.fromkeys(column for layout in self.layouts for column in _numbered(layout))
        return {column: at for at, column in enumerate(distinct)}


def _as_json(moment: Any) -> list[str]:
    return [moment.isoformat()]


def _numbered(headings: Sequence[str]) -> list[tuple[str, int]]:
    """Two columns may have one heading, or none."""
    return [(heading, headings[:at].count(heading)) for at, heading in enumerate(headings)]


@lru_cache(maxsize=64)
def _columns_of(headings: tuple[str, ...]) -> dict[str, list[int]]:
    names = [re.sub(r"[\W_]+", "", heading.casefold()) for heading in headings]
    return {
        fact: [at for best in patterns for at, n in enumerate(names) if re.fullmatch(best, n)]
        for fact, patterns in _HEADINGS.items()
    }


def _facts(patent: Patent, headings: tuple[str, ...], cells: Sequence[Cell]) -> Facts:
    def listed(fact: str) -> list[str]:
        for column in _columns_of(headings)[fact]:
            parts = _SEPARATOR.split(str(cells[column]).removesuffix(".0"))
            if found := [name for part in parts if (name := _NOT_THE_NAME.sub("", part.strip()))]:
                return list(dict.fromkeys(found))
        return []

    country = parse_id(patent.id)[:2] or "".join(listed("country")[:1]).upper()
    # Lens has no number for a family, but gives each member the list of all.
    family = min(listed("family"), default="")
    title = " ".join((patent.title or patent.lead)[:200].split())
    year = str(patent.year or "")
    return Facts(title, year, country, family * (family not in ("0", "-1")), listed("applicants"))
