"""Backups of a workspace, and damaged files that were set aside. All lie beside it."""

import glob
import mmap
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from examiner_app.domain.docket import Document
from examiner_app.domain.progress import chunks
from examiner_app.workspace import docket, texts
from examiner_app.workspace.database import Store, connect, damage_marker, is_damage, is_sound

KEPT = 3
"""One for each day of work, holding that day's last state."""
_SIDE_FILES = ("", "-wal", "-shm", "-journal")
_WORD_BYTES, _MATCHED_WORDS = 8, 3


class Backups:
    def __init__(self, workspace: Path) -> None:
        self._path = workspace

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Otherwise a backup that began before a deletion could bring the text back."""
        from filelock import FileLock

        with FileLock(self._beside("lock"), mode=0o600):
            self._beside("pending").unlink(missing_ok=True)  # of a run that was killed
            yield

    def files(self) -> list[Path]:
        """The newest first."""
        return self._named("*.backup")

    def newest_sound(self) -> Path | None:
        for file in self.files():
            with suppress(sqlite3.DatabaseError), closing(connect(file)) as db:
                if db.table_names() and is_sound(db):
                    return file
        return None

    def take(self, store: Store) -> None:
        """Unless nothing was added or decided since the last. A damaged file displaces none."""
        with self.locked(), store.connection() as db:
            for newest in self.files()[:1]:
                with suppress(sqlite3.DatabaseError), closing(connect(newest)) as last:
                    if _state_of(last) == _state_of(db):
                        return
            if not is_sound(db):
                raise store.damaged()
            texts.compact(db)
            (pending := self._beside("pending")).touch(mode=0o600)
            with closing(connect(pending)) as copy:
                db.conn.backup(copy.conn)
                copy.execute("PRAGMA journal_mode = delete")
            pending.replace(self._beside(f"{date.today()}.backup"))
            for old in self.files()[KEPT:]:
                old.unlink()

    def erase(self, db: Database, documents: dict[int, Document]) -> None:
        """From every copy, the patents that are about to go from the workspace itself."""
        for file in self.files():
            try:
                with closing(connect(file)) as copy, copy.atomic():
                    # A patent that left the docket and came back had another key then.
                    earlier = (docket.find_key(copy, document) for document in documents.values())
                    texts.erase_patents(copy, [*documents, *filter(None, earlier)])
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                file.unlink()
        if damaged := self._named("*.damaged*"):
            passages = [text.encode() for key in documents for text in texts.all_of(db, key)]
            for file in damaged:
                _blank(file, passages)

    def restore(self) -> Path:
        """Set the workspace aside, put the newest sound backup in its place, and say where."""
        with self.locked():
            backup = self.newest_sound()
            aside = self._set_aside(self._path)
            if backup:
                shutil.copy(backup, pending := self._beside("pending"))
                pending.replace(self._path)
            damage_marker(self._path).unlink(missing_ok=True)
        return aside

    def disown(self) -> None:
        """A new workspace reuses keys, so what is left of an earlier one is no backup of it."""
        damage_marker(self._path).unlink(missing_ok=True)
        for file in self.files():
            self._set_aside(file)

    def _set_aside(self, file: Path) -> Path:
        aside = self._beside(f"{datetime.now():%Y-%m-%d-%H%M%S-%f}.damaged")
        for suffix in _SIDE_FILES:
            with suppress(FileNotFoundError):
                Path(f"{file}{suffix}").rename(f"{aside}{suffix}")
        return aside

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(f"{self._path.name}.{suffix}")

    def _named(self, pattern: str) -> list[Path]:
        found = self._path.parent.glob(f"{glob.escape(self._path.name)}.{pattern}")
        return sorted(found, reverse=True)


def _state_of(db: Database) -> list[object]:
    """Differs after anything was added or decided."""
    return [
        db.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall()
        for table in ("sqlite_sequence", "classes")
    ]


def _blank(file: Path, passages: Sequence[bytes]) -> None:
    """Overwrite what a file has of these texts. SQL cannot reach into a damaged database, and
    pages cut a text anywhere, so this looks for runs of 24 bytes that the texts also have."""
    if file.stat().st_size < _WORD_BYTES * _MATCHED_WORDS:
        return
    joined = b"\0".join(passages).ljust(_WORD_BYTES)
    windows = np.ndarray(len(joined) - _WORD_BYTES + 1, np.uint64, joined, strides=1)
    wanted, span = np.unique(windows), np.ones(_MATCHED_WORDS, np.uint8)
    with file.open("r+b") as handle, mmap.mmap(handle.fileno(), 0) as content:
        for short in (text for text in passages if 3 < len(text) < 4 * _WORD_BYTES):
            while (at := content.find(short)) >= 0 and short.strip():
                content[at : at + len(short)] = b" " * len(short)
        words = np.frombuffer(content, np.uint64, len(content) // _WORD_BYTES)
        found = np.zeros(len(words), np.uint8)
        for part in chunks(len(words), 1 << 20):
            slots = np.searchsorted(wanted, words[part]).clip(max=len(wanted) - 1)
            found[part] = wanted[slots] == words[part]
        middles = np.convolve(found, span, "same") == _MATCHED_WORDS
        # One word more on each side takes the ends that lie across a word's border.
        words[np.convolve(middles, np.ones(_MATCHED_WORDS + 2, bool), "same")] = int.from_bytes(
            b" " * _WORD_BYTES
        )
        del words  # a map cannot close while an array looks at it
