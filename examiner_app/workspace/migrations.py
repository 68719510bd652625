"""The workspace's tables, format by format."""

from sqlite_utils import Database, Migrations

from examiner_app.domain.docket import Document
from examiner_app.workspace import texts

APPLICATION_ID = 0x4558414D  # "EXAM"
FORMAT = 3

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
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


@migrations()
def version_2(db: Database) -> None:
    """A number is identity too, all free text moves to `texts`, and classes get ids."""
    for table in ("decisions", "reviews", "texts", "patents"):
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    owner = "patent INTEGER NOT NULL REFERENCES patents ON DELETE CASCADE"
    # A row that does not stand is the losing side of an import.
    stamp = "reviewer TEXT NOT NULL, time TEXT NOT NULL, stands INTEGER NOT NULL"
    # title, record, reason and note are numbers in `texts`.
    for definition in (
        """patents (
            key INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT NOT NULL, number TEXT NOT NULL,
            id TEXT NOT NULL, source_file TEXT NOT NULL, position INTEGER, title INTEGER,
            status TEXT NOT NULL DEFAULT 'new', first TEXT,
            suggested TEXT, confidence REAL, doubted INTEGER NOT NULL DEFAULT 0, ranked_by TEXT,
            edited_from INTEGER, UNIQUE (fingerprint, number))""",
        "texts (number INTEGER PRIMARY KEY, patent INTEGER NOT NULL, content NOT NULL)",
        f"versions (number INTEGER PRIMARY KEY AUTOINCREMENT, {owner}, record INTEGER NOT NULL)",
        f"""decisions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, {owner}, symbol TEXT NOT NULL,
            verdict TEXT NOT NULL, role TEXT, origin TEXT NOT NULL, title TEXT NOT NULL,
            release TEXT NOT NULL, model TEXT NOT NULL, rank INTEGER, confidence REAL,
            views TEXT NOT NULL, passage TEXT NOT NULL, replaced TEXT NOT NULL,
            reason INTEGER, {stamp})""",
        f"""reviews (
            number INTEGER PRIMARY KEY AUTOINCREMENT, {owner}, combinations TEXT NOT NULL,
            note INTEGER, finished INTEGER NOT NULL, {stamp})""",
        f"imports ({owner}, digest TEXT NOT NULL, PRIMARY KEY (patent, digest))",
        "classes (id TEXT PRIMARY KEY, symbol TEXT NOT NULL UNIQUE)",
        "deletions (fingerprint TEXT NOT NULL, number TEXT NOT NULL)",
    ):
        db.execute(f"CREATE TABLE {definition}")
    for table in ("texts", "versions", "decisions", "reviews"):
        db.execute(f"CREATE INDEX {table}_by_patent ON {table} (patent)")
    db.execute("CREATE INDEX patents_by_status ON patents (status)")
    db.execute("CREATE INDEX edited_copies ON patents (edited_from) WHERE edited_from NOT NULL")
    _copy_format_1(db)
    for table in ("decisions", "reviews", "texts", "patents"):
        db.execute(f"DROP TABLE old_{table}")
    for table in ("decisions", "reviews"):
        refuse = f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
        db.execute(f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {refuse}")
        db.execute(
            f"""CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table}
            WHEN EXISTS (SELECT 1 FROM patents WHERE key = OLD.patent) {refuse}"""
        )
    db.execute("PRAGMA user_version = 2")


@migrations()
def version_3(db: Database) -> None:
    """A decision has its IPC symbol, and the claims that the examiner chose for it."""
    for column in ("ipc", "claims"):
        db.execute(f"ALTER TABLE decisions ADD COLUMN {column} TEXT NOT NULL DEFAULT ''")
    db.execute("PRAGMA user_version = 3")


def _copy_format_1(db: Database) -> None:
    def copy(table: str, text_column: str, **added: object) -> None:
        for row in db.query(f"SELECT * FROM old_{table} ORDER BY 1"):
            key = row.get("key") or row["patent"]
            row |= added | {text_column: texts.put(db, key, row[text_column])}
            if table == "patents":
                row["number"] = Document(row["id"], "", row["source_file"]).number
            target, marks = table.replace("texts", "versions"), ", ".join("?" * len(row))
            db.execute(f"INSERT INTO {target} ({', '.join(row)}) VALUES ({marks})", [*row.values()])

    db.execute(
        "INSERT INTO sqlite_sequence SELECT 'patents', seq FROM sqlite_sequence "
        "WHERE name = 'old_patents'"
    )
    copy("patents", "title")
    copy("texts", "record")
    copy("decisions", "reason", stands=True)
    copy("reviews", "note", stands=True)
    db.execute(
        """INSERT INTO classes SELECT DISTINCT symbol, symbol FROM decisions
        WHERE EXISTS (SELECT 1 FROM preferences WHERE name = 'own scheme')"""
    )
