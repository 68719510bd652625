"""The classes of an own scheme. Decisions name them by id, so a symbol can change or be reused."""

import uuid
from collections.abc import Mapping

from sqlite_utils import Database

from examiner_app.domain.scheme import squeezed


def new_id() -> str:
    return f"class-{uuid.uuid4().hex[:12]}"


def symbols_by_id(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT id, symbol FROM classes").fetchall())


def id_of(db: Database, symbol: str) -> str:
    """A symbol that no class has yet gets a class."""
    if found := db.execute("SELECT id FROM classes WHERE symbol = ?", [symbol]).fetchone():
        return str(found[0])
    class_id = new_id() if symbol in symbols_by_id(db) else symbol
    db.execute("INSERT INTO classes VALUES (?, ?)", [class_id, symbol])
    return class_id


def rename(db: Database, symbols: Mapping[str, str]) -> None:
    """Set the symbols of the scheme's classes, by id. A removed class gives way to them."""
    before, after = symbols_by_id(db), dict(symbols)
    for class_id, symbol in before.items():
        while class_id not in symbols and squeezed(symbol) in map(squeezed, after.values()):
            symbol += " (removed)"
        after.setdefault(class_id, symbol)
    if after != before:
        db.execute("DELETE FROM classes")
        db.conn.executemany("INSERT INTO classes VALUES (?, ?)", after.items())
        db.execute("UPDATE patents SET suggested = NULL, confidence = NULL, ranked_by = NULL")
