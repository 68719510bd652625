"""Store imported reviews. The side that loses a conflict stays in the history."""

from collections import Counter
from collections.abc import Sequence

from sqlite_utils import Database

from examiner_app.domain.decision import ReviewState, Verdict, now
from examiner_app.domain.plurals import counted
from examiner_app.workspace import docket, reviews
from examiner_app.workspace.csv_import import Imported
from examiner_app.workspace.merging import LocalReview, describe_conflict, merge, overruled


def import_reviews(db: Database, documents: Sequence[Imported]) -> str:
    texts = Counter(theirs.document.fingerprint for theirs in documents)
    changed, kept, conflicts = 0, 0, []
    for theirs in documents:
        document, time = theirs.document, theirs.time or now()
        key = docket.find_key(db, document, by_text_alone=texts[document.fingerprint] == 1)
        key = key or docket.insert(db, document)
        noted = db.execute("INSERT OR IGNORE INTO imports VALUES (?, ?)", [key, theirs.digest])
        local = LocalReview(
            before := reviews.read_review(db, key),
            reviews.read_history(db, key),
            reviews.read_states(db, key),
            imported_before=not noted.rowcount,
        )
        after = merge(local, theirs)
        lost = overruled(after, theirs)
        if (lost or theirs.note not in after.note) and not local.knows(theirs):
            state = ReviewState(theirs.combinations, theirs.note, theirs.finished, "", time, False)
            reviews.append(db, key, lost, state)
        reviews.append_changes(db, key, before, after, None, time)
        changed += after != before
        kept += sum(
            decision != after.decisions.get(symbol)
            and before.verdict_on(symbol) is not Verdict.UNREVIEWED
            for symbol, decision in theirs.decisions.items()
        )
        conflicts.append(describe_conflict(before, after, theirs))
    summary = f"Read the decisions on {counted(len(documents), 'patent')}; {changed:,} changed."
    if kept:
        summary += f" Kept {counted(kept, 'later decision')} made here."
    return "\n".join([summary, *filter(None, conflicts)])
