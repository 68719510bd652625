"""The PatentsView tables, which hold one patent between them."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property

from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import publication_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.printed import Mark, find_symbols, printed
from examiner_app.readers.tables import Record

_TEXTS = ("patent_title", "patent_abstract", "patent_date")
_SYMBOLS = ("cpc_sequence", "cpc_group", "cpc_type")


def is_patents_view(names: Sequence[str]) -> bool:
    return "patent_id" in names and any(name in names for name in (*_TEXTS[:2], "cpc_group"))


class PatentsViewJoin:
    """The tables have millions of rows in any order, so they meet in a temporary database."""

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect("")
        db.execute("CREATE TABLE texts (id TEXT PRIMARY KEY, title, abstract, date)")
        db.execute("CREATE TABLE symbols (id TEXT, sequence INTEGER, symbol, type)")
        return db

    def add(self, records: Iterable[Record]) -> None:
        for _, cells in records:
            key = cells.get("patent_id", "").strip().upper()
            if "cpc_group" in cells:
                values = [cells.get(name, "").strip() for name in _SYMBOLS]
                self._db.execute("INSERT INTO symbols VALUES (?, ?, ?, ?)", [key, *values])
            if any(values := [cells.get(name, "").strip() for name in _TEXTS]):
                self._db.execute(
                    """INSERT INTO texts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET
                    title = max(title, ?2), abstract = max(abstract, ?3), date = max(date, ?4)""",
                    [key, *values],
                )

    def patents(self) -> Iterator[Patent]:
        if "_db" not in vars(self):
            return
        with closing(self._db) as db:
            if not db.execute("SELECT 1 FROM texts").fetchone():
                raise InputError(
                    "PatentsView's symbols need g_patent or g_patent_abstract with them."
                )
            db.execute("CREATE INDEX by_patent ON symbols (id, sequence)")
            select = "SELECT sequence, symbol, type FROM symbols WHERE id = ? ORDER BY sequence"
            for key, title, abstract, date in db.execute("SELECT * FROM texts"):
                marks = [
                    Mark(symbol, sequence == 0, kind.lower() == "inventional" if kind else None)
                    for sequence, listed, kind in db.execute(select, [key])
                    for symbol in find_symbols(listed)
                ]
                yield Patent(
                    publication_id("US", key),
                    title,
                    "" if abstract == "NULL" else abstract,
                    year=int(date[:4]) if date[:4].isdecimal() else None,
                    source_file="PatentsView",
                    **printed(marks),
                )
