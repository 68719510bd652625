"""The docket's rows: each patent's identity, text and standing."""

import json
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from sqlite_utils import Database

from examiner_app.domain.docket import Document, Entry, Status
from examiner_app.domain.errors import PatentDeleted
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import Patent
from examiner_app.workspace import texts


def _latest(column: str, symbol: str) -> str:
    return f"""(SELECT {column} FROM decisions WHERE patent = key AND stands
        AND decisions.symbol = {symbol} ORDER BY decisions.number DESC LIMIT 1)"""


_TITLE = texts.content_of("title")
_SUGGESTED_ID = "coalesce((SELECT id FROM classes WHERE symbol = suggested), suggested)"
_STILL_SUGGESTED = f"(status = 'new' OR {_latest('verdict', _SUGGESTED_ID)} IS NOT 'rejected')"
_SYMBOL = f"""CASE
    WHEN first NOT NULL THEN coalesce((SELECT symbol FROM classes WHERE id = first), first)
    WHEN {_STILL_SUGGESTED} THEN suggested END"""
_CONFIDENCE = f"""CASE
    WHEN first NOT NULL THEN {_latest("decisions.confidence", "first")}
    WHEN {_STILL_SUGGESTED} THEN confidence END"""
ORDERS = {
    "key": "key",
    "id": "id COLLATE NOCASE",
    "title": f"{_TITLE} COLLATE NOCASE",
    "status": "CASE status WHEN 'new' THEN 0 WHEN 'started' THEN 1 ELSE 2 END",
    "symbol": _SYMBOL,
    # A patent for which nothing could be proposed is the least sure of all.
    "confidence": f"coalesce({_CONFIDENCE}, CASE WHEN ranked_by NOT NULL THEN 0 END)",
    "doubted": "doubted",
}
FILTERS = {
    "all": "1",
    # Finishing a file's patent or an edited copy of it settles both.
    "unfinished": """coalesce(edited_from, key) NOT IN
        (SELECT coalesce(edited_from, key) FROM patents WHERE status = 'finished')""",
    "finished": "status = 'finished'",
    "doubted": "doubted > 0",
}
HAS_TEXT = "EXISTS (SELECT 1 FROM versions WHERE patent = key)"


def find_key(db: Database, document: Document, by_text_alone: bool = False) -> int | None:
    """The row with this number and text. `by_text_alone` also takes the only row with the text,
    if one of the two has no number."""
    select = "SELECT number, key FROM patents WHERE fingerprint = ?"
    if found := db.execute(
        f"{select} AND number = ?", [document.fingerprint, document.number]
    ).fetchone():
        return int(found[1])
    rows = db.execute(f"{select} LIMIT 20", [document.fingerprint]).fetchall()
    for number, key in rows:  # a stored number may be in another of its spellings
        if number and parse_id(number) == (document.number or None):
            return int(key)
    if by_text_alone and len(rows) == 1 and not (rows[0][0] and document.number):
        return int(rows[0][1])
    return None


def find_patent(db: Database, patent: Patent) -> int | None:
    """Many patents share a title, so that alone identifies none."""
    document = Document.of(patent)
    has_body = bool(patent.abstract or patent.claims or patent.description)
    return find_key(db, document, has_body and not document.number)


def insert(db: Database, document: Document, edited_from: int | None = None) -> int:
    cursor = db.execute(
        """INSERT INTO patents (id, fingerprint, source_file, position, number, edited_from)
        VALUES (?, ?, ?, ?, ?, ?)""",
        [*vars(document).values(), document.number, edited_from],
    )
    return int(cursor.lastrowid or 0)


def put_text(db: Database, key: int, patent: Patent) -> None:
    """The earlier versions stay."""
    record = json.dumps({field.name: getattr(patent, field.name) for field in fields(Patent)})
    title = " ".join((patent.title or patent.lead)[:300].split())
    db.execute("INSERT INTO versions VALUES (NULL, ?, ?)", [key, texts.put(db, key, record)])
    db.execute(
        "UPDATE patents SET title = ?, fingerprint = ?, ranked_by = NULL WHERE key = ?",
        [texts.put(db, key, title), patent.fingerprint, key],
    )


def note_pdf(db: Database, key: int, patent: Patent) -> None:
    """Opening a docketed patent's PDF again tells where that file is now."""
    for stored in read_versions(db, key, 1) if patent.pdf else ():
        if stored.pdf != patent.pdf and stored.text == patent.text:
            put_text(db, key, replace(stored, pdf=patent.pdf, pages=patent.pages))


def has_text(db: Database, key: int) -> bool:
    """False where decisions were imported for a text that this workspace has not seen."""
    return bool(db.execute("SELECT 1 FROM versions WHERE patent = ?", [key]).fetchone())


def read_versions(db: Database, key: int, most: int = -1) -> list[Patent]:
    """The newest first."""
    records = db.execute(
        f"""SELECT {texts.content_of("record")} FROM versions WHERE patent = ?
        ORDER BY versions.number DESC LIMIT ?""",
        [key, most],
    )
    return [
        Patent(**{name: _frozen(value) for name, value in json.loads(record).items()})
        for (record,) in records
    ]


def read_document(db: Database, key: int) -> Document:
    select = "SELECT id, fingerprint, source_file, position FROM patents WHERE key = ?"
    if not (found := db.execute(select, [key]).fetchone()):
        raise PatentDeleted
    return Document(*found)


def read_entry(db: Database, key: int) -> Entry | None:
    columns = f"id, {_TITLE}, status, {_SYMBOL}, {_CONFIDENCE}, doubted, edited_from"
    found = db.execute(f"SELECT {columns} FROM patents WHERE key = ?", [key]).fetchone()
    return Entry(key, found[0], found[1], Status(found[2]), *found[3:]) if found else None


def find_keys(db: Database, words: str, show: str, order: str, descending: bool) -> list[int]:
    """Every word must occur in the id, the title or the symbol."""
    terms = words.casefold().split()[:20]
    holds = f" AND instr(casefold(id || ' ' || {_TITLE} || ' ' || coalesce({_SYMBOL}, '')), ?)"
    sort = f"{ORDERS[order]} {'DESC' if descending else 'ASC'} NULLS LAST, key"
    select = f"SELECT key FROM patents WHERE {FILTERS[show]}{holds * len(terms)} ORDER BY {sort}"
    return column(db.execute(select, terms))


def column(rows: Iterable[tuple[int]]) -> list[int]:
    return [value for (value,) in rows]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
