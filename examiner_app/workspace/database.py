"""The workspace's SQLite file: private, durable, and versioned."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from sqlite_utils import Database

from examiner_app.domain.errors import DamagedWorkspace, StoreError
from examiner_app.workspace.migrations import APPLICATION_ID, FORMAT, migrations

_BUSY_SECONDS = 20
_LOCAL_FILE_SYSTEMS = frozenset(
    "apfs btrfs ext2 ext3 ext4 f2fs hfs ntfs overlay refs tmpfs xfs zfs".split()  # noqa: SIM905
)


def connect(path: Path) -> Database:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        # Without temp_store, a large sort would put titles in the system's temporary folder.
        connection.executescript(
            """PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
            PRAGMA temp_store = MEMORY"""
        )
        # SQLite's own LIKE and NOCASE know only ASCII letters.
        connection.create_function("casefold", 1, str.casefold, deterministic=True)
        return Database(connection, execute_plugins=False)
    except sqlite3.Error:
        connection.close()  # Windows cannot move a damaged file that is still open
        raise


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_sound(db: Database) -> bool:
    return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def is_on_local_disk(path: Path) -> bool:
    """False also where that is unknown."""
    path = path.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    mount = max(reversed(mounts), key=lambda m: len(m.mountpoint), default=None)
    return bool(
        mount
        and mount.fstype.lower() in _LOCAL_FILE_SYSTEMS
        and "remote" not in mount.opts.split(",")
    )


def damage_marker(path: Path) -> Path:
    """A file that says that damage was met, since opening reads too little to meet it again."""
    return path.with_name(f"{path.name}.is-damaged")


class Store:
    """Each thread has its own connection, so a long read never holds up a decision."""

    def __init__(self, path: Path) -> None:
        self.path, self._local = path, threading.local()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its side files the permissions of the main one.
        if not path.exists():
            path.touch(mode=0o600)
        self._inode = path.stat().st_ino
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view."""
        with self.connection() as db, db.atomic():
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing, and on disk when the block ends. Other writers wait."""
        with self.connection() as db:
            if db.conn.in_transaction:
                yield db
                return
            if not (self.path.exists() and self.path.stat().st_ino == self._inode):
                raise StoreError(f"{self.path} was replaced. Start Examiner again to use it.")
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.commit()
            finally:
                db.rollback()

    @contextmanager
    def connection(self) -> Iterator[Database]:
        """Outside any transaction."""
        try:
            if not hasattr(self._local, "db"):
                self._local.db = connect(self.path)
            yield self._local.db
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise self.damaged() from error
            raise StoreError(
                f"Cannot use the workspace {self.path}: {error}. Nothing was changed."
            ) from error

    def damaged(self) -> DamagedWorkspace:
        with suppress(OSError):
            damage_marker(self.path).touch(mode=0o600)
        return DamagedWorkspace(self.path)

    def empty_log(self) -> None:
        """The write-ahead log still holds the pages as they were before an erasure."""
        with self.connection() as db:
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(
                    "Another window is reading the workspace. The text goes when that one closes."
                )

    def close(self) -> None:
        if db := vars(self._local).pop("db", None):
            db.close()

    def _prepare(self) -> None:
        if damage_marker(self.path).exists():
            raise DamagedWorkspace(self.path)
        with self.reading() as db:
            outdated = self._format(db) < FORMAT
        if outdated:
            with self.writing() as db:
                migrations.apply(db)
        # WAL needs shared memory, which a network drive lacks.
        journal = "wal" if is_on_local_disk(self.path) else "delete"
        # Changing the journal does not wait for other windows; the next to open it will.
        with self.connection() as db, suppress(sqlite3.OperationalError):
            if db.journal_mode != journal:
                db.execute(f"PRAGMA journal_mode = {journal}")

    def _format(self, db: Database) -> int:
        if db.table_names() and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise StoreError(f"{self.path} is not an Examiner workspace.")
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreError(
                f"{self.path} was written by a newer Examiner. Upgrade Examiner to open it."
            )
        return version
