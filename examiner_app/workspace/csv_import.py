"""Read a decisions CSV back, also after a spreadsheet has saved it again."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path

from dateutil import parser

from examiner_app.domain.claim_tree import listed, numbers_in
from examiner_app.domain.decision import Decision, Origin, Verdict, now
from examiner_app.domain.docket import Document
from examiner_app.domain.errors import InputError
from examiner_app.domain.ranking import Role
from examiner_app.domain.spreadsheet import from_cell
from examiner_app.domain.symbol import is_additional_only, parse_symbol
from examiner_app.readers.tables import read_csv_file
from examiner_app.workspace.csv_export import HASH_PREFIX, RELEASE_PREFIX, score_columns

MAX_BYTES = 1 << 30
_REQUIRED = ("text_hash", "symbol", "decision")
_HASH = re.compile(rf"{HASH_PREFIX}([0-9a-f]{{32}})")
Spelling = Callable[[str], str]


@dataclass
class Imported:
    document: Document
    decisions: dict[str, Decision] = field(default_factory=dict)
    members: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """Of each combination set, by rank."""
    note: str = ""
    finished: bool = False
    stated_times: dict[str, str] = field(default_factory=dict)
    """Of each decision as the file has it. One that is missing or in the future counts as now."""

    @property
    def combinations(self) -> tuple[tuple[str, ...], ...]:
        sets = (ranks for _, ranks in sorted(self.members.items()))
        return tuple(tuple(ranks[rank] for rank in sorted(ranks)) for ranks in sets)

    @property
    def time(self) -> str:
        return max((decision.time for decision in self.decisions.values()), default="")

    @property
    def digest(self) -> str:
        rows = sorted(
            repr((d.class_id or d.symbol, d.verdict, d.role, d.reason, self.stated_times[d.symbol]))
            + listed(numbers_in(d.support))
            for d in self.decisions.values()
        )
        content = repr((rows, self.combinations, self.note, self.finished))
        return hashlib.sha256(content.encode()).hexdigest()[:32]


def read_decisions(path: Path, spell: Spelling, classes: Mapping[str, str]) -> list[Imported]:
    """`classes` has the symbols of an own scheme's classes, by id."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than 1 GiB, the limit.")
    documents: dict[tuple[str, str], Imported] = {}
    for number, cells in read_csv_file(path, _REQUIRED):
        row = defaultdict(str, {name: from_cell(cell) for name, cell in cells.items()})
        row["symbol"] = classes.get(row["class_id"].strip(), row["symbol"])
        try:
            _add_row(documents, row, spell)
        except InputError as error:
            raise InputError(f"{path.name}, row {number}: {error}") from error
    return list(documents.values())


def _add_row(
    documents: dict[tuple[str, str], Imported], row: dict[str, str], spell: Spelling
) -> None:
    if not (found := _HASH.fullmatch(row["text_hash"].strip().lower())):
        raise InputError(
            f"text_hash is {row['text_hash'][:50]!r}, not {HASH_PREFIX} and 32 hex digits."
        )
    document = Document(
        row["document_id"].strip() or f"draft-{found[1][:8]}",
        found[1],
        row["source_file"],
        _whole(row, "position"),
    )
    imported = documents.setdefault((found[1], document.number), Imported(document))
    imported.note = imported.note or row["document_note"].replace("\r\n", "\n")
    imported.finished |= _word(row, "document_status") == "finished"
    if not (row["symbol"].strip() or row["decision"].strip()):
        return
    symbol = spell(row["symbol"])
    if (number := _whole(row, "c_set")) is not None:
        if imported.members[number].setdefault(_whole(row, "c_set_rank") or 0, symbol) != symbol:
            raise InputError(f"set {number} of {document.id} has two symbols at one rank.")
        return
    stated = imported.stated_times[symbol] = _time(row["time_utc"].strip())
    decision = _decision(symbol, row, spell, min(stated or now(), now()))
    if imported.decisions.setdefault(symbol, decision) != decision:
        raise InputError(f"{document.id} has two different rows for {symbol}.")
    if (
        decision.role is Role.FIRST
        and sum(d.role is Role.FIRST for d in imported.decisions.values()) > 1
    ):
        raise InputError(f"{document.id} has two first symbols.")


def _decision(symbol: str, row: dict[str, str], spell: Spelling, time: str) -> Decision:
    verdict = _choice(row, "decision", Verdict.UNREVIEWED)
    scores = {view: _number(row, column) for view, column in score_columns().items()}
    return Decision(
        symbol,
        verdict,
        _role(symbol, row) if verdict in (Verdict.ACCEPTED, Verdict.ADDED) else None,
        _choice(row, "origin", Origin.EXAMINER),
        title=row["title"],
        release=re.sub(f"(?i)^{RELEASE_PREFIX}", "", row["scheme_version"].strip()),
        model=row["model_version"].strip(),
        rank=_whole(row, "rank"),
        confidence=_number(row, "score"),
        views={view: score for view, score in scores.items() if score is not None},
        passage=row["supporting_claims"].strip(),
        replaced=row["replaced_symbol"].strip() and spell(row["replaced_symbol"]),
        reason=row["reason"].replace("\r\n", "\n"),
        reviewer=row["reviewer"],
        time=time,
        class_id=row["class_id"].strip(),
        ipc=row["ipc"].strip() and parse_symbol(row["ipc"]),
        claims=listed(()) if _word(row, "supporting_claims") == listed(()) else "",
    )


def _role(symbol: str, row: dict[str, str]) -> Role:
    place, value = _word(row, "first_or_later"), _word(row, "inventive_or_additional")
    if place not in ("first", "later", "") or value not in ("inventive", "additional", ""):
        raise InputError(
            f"expected first or later, and inventive or additional; found {place!r} and {value!r}."
        )
    if place == "first" and value == "additional":
        raise InputError(f"{symbol} cannot be both first and additional.")
    if place == "first":
        return Role.FIRST
    return (
        Role(value) if value else Role.ADDITIONAL if is_additional_only(symbol) else Role.INVENTIVE
    )


def _word(row: dict[str, str], column: str) -> str:
    return row[column].strip().lower()


def _choice[Choice: Enum](row: dict[str, str], column: str, default: Choice) -> Choice:
    try:
        return type(default)(_word(row, column) or default.value)
    except ValueError:
        allowed = ", ".join(choice.value for choice in type(default))
        raise InputError(f"{column} is {row[column][:40]!r}; expected one of {allowed}.") from None


def _number(row: dict[str, str], column: str) -> float | None:
    """Scores are at most 1, so a comma in one can only be a decimal comma."""
    if not (text := row[column].strip().replace(",", ".")):
        return None
    try:
        if 0 <= (score := float(text[:-1]) / 100 if text.endswith("%") else float(text)) <= 1:
            return round(score, 4)
    except ValueError:
        pass
    raise InputError(f"{column} is {row[column][:40]!r}, not a number from 0 to 1.")


def _whole(row: dict[str, str], column: str) -> int | None:
    if not (text := row[column].strip()):
        return None
    if not (
        found := re.fullmatch(r"(\d{1,3}(?:[,.' \u00a0]\d{3}){1,3}|\d{1,12})(?:[.,]00?)?", text)
    ):
        raise InputError(f"{column} is {text[:40]!r}, not a whole number.")
    return int(re.sub(r"\D", "", found[1]))


def _time(text: str) -> str:
    if not text:
        return ""
    try:
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", text) and not text.upper().endswith(
            ("M", "UTC")
        ):
            readings = {datetime.fromisoformat(text.upper())}
        elif re.match(r"\d{4}\D", text):
            readings = {parser.parse(text)}
        else:
            orders = (True,) if re.match(r"\d\d?\.\d\d?\.", text) else (True, False)
            # Two defaults expose a date that lacks its year, month or day.
            defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
            readings = {
                parser.parse(text, dayfirst=order, default=day)
                for order in orders
                for day in defaults
            }
    except ValueError, OverflowError:
        readings = set()
    if len(readings) != 1:
        raise InputError(
            f"time_utc is {text[:40]!r}, which is ambiguous or no time. "
            "Write it as 2027-01-31T14:05:00Z."
        )
    moment = readings.pop()
    return now(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
