"""Write decisions as CSV: one row for each document and symbol."""

import csv
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TextIO

from examiner_app.domain.decision import Decision, Review, Verdict
from examiner_app.domain.docket import Document
from examiner_app.domain.ranking import OWN_VIEWS, Role
from examiner_app.domain.spreadsheet import as_cell
from examiner_app.storage.atomic import replacing
from examiner_app.views.registry import view_names

HASH_PREFIX = "sha256:"
"""Without it a spreadsheet would take some hashes for numbers."""
RELEASE_PREFIX = "CPC "
_RELEASE = re.compile(r"\A(?=\d{4}\.\d\d\Z)")

Row = dict[str, object]


@dataclass(frozen=True)
class Selection:
    """Which rows to write. By default, all of every patent that has been worked on."""

    finished_only: bool = False
    verdicts: Collection[Verdict] = tuple(Verdict)
    since: date | None = None
    until: date | None = None
    reviewer: str = ""
    keys: Collection[int] | None = None

    def admits(self, decision: Decision) -> bool:
        return (
            decision.verdict in self.verdicts
            and str(self.since or date.min) <= decision.time[:10] <= str(self.until or date.max)
            and self.reviewer.casefold() in ("", decision.reviewer.casefold())
        )


def score_columns() -> dict[str, str]:
    return {view: f"score_{view.replace('-', '_')}" for view in (*view_names(), *OWN_VIEWS)}


def _columns() -> list[str]:
    return [
        *(
            "document_id",
            "source_file",
            "position",
            "text_hash",
            "symbol",
            "title",
            "scheme_version",
        ),
        *("decision", "first_or_later", "inventive_or_additional", "c_set", "c_set_rank"),
        *("supporting_claims", "replaced_symbol", "origin", "rank", "score"),
        *score_columns().values(),
        *("model_version", "reviewer", "time_utc", "reason", "class_id"),
        *("document_status", "document_note", "ipc"),
    ]


def write_decisions(
    path: str | Path, reviews: Iterable[tuple[Document, Review]], selection: Selection
) -> int:
    rows = (row for document, review in reviews for row in _rows(document, review, selection))
    if path == "-":
        return _write(sys.stdout, rows)
    # The byte order mark is how Excel knows that a file is UTF-8.
    with replacing(Path(path), "utf-8-sig") as file:
        return _write(file, rows)


def _write(file: TextIO, rows: Iterable[Row]) -> int:
    writer, count = csv.DictWriter(file, _columns(), quoting=csv.QUOTE_ALL), 0
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {
                name: as_cell(value) if isinstance(value, str) else value
                for name, value in row.items()
            }
        )
        count += 1
    return count


def _rows(document: Document, review: Review, selection: Selection) -> Iterator[Row]:
    about: Row = {
        "document_id": document.id,
        "source_file": document.source_file,
        "position": document.position,
        "text_hash": HASH_PREFIX + document.fingerprint,
        "document_status": "finished" if review.finished else "started",
        "document_note": review.note,
    }
    for symbol in dict.fromkeys([*review.allocation, *review.decisions]):
        if selection.admits(review.decisions[symbol]):
            yield about | _row(review.decisions[symbol])
    if not review.decisions and selection == Selection(keys=selection.keys):
        yield about
    for number, members in enumerate(review.combinations, 1):
        if selection.admits(base := review.decisions[members[0]]):
            inherited = (
                "scheme_version",
                "decision",
                "inventive_or_additional",
                "reviewer",
                "time_utc",
            )
            shared = about | {name: _row(base)[name] for name in inherited} | {"c_set": number}
            yield from (
                shared | {"symbol": symbol, "c_set_rank": rank}
                for rank, symbol in enumerate(members, 1)
            )


def _row(decision: Decision) -> Row:
    role = decision.role
    return {
        "symbol": decision.symbol,
        "title": decision.title,
        "scheme_version": _RELEASE.sub(RELEASE_PREFIX, decision.release),
        "decision": decision.verdict.value,
        "first_or_later": role and ("first" if role is Role.FIRST else "later"),
        "inventive_or_additional": role
        and ("additional" if role is Role.ADDITIONAL else "inventive"),
        "supporting_claims": decision.support,
        "replaced_symbol": decision.replaced,
        "origin": decision.origin.value,
        "rank": decision.rank,
        "score": decision.confidence,
        **{column: decision.views.get(view) for view, column in score_columns().items()},
        "model_version": decision.model,
        "reviewer": decision.reviewer,
        "time_utc": decision.time,
        "reason": decision.reason,
        "class_id": decision.class_id,
        "ipc": decision.ipc,
    }
