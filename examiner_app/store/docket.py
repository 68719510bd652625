"""The docket's rows: each patent's identity, text and standing."""

import json
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlite_utils import Database

from examiner_app.domain.docket import Document, Entry, Status
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent

ORDERS = {
    "key": "key",
    "id": "id COLLATE NOCASE",
    "title": "title COLLATE NOCASE",
    "status": "CASE status WHEN 'new' THEN 0 WHEN 'started' THEN 1 ELSE 2 END",
    "symbol": "coalesce(first, suggested)",
    "confidence": "confidence",
    "doubted": "doubted",
}
FILTERS = {
    "all": "1",
    "unfinished": "status != 'finished'",
    "finished": "status = 'finished'",
    "doubted": "doubted > 0",
}
GONE = "This patent has been deleted from the docket."


def document_of(patent: Patent) -> Document:
    """A draft's name gives away nothing of its text."""
    name = patent.id or f"draft-{patent.fingerprint[:8]}"
    return Document(name, patent.fingerprint, patent.source_file, patent.position)


def key_of(db: Database, document: Document) -> int:
    """The same text is the same row, which is made if it is new."""
    if found := db.execute(
        "SELECT key FROM patents WHERE fingerprint = ?", [document.fingerprint]
    ).fetchone():
        return int(found[0])
    insert = (
        "INSERT INTO patents (id, fingerprint, source_file, position, title) VALUES (?, ?, ?, ?, "
        "'')"
    )
    return int(db.execute(insert, list(vars(document).values())).lastrowid or 0)


def put_text(db: Database, key: int, patent: Patent) -> None:
    record = json.dumps({field.name: getattr(patent, field.name) for field in fields(Patent)})
    db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", [key, record])
    heading = " ".join(
        (patent.title or patent.lead)[:300].encode(errors="replace").decode().split()
    )
    db.execute(
        "UPDATE patents SET title = ?, fingerprint = ?, ranked_by = NULL WHERE key = ?",
        [heading, patent.fingerprint, key],
    )


def read_text(db: Database, key: int) -> Patent | None:
    """None where decisions were imported for a text that this workspace has not seen."""
    if not (found := db.execute("SELECT record FROM texts WHERE patent = ?", [key]).fetchone()):
        return None
    return Patent(**{name: _frozen(value) for name, value in json.loads(found[0]).items()})


def read_document(db: Database, key: int) -> Document:
    if not (
        found := db.execute(
            "SELECT id, fingerprint, source_file, position FROM patents WHERE key = ?", [key]
        ).fetchone()
    ):
        raise InputError(GONE)
    return Document(*found)


def read_entry(db: Database, key: int) -> Entry | None:
    select = (
        f"SELECT id, title, status, {ORDERS['symbol']}, confidence, "
        "doubted FROM patents WHERE key = ?"
    )
    found = db.execute(select, [key]).fetchone()
    return Entry(key, found[0], found[1], Status(found[2]), *found[3:]) if found else None


def find_keys(db: Database, words: str, show: str, order: str, descending: bool) -> list[int]:
    """Every word must occur in the id, the title or the symbol."""
    terms = words.casefold().split()[:20]
    holds = (
        f" AND instr(casefold(id || ' ' || title || ' ' || coalesce({ORDERS['symbol']}, '')), ?)"
    )
    sort = f"{ORDERS[order]} {'DESC' if descending else 'ASC'} NULLS LAST, key"
    return column(
        db.execute(
            f"SELECT key FROM patents WHERE {FILTERS[show]}{holds * len(terms)} ORDER BY {sort}",
            terms,
        )
    )


def column(rows: Iterable[tuple[int]]) -> list[int]:
    return [value for (value,) in rows]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
