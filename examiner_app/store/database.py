"""The workspace's SQLite file: private, durable, and versioned."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database, Migrations

from examiner_app.domain.errors import StoreError

APPLICATION_ID = 0x4558414D  # "EXAM"
FORMAT = 1
_PATIENCE_SECONDS = 20

migrations = Migrations("examiner")


@migrations()
def version_1(db: Database) -> None:
    # AUTOINCREMENT: a deleted patent's key, which another window may hold, is never reused.
    db.execute(
        """CREATE TABLE patents (
            key INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT NOT NULL UNIQUE,
            id TEXT NOT NULL, source_file TEXT NOT NULL, position INTEGER, title TEXT NOT NULL,
            status TEXT NOT NULL DEFAULT 'new', first TEXT,
            suggested TEXT, confidence REAL, doubted INTEGER NOT NULL DEFAULT 0, ranked_by TEXT)"""
    )
    owner = "patent INTEGER NOT NULL REFERENCES patents ON DELETE CASCADE"
    stamp = "reviewer TEXT NOT NULL, time TEXT NOT NULL"
    db.execute(f"CREATE TABLE texts ({owner} PRIMARY KEY, record TEXT NOT NULL)")
    db.execute(
        f"""CREATE TABLE decisions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, {owner}, symbol TEXT NOT NULL,
            verdict TEXT NOT NULL, role TEXT, origin TEXT NOT NULL, title TEXT NOT NULL,
            release TEXT NOT NULL, model TEXT NOT NULL, rank INTEGER, confidence REAL,
            views TEXT NOT NULL, passage TEXT NOT NULL, replaced TEXT NOT NULL,
            reason TEXT NOT NULL, {stamp})"""
    )
    db.execute(
        f"""CREATE TABLE reviews (
            number INTEGER PRIMARY KEY AUTOINCREMENT, {owner}, combinations TEXT NOT NULL,
            note TEXT NOT NULL, finished INTEGER NOT NULL, {stamp})"""
    )
    db.execute("CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
    db.table("patents").create_index(["status"])
    for table in ("decisions", "reviews"):
        db.table(table).create_index(["patent"])
        refuse = f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
        db.execute(f"CREATE TRIGGER {table}_stand BEFORE UPDATE ON {table} {refuse}")
        db.execute(
            f"""CREATE TRIGGER {table}_stay BEFORE DELETE ON {table}
            WHEN EXISTS (SELECT 1 FROM patents WHERE key = OLD.patent) {refuse}"""
        )
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


class Store:
    """Each thread has its own connection, so a long read never holds up a decision."""

    def __init__(self, path: Path) -> None:
        self.path, self._local = path, threading.local()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its side files the permissions of the main one.
        if not path.exists():
            path.touch(mode=0o600)
        with self.reading() as db:
            outdated = self._format(db) < FORMAT
        if outdated:
            with self.writing() as db:
                migrations.apply(db)
        with self._connection() as db:
            # Changing the journal does not wait for other windows; the next to open it will.
            if db.journal_mode != "wal":
                with suppress(sqlite3.OperationalError):
                    db.enable_wal()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view."""
        with self._connection() as db, db.atomic():
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing, and on disk when the block ends. Other writers wait."""
        with self._connection() as db:
            if db.conn.in_transaction:
                yield db
                return
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.commit()
            finally:
                db.rollback()

    def scrub(self) -> None:
        """Leave no trace of deleted rows in free pages or in the log."""
        with self._connection() as db:
            db.vacuum()
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(
                    "Another window is reading the workspace. The text goes when that one closes."
                )

    def close(self) -> None:
        if db := vars(self._local).pop("db", None):
            db.close()

    @contextmanager
    def _connection(self) -> Iterator[Database]:
        try:
            if not hasattr(self._local, "db"):
                connection = sqlite3.connect(
                    self.path, timeout=_PATIENCE_SECONDS, isolation_level=None
                )
                connection.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
                )
                # SQLite's own LIKE and NOCASE know only ASCII letters.
                connection.create_function("casefold", 1, str.casefold, deterministic=True)
                self._local.db = Database(connection, execute_plugins=False)
            yield self._local.db
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"Cannot use the workspace {self.path}: {error}. Nothing was changed."
            ) from error

    def _format(self, db: Database) -> int:
        if db.table_names() and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise StoreError(f"{self.path} is not an Examiner workspace.")
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreError(
                f"{self.path} was written by a newer Examiner. Upgrade Examiner to open it."
            )
        return version
