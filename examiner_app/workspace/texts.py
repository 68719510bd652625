"""The one table that holds users' free text: patents, titles, notes and reasons.

SQLite moves rows between pages when others grow or go, and even `secure_delete` leaves the old
copies behind. So rows here are only appended, and are erased by overwriting them at the same
length, which SQLite does in place.
"""

from collections.abc import Sequence

from sqlite_utils import Database

_ERASED = "FROM texts WHERE patent NOT IN (SELECT key FROM patents)"
_WORTH_COMPACTING_BYTES = 16 << 20


def put(db: Database, key: int, text: str) -> int | None:
    """The text's number, or None for no text. A patent stores each of its texts once."""
    if not text:
        return None
    values = [key, text.encode(errors="replace").decode()]
    found = db.execute("SELECT number FROM texts WHERE patent = ? AND content = ?", values)
    if known := found.fetchone():
        return int(known[0])
    return db.execute("INSERT INTO texts VALUES (NULL, ?, ?)", values).lastrowid


def content_of(column: str) -> str:
    """SQL for the text whose number is in a column."""
    return f"coalesce((SELECT content FROM texts WHERE texts.number = {column}), '')"


def all_of(db: Database, key: int) -> list[str]:
    return [text for (text,) in db.execute("SELECT content FROM texts WHERE patent = ?", [key])]


def erase_patents(db: Database, keys: Sequence[int]) -> None:
    """With their decisions."""
    rows = [(key,) for key in keys]
    db.conn.executemany(
        "UPDATE texts SET content = zeroblob(length(CAST(content AS BLOB))) WHERE patent = ?", rows
    )
    db.conn.executemany("DELETE FROM patents WHERE key = ?", rows)


def compact(db: Database) -> None:
    """Give back the room of erased texts, once they fill over half of the file."""
    (erased,) = db.execute(f"SELECT total(length(content)) {_ERASED}").fetchone()
    (size,) = db.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()
    if erased > max(size / 2, _WORTH_COMPACTING_BYTES):
        db.execute(f"DELETE {_ERASED}")
        db.vacuum()  # in memory, by `temp_store`
