"""Carry over from a damaged workspace the work that its backup lacks, as far as it can be read."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlite_utils import Database

from examiner_app.domain.errors import InputError
from examiner_app.workspace import classes, docket, reviews
from examiner_app.workspace.database import connect

_UNREADABLE = sqlite3.DatabaseError, ValueError, TypeError, InputError


def salvage(file: Path, db: Database) -> int:
    """Return how many patents gained a text or decisions."""
    saved = 0
    with suppress(*_UNREADABLE), closing(connect(file)) as damaged:
        (last,) = damaged.execute("SELECT max(key) FROM patents").fetchone()
        with suppress(*_UNREADABLE):
            classes.rename(db, classes.symbols_by_id(damaged))
        for key in range(1, (last or 0) + 1):
            with suppress(*_UNREADABLE):
                saved += _carry_over(damaged, key, db)
    return saved


def _carry_over(damaged: Database, old_key: int, db: Database) -> bool:
    document, after = docket.read_document(damaged, old_key), reviews.read_review(damaged, old_key)
    key, patents = docket.find_key(db, document), []
    if not (key and docket.has_text(db, key)):
        with suppress(*_UNREADABLE):
            patents = docket.read_versions(damaged, old_key, 1)
    key = key or docket.insert(db, document)
    for patent in patents:
        docket.put_text(db, key, patent)
    before = reviews.read_review(db, key)
    # A damaged index can hide rows without an error.
    is_later = len(reviews.read_states(damaged, old_key)) > len(reviews.read_states(db, key))
    if is_later:
        reviews.append_changes(db, key, before, after, None)
    return bool(patents) or is_later
