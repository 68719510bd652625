"""Reviews as append-only rows: the last row of each symbol is the decision that stands."""

import json
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlite_utils import Database

from examiner_app.domain.decision import Decision, Origin, Review, Verdict, now
from examiner_app.domain.docket import Status
from examiner_app.domain.ranking import Role

_FIELDS = [field.name for field in fields(Decision)]


def read_history(db: Database, key: int) -> list[Decision]:
    rows = db.query(
        f"SELECT {', '.join(_FIELDS)} FROM decisions WHERE patent = ? ORDER BY number", [key]
    )
    return list(map(_decision, rows))


def read_review(db: Database, key: int) -> Review:
    decisions = {decision.symbol: decision for decision in read_history(db, key)}
    last = "SELECT combinations, note, finished FROM reviews WHERE patent = ? ORDER BY number DESC"
    combinations, note, finished = db.execute(f"{last} LIMIT 1", [key]).fetchone() or ("[]", "", 0)
    sets = tuple(map(tuple, json.loads(combinations)))
    return Review(decisions, sets, note, bool(finished), not is_for_own_scheme(db))


def is_for_own_scheme(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM preferences WHERE name = 'own scheme'").fetchone())


def append_changes(
    db: Database, key: int, before: Review, after: Review, reviewer: str | None
) -> None:
    """Without a reviewer, decisions keep the name and time that they carry."""
    stamp = {"reviewer": reviewer, "time": now()} if reviewer is not None else {}
    changed = [
        _row(d) | stamp
        for symbol, d in after.decisions.items()
        if d != before.decisions.get(symbol)
    ]
    columns, marks = ", ".join(_FIELDS), ", ".join(f":{name}" for name in _FIELDS)
    db.conn.executemany(
        f"INSERT INTO decisions (patent, {columns}) VALUES ({key:d}, {marks})", changed
    )
    if after != before:
        db.execute(
            "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [
                key,
                json.dumps(after.combinations),
                after.note,
                after.finished,
                reviewer or "",
                now(),
            ],
        )
        status = (
            Status.FINISHED if after.finished else Status.STARTED if after.started else Status.NEW
        )
        db.execute(
            "UPDATE patents SET status = ?, first = ? WHERE key = ?",
            [status.value, _headline(after), key],
        )


def _headline(review: Review) -> str | None:
    """What the docket lists."""
    if review.needs_first or not review.finished:
        return review.first
    return next(reversed(review.allocation), "none")


def allocated(db: Database) -> Iterable[tuple[int, str, str]]:
    """The patent, symbol and release of every standing allocation."""
    standing = "SELECT patent, symbol, release, role, max(number) FROM decisions GROUP BY 1, 2"
    return list(db.execute(f"SELECT patent, symbol, release FROM ({standing}) WHERE role NOT NULL"))


def _row(decision: Decision) -> dict[str, Any]:
    return vars(decision) | {
        "verdict": decision.verdict.value,
        "role": decision.role and decision.role.value,
        "origin": decision.origin.value,
        "views": json.dumps(decision.views),
    }


def _decision(row: dict[str, Any]) -> Decision:
    typed = {
        "verdict": Verdict(row["verdict"]),
        "role": row["role"] and Role(row["role"]),
        "origin": Origin(row["origin"]),
        "views": json.loads(row["views"]),
    }
    return Decision(**row | typed)
