"""The list of patents that an examiner works through."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Self

from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking
from examiner_app.domain.scheme import Scheme

DOUBTFUL = 0.02
"""A printed symbol is doubted where even its subclass is less likely than this."""


_DRAFT_NAME = re.compile("draft-[0-9a-f]{8}")


class Status(Enum):
    NEW = "new"
    STARTED = "started"
    FINISHED = "finished"


@dataclass(frozen=True)
class Document:
    """What identifies a patent, without any of its text."""

    id: str
    fingerprint: str
    source_file: str = ""
    position: int | None = None
    """In a file of many patents, from 1."""

    @classmethod
    def of(cls, patent: Patent) -> Self:
        """A draft's name gives away nothing of its text."""
        name = patent.id or f"draft-{patent.fingerprint[:8]}"
        return cls(name, patent.fingerprint, patent.source_file, patent.position)

    @property
    def number(self) -> str:
        """The id in one spelling. Empty if we made it up, from the file's name or for a draft."""
        if _DRAFT_NAME.fullmatch(self.id) or (
            self.source_file
            and f"{self.id}:".startswith((f"{self.source_file}:", f"{self.source_file}/"))
        ):
            return ""
        return parse_id(self.id) or "".join(self.id.casefold().split())


@dataclass(frozen=True)
class Entry:
    key: int
    id: str
    title: str
    status: Status
    symbol: str | None
    """The examiner's first symbol, else the proposed one."""
    confidence: float | None
    """Of that symbol."""
    doubted: int
    edited_from: int | None = None
    """The key of the file's patent, of which this is an edited copy."""

    @property
    def name(self) -> str:
        return f"✎ {self.id}" if self.edited_from else self.id


def doubts(printed: Iterable[str], ranking: Ranking, scheme: Scheme) -> dict[str, str]:
    """The printed symbols that deserve a second look, and why."""
    reasons = {}
    for symbol in () if scheme.own else printed:
        if scheme.official and symbol not in scheme.nodes:
            reasons[symbol] = f"not in release {scheme.release}"
        elif ranking.places and ranking.places.get(symbol[:4], 0) < DOUBTFUL:
            reasons[symbol] = f"the text gives little support to {symbol[:4]}"
    return reasons
