"""The Python API for an examiner's docket and decisions."""

import getpass
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from sqlite_utils import Database

from examiner_app.domain.decision import Decision, Review, ReviewState
from examiner_app.domain.docket import Document, Entry, Status, doubts
from examiner_app.domain.errors import DamagedWorkspace, InputError, StoreError
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.domain.ranking import Ranking
from examiner_app.domain.revisions import History
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import parse_symbol
from examiner_app.storage.locations import REVIEWS, default_workspace
from examiner_app.workspace import classes, docket, reviews, texts
from examiner_app.workspace.backups import Backups
from examiner_app.workspace.csv_export import Selection, write_decisions
from examiner_app.workspace.csv_import import read_decisions
from examiner_app.workspace.database import Store, is_sound
from examiner_app.workspace.importing import import_reviews
from examiner_app.workspace.salvage import salvage

_ADDED_AT_ONCE = 200
"""Few enough that a decision in the window never waits long for the write lock."""


class Workspace:
    """A patent is known by its key. Whatever a method has changed is on disk when it returns."""

    def __init__(self, path: str | Path | None = None, own_scheme: bool = False) -> None:
        """One made for a scheme of your own stays so, and holds no decisions on the CPC."""
        path = Path(path or default_workspace())
        self._backups, self._changed = Backups(path), False
        self.on_delete: Callable[[], object] = lambda: None
        if not path.exists():
            self._backups.disown()
        elif not path.stat().st_size and self._backups.files():
            raise DamagedWorkspace(path)
        self._store = Store(path)
        with self._store.reading() as db:
            self.own_scheme = reviews.is_for_own_scheme(db)
        if own_scheme and not self.own_scheme:
            self.prefer(**{"own scheme": "yes"})
            self.own_scheme = True

    @classmethod
    def restore(cls, path: str | Path | None = None) -> str:
        """Set a damaged workspace aside, and go on from its newest backup. What can still be read
        of the later work is carried over. Return a sentence on what was done."""
        path = Path(path or default_workspace())
        with suppress(DamagedWorkspace), cls(path) as sound, sound._store.reading() as db:
            if is_sound(db):
                raise InputError(f"{path} is not damaged, and was left as it is.")
        taken = cls.newest_backup(path)
        try:
            aside = Backups(path).restore()
        except PermissionError as error:
            raise StoreError(f"Cannot move {path}. Close Examiner's other windows.") from error
        with cls(path, own_scheme=path.name == REVIEWS) as workspace, workspace._writing() as db:
            saved = salvage(aside, db)
        start = f"Restored the backup of {taken:%Y-%m-%d %H:%M}" if taken else "There was no backup"
        carried = f"carried over {counted(saved, 'patent')} from the damaged file"
        return f"{start}; {carried}, which is now {aside}."

    @staticmethod
    def newest_backup(path: str | Path | None = None) -> datetime | None:
        backup = Backups(Path(path or default_workspace())).newest_sound()
        return datetime.fromtimestamp(backup.stat().st_mtime) if backup else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._changed:
            with suppress(StoreError, OSError):  # the work itself is on disk already
                self.back_up()
        self._store.close()

    def back_up(self) -> None:
        self._backups.take(self._store)
        self._changed = False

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

    def add(
        self, patents: Iterable[Patent], on_duplicate: Callable[[Patent], object] | None = None
    ) -> list[int]:
        """A key for each. One with the number and text of a docketed patent gets that one's key.

        If the stream fails or is stopped, all that it gave until then is on the docket.
        """
        keys, batch = list[int](), list[Patent]()

        def store() -> None:
            pending, batch[:] = batch.copy(), ()
            with self._writing() as db:
                for patent in pending:
                    key = docket.find_patent(db, patent) or docket.insert(db, Document.of(patent))
                    if not docket.has_text(db, key):
                        docket.put_text(db, key, patent)
                    else:
                        docket.note_pdf(db, key, patent)
                        if on_duplicate:
                            on_duplicate(patent)
                    keys.append(key)

        try:
            for patent in patents:
                batch.append(patent)
                if len(batch) == _ADDED_AT_ONCE:
                    store()
        finally:
            if batch:
                store()
        return keys

    def key_of(self, patent: Patent) -> int | None:
        with self._store.reading() as db:
            return docket.find_patent(db, patent)

    def revise(self, key: int, patent: Patent) -> int:
        """Store an edited text, and return its key. A draft changes in place, and keeps its
        earlier versions. A file's text, or one that has decisions, stays: the edit is a copy."""
        with self._writing() as db:
            document, entry = docket.read_document(db, key), docket.read_entry(db, key)
            assert entry
            patent = replace(patent, id=patent.id or document.id * bool(document.number))
            edited = replace(document, fingerprint=patent.fingerprint)
            from_file = bool(document.source_file or document.number) and not entry.edited_from
            stays = from_file or entry.status is not Status.NEW
            if (known := docket.find_key(db, edited)) is None and stays:
                key = docket.insert(db, edited, key if from_file else entry.edited_from)
            elif known not in (None, key):
                return known
            # With the same words and number there can be no copy, only a further version.
            elif stays and (stored := self.patent(key)) and stored.squeezed == patent.squeezed:
                return key
            docket.put_text(db, key, patent)
            return key

    def attach_text(self, key: int, patent: Patent) -> None:
        """Give imported decisions the text that they were made on."""
        with self._writing() as db:
            if patent.fingerprint != docket.read_document(db, key).fingerprint:
                raise InputError("The decisions were made on another text.")
            docket.put_text(db, key, patent)

    def delete(self, keys: Iterable[int]) -> None:
        """Erase the text, and the decisions with it, here and in the backups."""
        with self._backups.locked(), self._store.writing() as db:
            documents = {key: self.document(key) for key in keys if self.entry(key)}
            self._backups.erase(db, documents)
            texts.erase_patents(db, list(documents))
            if self.own_scheme:
                rows = [(d.fingerprint, d.number) for d in documents.values()]
                db.conn.executemany("INSERT INTO deletions VALUES (?, ?)", rows)
        self.on_delete()
        self._store.empty_log()

    @contextmanager
    def pending_deletions(self) -> Iterator[list[tuple[str, str]]]:
        """The fingerprints and numbers that an own scheme's pools have yet to lose.
        They count as done when the block ends."""
        with self._store.reading() as db:
            rows = db.execute("SELECT rowid, fingerprint, number FROM deletions").fetchall()
        yield [row[1:] for row in rows]
        if rows:
            with self._store.writing() as db:
                db.conn.executemany("DELETE FROM deletions WHERE rowid = ?", [r[:1] for r in rows])

    def drop_untouched(self, keys: Iterable[int]) -> None:
        """Take off the docket those that never had a decision."""
        with self._store.writing() as db:
            texts.erase_patents(db, [key for key in keys if not reviews.read_states(db, key)])

    def class_symbols(self) -> dict[str, str]:
        """Of an own scheme's classes, present and removed, by id."""
        with self._store.reading() as db:
            return classes.symbols_by_id(db)

    def name_classes(self, symbols: Mapping[str, str]) -> None:
        with self._store.writing() as db:
            classes.rename(db, symbols)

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
            return next(iter(docket.read_versions(db, key, 1)), None)

    def versions(self, key: int) -> list[Patent]:
        """Every stored text of the patent, the newest first."""
        with self._store.reading() as db:
            return docket.read_versions(db, key)

    def review(self, key: int) -> Review:
        with self._store.reading() as db:
            return reviews.read_review(db, key)

    def history(self, key: int) -> list[Decision]:
        """Every decision on the patent in the order of arrival, overruled imports too."""
        with self._store.reading() as db:
            return reviews.read_history(db, key)

    def states(self, key: int) -> list[ReviewState]:
        """The same for its note, combination sets and status."""
        with self._store.reading() as db:
            return reviews.read_states(db, key)

    def decide(self, key: int, change: Callable[[Review], Review]) -> tuple[Review, Review]:
        """Apply a change to the review as it now stands. Return it before and after."""
        with self._writing() as db:
            docket.read_document(db, key)
            before = reviews.read_review(db, key)
            reviews.append_changes(db, key, before, change(before), self.reviewer)
            return before, reviews.read_review(db, key)

    def decide_many(self, changes: Iterable[tuple[int, Callable[[Review], Review]]]) -> None:
        """All of them or none."""
        with self._writing():
            for key, change in changes:
                self.decide(key, change)

    def unranked(self, bundle: str) -> list[int]:
        """The patents that this bundle has not ranked."""
        return self._keys(f"ranked_by IS NOT ? AND {docket.HAS_TEXT}", bundle)

    def without_text(self) -> list[int]:
        """The patents of which only decisions were imported."""
        return self._keys(f"NOT {docket.HAS_TEXT}")

    def note_rankings(
        self, ranked: Sequence[tuple[Patent, Ranking]], scheme: Scheme, bundle: str
    ) -> None:
        """Keep what the docket shows of each ranking."""
        update = "UPDATE patents SET (suggested, confidence, doubted, ranked_by) = (?, ?, ?, ?)"
        with self._store.writing() as db:
            for patent, ranking in ranked:
                symbol = ranking.headline(scheme)
                doubted = len(doubts(patent.cpc, ranking, scheme))
                values = [symbol, ranking.groups.get(symbol or ""), doubted, bundle]
                db.execute(f"{update} WHERE key = ?", [*values, docket.find_patent(db, patent)])

    def outdated(self, history: History) -> list[int]:
        """The reclassification queue: patents with a symbol since removed or subdivided."""
        with self._store.reading() as db:
            return sorted(
                {key for key, *given in reviews.allocated(db) if history.outdates(*given)}
            )

    def finished_versions(self) -> dict[int, int]:
        """The finished patents with a text, each with a number that changes with its review."""
        select = f"""SELECT key, (SELECT max(number) FROM reviews WHERE patent = key) FROM patents
            WHERE status = 'finished' AND {docket.HAS_TEXT}"""
        with self._store.reading() as db:
            return dict(db.execute(select).fetchall())

    def finished_reviews(self) -> list[tuple[Patent, Review]]:
        with self._store.reading():
            found = [(self.patent(key), self.review(key)) for key in self.finished_versions()]
        return [(patent, review) for patent, review in found if patent]

    def decided_patents(self, keys: Iterable[int] | None = None) -> Iterator[Patent]:
        """Finished patents, with the examiner's symbols in place of the printed ones."""
        for key in self.finished_versions() if keys is None else keys:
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
        """All of the file or none of it. Return a sentence, and a line for each conflict."""
        spelling = str.strip if self.own_scheme else parse_symbol
        documents = read_decisions(Path(path), spelling, self.class_symbols())
        with self._writing() as db:
            return import_reviews(db, documents)

    def _writing(self) -> AbstractContextManager[Database]:
        self._changed = True
        return self._store.writing()

    def _keys(self, condition: str, *values: str) -> list[int]:
        with self._store.reading() as db:
            return docket.column(
                db.execute(f"SELECT key FROM patents WHERE {condition} ORDER BY key", values)
            )
