"""The list of patents that an examiner works through."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from examiner_app.domain.ranking import Ranking
from examiner_app.domain.scheme import Scheme

DOUBTFUL = 0.02
"""A printed symbol is doubted where even its subclass is less likely than this."""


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


@dataclass(frozen=True)
class Entry:
    key: int
    id: str
    title: str
    status: Status
    symbol: str | None
    """The examiner's first symbol, else the proposed one."""
    confidence: float | None
    doubted: int


def doubts(printed: Iterable[str], ranking: Ranking, scheme: Scheme) -> dict[str, str]:
    """The printed symbols that deserve a second look, and why."""
    reasons = {}
    for symbol in () if scheme.own else printed:
        if scheme.official and symbol not in scheme.nodes:
            reasons[symbol] = f"not in release {scheme.release}"
        elif ranking.places and ranking.places.get(symbol[:4], 0) < DOUBTFUL:
            reasons[symbol] = f"the text gives little support to {symbol[:4]}"
    return reasons
