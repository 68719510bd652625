import os
import random
import re
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app import Patent, Workspace, read_patents
from examiner_app.domain.decision import Decision, Verdict
from examiner_app.domain.errors import Cancelled, DamagedWorkspace, PatentDeleted, StoreError
from examiner_app.domain.ranking import Ranking, Role
from examiner_app.storage.locations import default_workspace
from examiner_app.workspace import backups, reviews

VALVE = Patent("US1234567B2", "Valve", "A valve with a seat.", source_file="list.csv")
A, B, C = "H04L9/32", "H04L9/08", "H04L9/00"


@pytest.fixture
def at(monkeypatch):
    """Sets the day of 2020 on which decisions are made."""
    return lambda day: monkeypatch.setattr(reviews, "now", lambda: f"2020-01-{day:02}T10:00:00Z")


@pytest.fixture
def colleague(tmp_path):
    with Workspace(tmp_path / "colleague/workspace.sqlite") as other:
        other.prefer(reviewer="Bo")
        yield other


def finish(workspace, symbol, note, patent=VALVE):
    (key,) = workspace.add([patent])
    workspace.decide(key, lambda r: r.accept(Decision(symbol), Role.FIRST).annotate(note).finish())
    return key


def exported(workspace, tmp_path):
    workspace.export_csv(path := tmp_path / "decisions.csv")
    return path


def files_holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return sorted(path.name for path in files if text.encode() in path.read_bytes())


def test_publications_with_one_text_stay_apart_also_through_an_export(
    workspace, colleague, tmp_path
):
    patents = [Patent(f"US-1000000{n}-B2", "Display device") for n in range(3)]
    skipped, again = [], Patent("us10000001b2", "DISPLAY device")
    assert workspace.add([*patents, again, Patent(title="Display device")], skipped.append) == [
        1,
        2,
        3,
        2,
        4,
    ]
    assert skipped == [again]
    for patent, symbol in zip(patents, (A, B, C), strict=True):
        finish(workspace, symbol, "", patent)
    colleague.add(patents[::-1])
    colleague.import_csv(exported(workspace, tmp_path))
    assert [colleague.review(key).first for key in colleague.find()] == [C, B, A]


def test_a_files_name_is_no_identity(workspace, tmp_path):
    for name in ("a.txt", "copy of a.txt"):
        (tmp_path / name).write_text(toy.BATTERY)
    assert workspace.add(read_patents(*tmp_path.glob("*.txt"))) == [1, 1]


@pytest.mark.parametrize(
    ("name", "count"), [("exports/patentscope.xlsx", 20), ("cases/small/same_title.csv", 4)]
)
def test_real_lists_give_a_row_for_each_patent(workspace, shared, name, count):
    assert len(set(workspace.add(read_patents(shared / name)))) == count


@pytest.mark.skipif(os.name != "posix", reason="needs names of any bytes")
def test_a_name_that_is_not_utf8_stops_nothing(cli, workspace, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / os.fsdecode(b"K\xfchler.txt")).write_text(toy.BATTERY)
    (folder / "b.txt").write_text(toy.SIGNATURE)
    keys = workspace.add(read_patents(folder))
    assert [workspace.entry(key).id for key in keys] == ["K\ufffdhler.txt", "b.txt"]
    assert len(cli("classify", folder, "--fast", "--format", "jsonl").out.splitlines()) == 2


def test_editing_a_files_patent_makes_a_copy_and_a_draft_keeps_its_versions(workspace):
    draft = Patent(title="Pump")
    filed, drafted = workspace.add([VALVE, draft])
    assert workspace.revise(filed, replace(VALVE, title="Val ve")) == filed
    copy = workspace.revise(filed, replace(VALVE, title="Valvex"))
    assert workspace.revise(copy, replace(VALVE, title="Valve x2")) == copy != filed
    assert workspace.revise(copy, VALVE) == filed
    assert workspace.versions(filed) == [VALVE]
    assert workspace.revise(drafted, Patent(title="Pumps")) == drafted
    assert workspace.versions(drafted) == [Patent(title="Pumps"), draft]
    workspace.decide(copy, lambda review: review.accept(Decision(A)).finish())
    assert workspace.find(show="unfinished") == [drafted]
    workspace.delete([drafted])
    with pytest.raises(PatentDeleted):
        workspace.revise(drafted, draft)


def test_what_was_read_before_a_stop_is_stored(workspace):
    def patents():
        yield from (Patent(title=f"Valve {number}") for number in range(250))
        raise Cancelled

    with pytest.raises(Cancelled):
        workspace.add(patents())
    assert len(workspace.find()) == 250


@pytest.mark.parametrize(("their_day", "first", "note"), [(1, A, "mine"), (3, B, "theirs")])
def test_the_later_review_stands_whole_and_the_other_is_in_the_history(
    workspace, colleague, tmp_path, at, their_day, first, note
):
    at(2)
    key = finish(workspace, A, "mine")
    at(their_day)
    colleague.decide(finish(colleague, B, "theirs"), lambda r: r.offer([Decision(A)]))
    path = exported(colleague, tmp_path)
    _, conflict = workspace.import_csv(path).split("\n")
    review, history = workspace.review(key), workspace.history(key)
    assert (review.allocation, review.note, review.finished) == ({first: Role.FIRST}, note, True)
    assert {d.symbol for d in history if d.role} == {A, B}
    assert {state.note for state in workspace.states(key)} == {"mine", "theirs"}
    assert conflict == (
        "US1234567B2: Not taken from the file: H04L 9/08 first, the note."
        if their_day == 1
        else "US1234567B2: Replaced by the file's later review: H04L 9/32 first, the note."
    )
    assert "0 changed" in workspace.import_csv(path)
    assert workspace.history(key) == history


def test_ones_own_earlier_export_brings_nothing_back(workspace, tmp_path, at):
    at(1)
    key = finish(workspace, A, "old")
    workspace.decide(key, lambda review: review.accept(Decision(B)))
    path = exported(workspace, tmp_path)
    _, after = workspace.decide(
        key, lambda review: review.set_aside(Decision(B), Verdict.UNREVIEWED).annotate("")
    )
    assert "H04L 9/08 inventive, the note" in workspace.import_csv(path)
    assert workspace.review(key) == after


def test_an_export_that_was_corrected_by_hand_is_taken(workspace, tmp_path):
    key, path = finish(workspace, A, "old"), exported(workspace, tmp_path)
    path.write_text(path.read_text("utf-8").replace('"old"', '"new"'), "utf-8")
    workspace.import_csv(path)
    assert workspace.review(key).note == "new"


def test_an_export_in_two_parts_adds_up(workspace, colleague, tmp_path, at):
    at(1)
    (key,) = colleague.add([VALVE])
    colleague.decide(key, lambda review: review.accept(Decision(A)))
    at(2)
    colleague.decide(key, lambda review: review.set_aside(Decision(B), Verdict.REJECTED).finish())
    header, *rows = exported(colleague, tmp_path).read_text("utf-8").splitlines()
    for row in rows[::-1]:
        (tmp_path / "part.csv").write_text(f"{header}\n{row}", "utf-8")
        workspace.import_csv(tmp_path / "part.csv")
    assert workspace.review(1) == colleague.review(key)


@pytest.mark.parametrize("time", ["2099-01-01T10:00:00Z", ""])
def test_a_row_of_the_future_or_of_no_time_counts_once(workspace, colleague, tmp_path, at, time):
    at(1)
    finish(colleague, B, "theirs")
    path = exported(colleague, tmp_path)
    path.write_text(path.read_text("utf-8").replace("2020-01-01T10:00:00Z", time), "utf-8")
    workspace.import_csv(path)
    key = finish(workspace, A, "mine")
    workspace.import_csv(path)
    assert (workspace.review(key).first, workspace.review(key).note) == (A, "mine")


def test_the_docket_shows_the_confidence_of_the_symbol_beside_it(workspace, classifier):
    (key,) = workspace.add([VALVE])
    ranking = Ranking(allocation={A: Role.FIRST}, groups={A: 0.9})
    workspace.note_rankings([(VALVE, ranking)], classifier.scheme, "bundle")
    shown = []
    for change in (
        lambda review: review,
        lambda review: review.set_aside(Decision(A), Verdict.REJECTED),
        lambda review: review.accept(Decision(B, confidence=0.25)),
        lambda review: review.accept(Decision(C), Role.FIRST),
    ):
        workspace.decide(key, change)
        shown.append((workspace.entry(key).symbol, workspace.entry(key).confidence))
    assert shown == [(A, 0.9), (None, None), (B, 0.25), (C, None)]


@settings(max_examples=4)
@given(st.integers(0, 99))
def test_no_deleted_text_is_left_in_any_page(seed):
    rng, live, deleted = random.Random(seed), [], set()
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "w")) as workspace:
        for start in range(1, 1500, 100):
            marks = (f"<key{key}>" for key in range(start, start + 100))
            live += workspace.add(
                Patent(title=mark * 5, abstract=mark * rng.choice([1, 40, 1500])) for mark in marks
            )
            rng.shuffle(live)
            for key in live[:10]:
                workspace.decide(key, lambda r, key=key: r.annotate(f"<key{key}>" * 30))
            workspace.back_up()
            workspace.delete(live[:70])
            deleted, live = deleted | set(live[:70]), live[70:]
        for file in ("w", f"w.{date.today()}.backup"):
            found = re.findall(rb"<key(\d+)>", Path(folder, file).read_bytes())
            assert set(map(int, found)) == set(live)


def test_the_room_of_deleted_texts_is_given_back(workspace):
    kept, *keys = workspace.add(Patent(description=f"{n} " * 2_000_000) for n in range(6))
    workspace.delete(keys)
    workspace.close()
    assert default_workspace().stat().st_size < 5e6
    assert workspace.patent(kept).description == "0 " * 2_000_000


def test_three_days_of_backups_are_kept_and_delete_reaches_them(workspace, home, monkeypatch):
    key = finish(workspace, A, "zyxquark note", Patent(title="zyxquark"))
    for day in range(1, 6):
        monkeypatch.setattr(backups, "date", SimpleNamespace(today=lambda d=day: date(2020, 1, d)))
        workspace.add([Patent(title=f"Day {day}")])
        workspace.back_up()
    assert [name for name in files_holding("zyxquark", home) if name.endswith("backup")] == [
        f"workspace.sqlite.2020-01-0{day}.backup" for day in (3, 4, 5)
    ]
    workspace.delete([key])
    assert files_holding("zyxquark", home) == []


@pytest.mark.parametrize("content", [b"", b"no database" * 999])
def test_a_destroyed_workspace_is_restored_from_its_backup(cli, content):
    with Workspace() as workspace:
        key = finish(workspace, A, "mine")
    assert "not damaged" in cli("decisions", "restore").err
    default_workspace().write_bytes(content)
    assert "decisions restore" in cli("decisions", "export", "-").err
    assert "Restored the backup" in cli("decisions", "restore").err
    with Workspace() as workspace:
        assert workspace.review(key).note == "mine"
    assert [f.read_bytes() for f in default_workspace().parent.glob("*.damaged")] == [content]


def test_damage_deep_inside_spoils_no_backup_and_later_work_is_saved(home):
    secret = Patent(title="Zyxquark", abstract="A zyxquark valve with a seat of brass. " * 300)
    with Workspace() as workspace:
        finish(workspace, A, "before the backup", secret)
    workspace = Workspace()
    finish(workspace, B, "after the backup")
    workspace._store.close()
    with closing(sqlite3.connect(default_workspace())) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'imports'").fetchone()
    with default_workspace().open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    for meet in (workspace.back_up, Workspace):
        with pytest.raises(DamagedWorkspace):
            meet()
    assert "carried over 1 patent" in Workspace.restore()
    with pytest.raises(StoreError, match="was replaced"):
        workspace.add([VALVE])
    workspace._store.close()
    with Workspace() as restored:
        assert [restored.review(key).note for key in restored.find()] == [
            "before the backup",
            "after the backup",
        ]
        assert any(name.endswith("damaged") for name in files_holding("zyxquark", home))
        restored.delete([1])
    assert files_holding("yxquark", home) == []


@pytest.mark.parametrize(
    ("kind", "options", "journal"),
    [("ext4", "rw", "wal"), ("nfs4", "rw", "delete"), ("NTFS", "rw,remote", "delete")],
)
def test_a_network_drive_gets_no_write_ahead_log(monkeypatch, tmp_path, kind, options, journal):
    Workspace().close()
    mounts = [
        SimpleNamespace(mountpoint=tmp_path.anchor, fstype="ext4", opts="rw"),
        SimpleNamespace(mountpoint=str(tmp_path.resolve()), fstype=kind, opts=options),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with Workspace() as workspace:
        workspace.delete([finish(workspace, A, "zyxquark")])
        assert files_holding("zyxquark", tmp_path) == []
    with closing(sqlite3.connect(default_workspace())) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == (journal,)
