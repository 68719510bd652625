"""Merge an imported review of a patent with the one that is here: the later stands as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from examiner_app.domain.claim_tree import numbers_in
from examiner_app.domain.decision import Decision, Review, ReviewState, Verdict
from examiner_app.domain.errors import InputError
from examiner_app.domain.symbol import spaced
from examiner_app.workspace.csv_import import Imported


@dataclass(frozen=True)
class LocalReview:
    review: Review
    history: Sequence[Decision]
    states: Sequence[ReviewState]
    imported_before: bool
    """Whether this very content came in an earlier import."""

    @property
    def time(self) -> str:
        """Of the last decision or note. Finishing does not count, as a file has no time for it."""
        notes = [next(run) for _, run in groupby((s for s in self.states if s.stands), _note)]
        times = [state.time for state in notes[-1:] if state.note or notes[1:]]
        return max([*times, *(d.time for d in self.review.decisions.values())], default="")

    def knows(self, theirs: Imported) -> bool:
        """Whether the file holds nothing that was never here, as one's own earlier export."""
        return self.imported_before or (
            set(map(_signature, theirs.decisions.values())) <= set(map(_signature, self.history))
            and any(
                theirs.note in ("", state.note)
                and theirs.combinations in ((), state.combinations)
                and theirs.finished <= state.finished
                for state in self.states
            )
        )


def merge(local: LocalReview, theirs: Imported) -> Review:
    if local.knows(theirs):
        return local.review
    merged = _take_all(local, theirs) if _is_later(theirs, local) else _fill_gaps(local, theirs)
    finished = merged.finished or (theirs.finished and not overruled(merged, theirs))
    return replace(merged, finished=finished and merged.may_finish)


def overruled(merged: Review, theirs: Imported) -> list[Decision]:
    """The file's decisions that do not stand."""
    return _lost(list(theirs.decisions.values()), merged)


def describe_conflict(before: Review, merged: Review, theirs: Imported) -> str:
    """Empty if neither side lost anything."""
    sides = {
        "Not taken from the file": (overruled(merged, theirs), theirs.note),
        "Replaced by the file's later review": (
            _lost(list(before.decisions.values()), merged),
            before.note,
        ),
    }
    sentences = []
    for outcome, (decisions, note) in sides.items():
        lost = [f"{spaced(d.symbol)} {(d.role or d.verdict).value}" for d in decisions]
        if lost := lost + ["the note"] * (note not in merged.note):
            sentences.append(f"{outcome}: {', '.join(lost)}.")
    return f"{theirs.document.id}: {' '.join(sentences)}" if sentences else ""


def _is_later(theirs: Imported, local: LocalReview) -> bool:
    """An export that was corrected in a spreadsheet keeps its times, and counts as later."""
    stamps = {(d.symbol, d.reviewer, d.time) for d in theirs.decisions.values()}
    ours = {(d.symbol, d.reviewer, d.time) for d in local.review.decisions.values()}
    return theirs.time > local.time or (theirs.time == local.time and stamps <= ours)


def _take_all(local: LocalReview, theirs: Imported) -> Review:
    """A file may be filtered, so symbols that it does not name stay as they are."""
    ours = local.review

    def applies(decision: Decision) -> bool:
        """Merely having seen a suggestion withdraws nobody else's decision."""
        earlier = ours.decisions.get(decision.symbol, decision)
        return (
            _is_judged(decision)
            or not _is_judged(earlier)
            or theirs.finished
            or decision.reviewer == earlier.reviewer
        )

    merged = ours.put(*filter(applies, theirs.decisions.values()))
    try:
        merged = merged.combine(theirs.combinations or merged.combinations)
    except InputError as error:
        raise InputError(f"{theirs.document.id}: {error}") from error
    return merged.annotate(theirs.note or merged.note)


def _fill_gaps(local: LocalReview, theirs: Imported) -> Review:
    """Take only what was never decided here, and changes no allocation that was made here."""
    ours = local.review
    judged = {decision.symbol for decision in local.history if _is_judged(decision)}
    allocated = any(decision.role for decision in local.history)
    new = (d for d in theirs.decisions.values() if d.symbol not in judged)
    merged = ours.put(*(d for d in new if not (d.role and allocated)))
    if not allocated:
        merged = merged.combine(s for s in theirs.combinations if s[0] in merged.allocation)
    adds_to_note = theirs.note.startswith(ours.note) and theirs.note not in map(_note, local.states)
    return merged.annotate(theirs.note) if adds_to_note else merged


def _lost(decisions: Sequence[Decision], merged: Review) -> list[Decision]:
    return [
        d
        for d in decisions
        if _is_judged(d)
        and (d.verdict, d.role) != (merged.verdict_on(d.symbol), merged.allocation.get(d.symbol))
        and not (d.role and d.role is merged.allocation.get(d.symbol))
    ]


def _is_judged(decision: Decision) -> bool:
    return decision.verdict is not Verdict.UNREVIEWED


def _note(state: ReviewState) -> str:
    return state.note


def _signature(decision: Decision) -> tuple[object, ...]:
    """To the minute, since spreadsheets drop seconds."""
    remarks = decision.reason, numbers_in(decision.support)
    return decision.symbol, decision.verdict, decision.role, *remarks, decision.time[:16]
