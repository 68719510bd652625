"""Any run of an examiner's actions, against a plain model of what the workspace must hold."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from examiner_app import Patent, Workspace
from examiner_app.domain.decision import Decision, Verdict
from examiner_app.domain.errors import Cancelled

SYMBOLS = st.sampled_from(["H04L9/32", "H04L9/08", "F03D1/06"])
ROWS = st.integers(0, 99)
has_rows = precondition(lambda self: self.rows)


@dataclass
class Row:
    patent: Patent | None
    texts: list[str] = field(default_factory=list)
    """Its texts, notes and reasons, old ones too."""
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    note: str = ""


class Examiner(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.outside = Path(tempfile.mkdtemp()), Path(tempfile.mkdtemp())
        self.workspace, self.numbers = Workspace(self.folder / "w"), count(1)
        self.rows, self.erased, self.done, self.exports = {}, [], [], []

    def teardown(self):
        self.workspace.close()
        shutil.rmtree(self.folder)
        shutil.rmtree(self.outside)

    def secret(self):
        return f"secret{next(self.numbers)}x"

    def key(self, row):
        return list(self.rows)[row % len(self.rows)]

    def new_patent(self, from_file):
        number = {"id": f"US{7_000_000 + next(self.numbers)}B2", "source_file": "list.csv"}
        return Patent(title="Valve", abstract=self.secret(), **(number if from_file else {}))

    def expect(self, key, patent):
        assert key not in self.rows
        self.rows[key] = Row(patent, [patent.abstract])

    @rule(from_file=st.booleans())
    def add(self, from_file):
        patent = self.new_patent(from_file)
        key, again = self.workspace.add([patent, patent])
        assert key == again
        self.expect(key, patent)

    @rule()
    def add_two_publications_of_one_text(self):
        patents = [replace(self.new_patent(True), abstract="") for _ in range(2)]
        for key, patent in zip(self.workspace.add(patents), patents, strict=True):
            self.expect(key, patent)
            self.rows[key].texts.clear()

    @rule(read=st.integers(0, 3))
    def stop_while_opening(self, read):
        patents = [self.new_patent(True) for _ in range(read)]

        def stream():
            yield from patents
            raise Cancelled

        with pytest.raises(Cancelled):
            self.workspace.add(stream())
        for patent in patents:
            self.expect(self.workspace.key_of(patent), patent)

    @has_rows
    @rule(row=ROWS)
    def edit(self, row):
        old = self.rows[key := self.key(row)]
        is_copy = self.workspace.entry(key).edited_from
        patent = replace(old.patent, abstract=self.secret())
        stored = self.workspace.revise(key, patent)
        if (patent.source_file and not is_copy) or old.verdicts or old.note:
            self.expect(stored, patent)
        else:
            old.patent = patent
            old.texts.append(patent.abstract)
            self.exports = [(path, keys) for path, keys in self.exports if key not in keys]

    def change(self, key, change, verdicts, note):
        row = self.rows[key]
        self.done.append((key, *self.workspace.decide(key, change), row.verdicts, row.note))
        row.verdicts, row.note = verdicts, note

    @has_rows
    @rule(
        row=ROWS,
        symbol=SYMBOLS,
        verdict=st.sampled_from(Verdict).filter(lambda v: v is not Verdict.ACCEPTED),
    )
    def decide(self, row, symbol, verdict):
        def change(review):
            offer = Decision(symbol)
            return (
                review.accept(offer)
                if verdict is Verdict.ADDED
                else review.set_aside(offer, verdict)
            )

        old = self.rows[key := self.key(row)]
        verdicts = {
            s: v
            for s, v in (old.verdicts | {symbol: verdict}).items()
            if v is not Verdict.UNREVIEWED
        }
        self.change(key, change, verdicts, old.note)

    @has_rows
    @rule(row=ROWS)
    def annotate(self, row):
        old, note = self.rows[key := self.key(row)], self.secret()
        old.texts.append(note)
        self.change(key, lambda review: review.annotate(note), old.verdicts, note)

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        key, before, after, verdicts, note = self.done.pop()
        self.workspace.decide(key, lambda review: review.reapply(after, before))
        self.rows[key].verdicts, self.rows[key].note = verdicts, note

    @rule()
    def export(self):
        self.workspace.export_csv(path := self.outside / f"{next(self.numbers)}.csv")
        worked = {key: row for key, row in self.rows.items() if row.verdicts or row.note}
        self.exports.append((path, set(worked)))
        with Workspace(path.with_suffix(".sqlite")) as fresh:
            fresh.import_csv(path)
            assert [state(fresh, key) for key in fresh.find()] == [
                (row.verdicts, row.note) for row in worked.values()
            ]

    @precondition(lambda self: self.exports)
    @rule(which=ROWS)
    def import_an_earlier_export(self, which):
        assert "; 0 changed" in self.workspace.import_csv(
            self.exports[which % len(self.exports)][0]
        )

    @has_rows
    @rule(row=ROWS)
    def delete(self, row):
        self.workspace.delete([key := self.key(row)])
        self.erased += self.rows.pop(key).texts
        self.done = [step for step in self.done if step[0] != key]
        self.exports = [(path, keys) for path, keys in self.exports if key not in keys]

    @rule()
    def restart(self):
        self.workspace.close()
        self.workspace = Workspace(self.folder / "w")

    @invariant()
    def nothing_acknowledged_is_lost(self):
        assert self.workspace.find() == list(self.rows)
        for key, row in self.rows.items():
            assert self.workspace.patent(key) == row.patent
            assert state(self.workspace, key) == (row.verdicts, row.note)

    @invariant()
    def nothing_deleted_is_found(self):
        content = b"".join(path.read_bytes() for path in self.folder.iterdir())
        assert [text for text in self.erased if text.encode() in content] == []


def state(workspace, key):
    review = workspace.review(key)
    judged = (d for d in review.decisions.values() if d.verdict is not Verdict.UNREVIEWED)
    return {d.symbol: d.verdict for d in judged}, review.note


TestExaminer = Examiner.TestCase
TestExaminer.settings = settings(max_examples=40, stateful_step_count=40)
