"""The Python API for an examiner's docket and decisions."""

import getpass
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

from examiner_app.domain.decision import Decision, Review
from examiner_app.domain.docket import Document, Entry, doubts
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking
from examiner_app.domain.revisions import History
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import parse_symbol
from examiner_app.domain.wording import counted
from examiner_app.export.decisions import Selection, write_decisions
from examiner_app.export.reimport import merge, read_decisions
from examiner_app.locations import default_workspace
from examiner_app.store import docket, reviews
from examiner_app.store.database import Store

_ADDED_AT_ONCE = 200
"""Few enough that a decision in the window never waits long for the write lock."""


class Workspace:
    """A patent is known by its key. Whatever a method has changed is on disk when it returns."""

    def __init__(self, path: str | Path | None = None, own_scheme: bool = False) -> None:
        """One made for a scheme of your own stays so, and holds no decisions on the CPC."""
        self._store = Store(Path(path or default_workspace()))
        with self._store.reading() as db:
            self.own_scheme = reviews.is_for_own_scheme(db)
        if own_scheme and not self.own_scheme:
            self.prefer(**{"own scheme": "yes"})
            self.own_scheme = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def preference(self, name: str, default: str = "") -> str:
        with self._store.reading() as db:
            found = db.execute("SELECT value FROM preferences WHERE name = ?", [name]).fetchone()
        return str(found[0]) if found else default

    def prefer(self, **values: str) -> None:
        with self._store.writing() as db:
            db.conn.executemany("INSERT OR REPLACE INTO preferences VALUES (?, ?)", values.items())

    @property
    def reviewer(self) -> str:
        return self.preference("reviewer") or getpass.getuser()

    def add(self, patents: Iterable[Patent]) -> list[int]:
        """A text that is on the docket already keeps its key and its decisions."""
        keys, stream = [], iter(patents)
        while batch := [
            (docket.document_of(patent), patent) for patent in islice(stream, _ADDED_AT_ONCE)
        ]:
            with self._store.writing() as db:
                for document, patent in batch:
                    keys.append(docket.key_of(db, document))
                    if docket.read_text(db, keys[-1]) is None:
                        docket.put_text(db, keys[-1], patent)
        return keys

    def key_of(self, patent: Patent) -> int | None:
        return next(iter(self._keys("fingerprint = ?", patent.fingerprint)), None)

    def revise(self, key: int, patent: Patent) -> int:
        """Store an edited text. Decisions stay with their own text, so the key may change."""
        with self._store.writing() as db:
            if (
                self.key_of(patent) not in (None, key)
                or not self.entry(key)
                or self.review(key).started
            ):
                return self.add([patent])[0]
            docket.put_text(db, key, patent)
            return key

    def delete(self, keys: Iterable[int]) -> None:
        """Remove the text, and the decisions with it, beyond recovery."""
        with self._store.writing() as db:
            db.conn.executemany("DELETE FROM patents WHERE key = ?", ((key,) for key in keys))
        self._store.scrub()

    def drop_untouched(self, keys: Iterable[int]) -> None:
        """Take off the docket those that still have no decision."""
        with self._store.writing() as db:
            drop = "DELETE FROM patents WHERE key = ? AND status = 'new'"
            db.conn.executemany(drop, [(key,) for key in keys])

    def find(
        self, words: str = "", show: str = "all", order: str = "key", descending: bool = False
    ) -> list[int]:
        with self._store.reading() as db:
            return docket.find_keys(db, words, show, order, descending)

    def entry(self, key: int) -> Entry | None:
        with self._store.reading() as db:
            return docket.read_entry(db, key)

    def document(self, key: int) -> Document:
        with self._store.reading() as db:
            return docket.read_document(db, key)

    def patent(self, key: int) -> Patent | None:
        with self._store.reading() as db:
            return docket.read_text(db, key)

    def review(self, key: int) -> Review:
        with self._store.reading() as db:
            return reviews.read_review(db, key)

    def history(self, key: int) -> list[Decision]:
        """Every decision that was ever made on the patent, oldest first."""
        with self._store.reading() as db:
            return reviews.read_history(db, key)

    def decide(self, key: int, change: Callable[[Review], Review]) -> tuple[Review, Review]:
        """Apply a change to the review as it now stands. Return it before and after."""
        with self._store.writing() as db:
            docket.read_document(db, key)
            before = reviews.read_review(db, key)
            reviews.append_changes(db, key, before, change(before), self.reviewer)
            return before, reviews.read_review(db, key)

    def unranked(self, bundle: str) -> list[int]:
        """The patents that this bundle has not ranked."""
        return self._keys("ranked_by IS NOT ? AND key IN (SELECT patent FROM texts)", bundle)

    def note_rankings(
        self, ranked: Sequence[tuple[Patent, Ranking]], scheme: Scheme, bundle: str
    ) -> None:
        """Keep what the docket shows of each ranking."""
        update = (
            "UPDATE patents SET suggested = ?, confidence = ?, doubted = ?, "
            "ranked_by = ? WHERE fingerprint = ?"
        )
        with self._store.writing() as db:
            for patent, ranking in ranked:
                symbol = ranking.headline(scheme)
                doubted = len(doubts(patent.cpc, ranking, scheme))
                db.execute(
                    update,
                    [symbol, ranking.groups.get(symbol or ""), doubted, bundle, patent.fingerprint],
                )

    def outdated(self, history: History) -> list[int]:
        """The reclassification queue: patents with a symbol since removed or subdivided."""
        with self._store.reading() as db:
            return sorted(
                {key for key, *given in reviews.allocated(db) if history.outdates(*given)}
            )

    def lessons(self) -> dict[int, int]:
        """The finished patents with a text, each with a number that changes with its review."""
        select = """SELECT key, (SELECT max(number) FROM reviews WHERE patent = key) FROM patents
            WHERE status = 'finished' AND EXISTS (SELECT 1 FROM texts WHERE patent = key)"""
        with self._store.reading() as db:
            return dict(db.execute(select).fetchall())

    def decided_patents(self, keys: Iterable[int] | None = None) -> Iterator[Patent]:
        """Finished patents, with the examiner's symbols in place of the printed ones."""
        for key in self.lessons() if keys is None else keys:
            with self._store.reading():
                if patent := self.patent(key):
                    yield self.review(key).label(patent, self.document(key).id)

    def export_csv(self, path: str | Path, selection: Selection | None = None) -> int:
        """Return the number of rows."""
        selection = selection or Selection()
        if Path(path).exists() and Path(path).samefile(self._store.path):
            raise InputError("That file is the workspace itself. Choose another name.")
        with self._store.reading():
            keys = self._keys(
                "status = 'finished'" if selection.finished_only else "status != 'new'"
            )
            wanted = (key for key in keys if selection.keys is None or key in selection.keys)
            return write_decisions(
                path, ((self.document(key), self.review(key)) for key in wanted), selection
            )

    def import_csv(self, path: str | Path) -> str:
        """All of the file or none of it. Return a sentence on what was done."""
        documents, changed, kept = (
            read_decisions(Path(path), str.strip if self.own_scheme else parse_symbol),
            0,
            0,
        )
        with self._store.writing() as db:
            for imported in documents:
                key = docket.key_of(db, imported.document)
                before = reviews.read_review(db, key)
                after, newer = merge(before, imported)
                reviews.append_changes(db, key, before, after, None)
                changed, kept = changed + (after != before), kept + newer
        report = f"Read the decisions on {counted(len(documents), 'patent')}; {changed:,} changed."
        return f"{report} Kept {counted(kept, 'later decision')} made here." if kept else report

    def _keys(self, condition: str, *values: str) -> list[int]:
        with self._store.reading() as db:
            return docket.column(
                db.execute(f"SELECT key FROM patents WHERE {condition} ORDER BY key", values)
            )
