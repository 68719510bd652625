"""Reviews as append-only rows: of each symbol, the last row that stands is the decision."""

import json
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlite_utils import Database

from examiner_app.domain.decision import Decision, Origin, Review, ReviewState, Verdict, now
from examiner_app.domain.docket import Status
from examiner_app.domain.ranking import Role
from examiner_app.workspace import classes, texts

_COLUMNS = [field.name for field in fields(Decision) if field.name != "class_id"]
_COMPUTED = {
    "symbol": "coalesce(classes.symbol, decisions.symbol) AS symbol",
    "reason": f"{texts.content_of('reason')} AS reason",
}
_SELECT_DECISIONS = f"""SELECT {", ".join(_COMPUTED.get(name, name) for name in _COLUMNS)},
    coalesce(classes.id, '') AS class_id
    FROM decisions LEFT JOIN classes ON classes.id = decisions.symbol
    WHERE patent = ? AND stands >= ? ORDER BY decisions.number"""


def read_history(db: Database, key: int, with_overruled: bool = True) -> list[Decision]:
    return list(map(_decision, db.query(_SELECT_DECISIONS, [key, not with_overruled])))


def read_states(db: Database, key: int) -> list[ReviewState]:
    """The note, sets and status after each change, oldest first."""
    rows = db.execute(
        f"""SELECT combinations, {texts.content_of("note")}, finished, reviewer, time, stands
        FROM reviews WHERE patent = ? ORDER BY reviews.number""",
        [key],
    )
    return [
        ReviewState(
            tuple(map(tuple, json.loads(sets))), note, bool(finished), by, time, bool(stands)
        )
        for sets, note, finished, by, time, stands in rows
    ]


def read_review(db: Database, key: int) -> Review:
    decisions = {d.symbol: d for d in read_history(db, key, with_overruled=False)}
    last = next((s for s in reversed(read_states(db, key)) if s.stands), ReviewState())
    return Review(decisions, last.combinations, last.note, last.finished, not is_for_own_scheme(db))


def is_for_own_scheme(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM preferences WHERE name = 'own scheme'").fetchone())


def append_changes(
    db: Database, key: int, before: Review, after: Review, reviewer: str | None, time: str = ""
) -> None:
    """Without a reviewer, decisions keep the name and time that they carry."""
    if after == before:
        return
    time = time or now()
    changed = [d for symbol, d in after.decisions.items() if d != before.decisions.get(symbol)]
    stamp = {} if reviewer is None else {"reviewer": reviewer, "time": time}
    state = ReviewState(after.combinations, after.note, after.finished, reviewer or "", time)
    append(db, key, changed, state, **stamp)
    status = Status.FINISHED if after.finished else Status.STARTED if after.started else Status.NEW
    first = after.first
    if after.finished and not after.needs_first:
        deepest = next(reversed(after.allocation), None)
        first = classes.id_of(db, deepest) if deepest else "none"
    db.execute("UPDATE patents SET status = ?, first = ? WHERE key = ?", [status.value, first, key])


def append(
    db: Database, key: int, decisions: Iterable[Decision], state: ReviewState, **stamp: str
) -> None:
    own, marks = is_for_own_scheme(db), ", ".join(f":{name}" for name in _COLUMNS)
    rows = [
        vars(d)
        | stamp
        | {
            "symbol": classes.id_of(db, d.symbol) if own else d.symbol,
            "verdict": d.verdict.value,
            "role": d.role and d.role.value,
            "origin": d.origin.value,
            "views": json.dumps(d.views),
            "reason": texts.put(db, key, d.reason),
        }
        for d in decisions
    ]
    db.conn.executemany(
        f"""INSERT INTO decisions (patent, stands, {", ".join(_COLUMNS)})
        VALUES ({key:d}, {state.stands:d}, {marks})""",
        rows,
    )
    sets, note = json.dumps(state.combinations), texts.put(db, key, state.note)
    db.execute(
        "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        [key, sets, note, state.finished, state.reviewer, state.time, state.stands],
    )


def allocated(db: Database) -> Iterable[tuple[int, str, str]]:
    """The patent, symbol and release of every standing allocation."""
    latest = "SELECT *, max(number) FROM decisions WHERE stands GROUP BY patent, symbol"
    return list(db.execute(f"SELECT patent, symbol, release FROM ({latest}) WHERE role NOT NULL"))


def _decision(row: dict[str, Any]) -> Decision:
    typed = {
        "verdict": Verdict(row["verdict"]),
        "role": row["role"] and Role(row["role"]),
        "origin": Origin(row["origin"]),
        "views": json.loads(row["views"]),
    }
    return Decision(**row | typed)
