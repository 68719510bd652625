import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Classifier, Learner, Patent, Workspace
from examiner_app.domain.decision import Decision, Review, Verdict
from examiner_app.domain.errors import InputError, StoreError
from examiner_app.domain.ranking import Role
from examiner_app.readers.segmenter import read_text
from examiner_app.storage.locations import default_workspace

SYMBOLS = ["H04L9/32", "H04L9/08", "Y02E60/10", "F25B2313/0233"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def finish(workspace, patent, symbol):
    (key,) = workspace.add([patent])
    workspace.decide(key, lambda review: review.accept(Decision(symbol)).finish())
    return key


@given(st.lists(st.tuples(st.integers(0, 5), *[st.sampled_from(SYMBOLS)] * 2), max_size=12))
def test_any_changes_keep_the_rules_and_can_be_undone(steps):
    review = Review().offer(map(Decision, SYMBOLS))
    for kind, one, other in steps:
        changes = [
            lambda r, a, b: r.accept(a),
            lambda r, a, b: r.accept(a, Role.FIRST),
            lambda r, a, b: r.set_aside(a, Verdict.REJECTED),
            lambda r, a, b: r.substitute(a, b),
            lambda r, a, b: r.combine([[a.symbol, b.symbol]]),
            lambda r, a, b: r.finish(),
        ]
        try:
            before, review = review, changes[kind](review, Decision(one), Decision(other))
        except InputError:
            continue
        firsts = [symbol for symbol, role in review.allocation.items() if role is Role.FIRST]
        assert review.finished <= len(firsts) <= 1
        assert set(firsts) <= set(SYMBOLS[:2])
        assert review.reapply(review, before) == before


def test_decisions_are_appended_with_who_and_when(workspace):
    workspace.prefer(reviewer="Ada")
    key = finish(workspace, Patent(title="Valve"), "H04L9/32")
    workspace.decide(key, lambda r: r.set_aside(Decision("H04L9/32"), Verdict.REJECTED))
    history = workspace.history(key)
    assert [decision.verdict for decision in history] == [Verdict.ADDED, Verdict.REJECTED]
    assert {(decision.reviewer, decision.time[-1]) for decision in history} == {("Ada", "Z")}
    assert not workspace.review(key).finished
    with closing(sqlite3.connect(default_workspace())) as db:
        for statement in (
            "DELETE FROM decisions",
            "UPDATE decisions SET role = NULL",
            "DELETE FROM reviews",
            "UPDATE reviews SET finished = 1",
        ):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(statement)


@posix
def test_only_the_owner_can_read_the_workspace(workspace):
    workspace.add([Patent(title="Valve")])
    folder = default_workspace().parent
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_a_version_1_workspace_opens_whole(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "data/workspace-1.sqlite", tmp_path)
    with Workspace(path) as old:
        finished, new = old.find()
        review = old.review(finished)
        assert old.patent(finished).claims[1].startswith("2. The pack of claim 1")
        assert review.allocation == {"H01M10/613": Role.FIRST, "Y02E60/10": Role.ADDITIONAL}
        assert review.decisions["H01M10/625"].verdict is Verdict.REJECTED
        assert review.decisions["H01M10/613"].views == {"words": 0.5}
        assert review.combinations == (("H01M10/613", "H01M10/625"),)
        assert (review.note, review.finished, old.review(new).started) == ("Née “x”", True, False)


@pytest.mark.parametrize(
    ("change", "said"), [("user_version = 99", "newer"), ("application_id = 7", "not an Examiner")]
)
def test_a_newer_or_foreign_workspace_is_left_alone(change, said):
    Workspace().close()
    with closing(sqlite3.connect(default_workspace())) as db:
        db.execute(f"PRAGMA {change}")
    before = default_workspace().read_bytes()
    with pytest.raises(StoreError, match=said):
        Workspace()
    assert default_workspace().read_bytes() == before


def test_deleting_a_patent_leaves_no_trace(workspace, bundle, home):
    classifier = Classifier.open(bundle)
    learner, draft = Learner(classifier, workspace), toy.BATTERY.replace("pump", "zyxquark pump")
    key = finish(workspace, read_text(draft), "H01M10/613")
    learner.catch_up()

    def traces():
        files = [path for path in home.rglob("*") if path.is_file()]
        cited = bool(classifier.rank(toy.BATTERY, deep=False).earlier)
        return any(b"zyxquark" in path.read_bytes() for path in files), cited

    assert traces() == (True, True)
    workspace.delete([key])
    learner.catch_up()
    assert traces() == (False, False)


def test_while_many_are_indexed_no_outdated_review_votes(workspace, bundle, monkeypatch):
    monkeypatch.setattr("examiner_app.workspace.learner.MANY", 2)
    learner = Learner(classifier := Classifier.open(bundle), workspace)
    texts = toy.BATTERY.replace("pump", "fan"), toy.SIGNATURE, toy.TWO_INVENTIONS
    keys = [finish(workspace, read_text(text), "H01M10/613") for text in texts]
    assert learner.is_far_behind()
    learner.catch_up()
    assert not learner.is_far_behind()
    workspace.delete(keys[:1])
    assert (learner.is_far_behind(), classifier.pipeline.finished.patents) == (True, ())
    learner.catch_up()
    assert len(classifier.pipeline.finished.patents) == 2


def test_a_finished_patent_helps_the_next_but_not_itself(workspace):
    classifier, symbol = Classifier.starter(), "F28F3/12"
    patent = read_text(toy.BATTERY)
    next_draft = (
        "Battery pack cooling\nIn an electric vehicle, coolant is pumped along a cooling plate "
        "with channels, beneath the lithium cells of the pack, to cool them while charging fast."
    )
    before = [classifier.rank(text, deep=False).groups for text in (patent, next_draft)]
    finish(workspace, patent, symbol)
    Learner(classifier, workspace).catch_up()
    assert classifier.rank(patent, deep=False).groups == before[0]
    assert classifier.rank(next_draft, deep=False).groups[symbol] > 2 * before[1].get(symbol, 0.01)
    assert symbol in [label.symbol for label in classifier.rank(next_draft).labels]


def test_the_docket_filter_takes_text_as_text(workspace):
    keys = workspace.add([Patent(title="100% Öl'; --"), Patent(title="1000 pumps")])
    assert [workspace.find(words) for words in ("0%", "öL';", "_")] == [keys[:1], keys[:1], []]


KILLER = """
import os, random, signal, sys, time
from examiner_app.domain.decision import Decision
from examiner_app.domain.patent import Patent
from examiner_app.workspace.workspace import Workspace

rng = random.Random(0)
for life in range(200):
    if not (child := os.fork()):
        workspace = Workspace()
        (key,) = workspace.add([Patent(title=f"patent {life}")])
        for number in range(10, 10**5):
            workspace.decide(key, lambda review: review.accept(Decision(f"H04L9/{number}")))
            os.write(1, f"{key} H04L9/{number}\\n".encode())
    time.sleep(rng.uniform(0, 0.05))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
"""


@posix
def test_nothing_acknowledged_is_lost_in_200_kills():
    run = subprocess.run([sys.executable, "-c", KILLER], capture_output=True, text=True, check=True)
    acknowledged = {tuple(line.split()) for line in run.stdout.splitlines()}
    assert acknowledged
    assert not run.stderr
    with Workspace() as workspace:
        stored = {(str(k), s) for k in workspace.find() for s in workspace.review(k).allocation}
    assert acknowledged <= stored


@posix
def test_a_full_disk_loses_nothing_and_says_so(workspace):
    import resource

    (key,), saved = workspace.add([Patent(title="Valve")]), []
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def decide_on_and_on():
        for symbol in (f"H04L9/{number}" for number in range(10, 1000)):
            workspace.decide(key, lambda review, symbol=symbol: review.accept(Decision(symbol)))
            saved.append(symbol)

    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        with pytest.raises(StoreError, match="Nothing was changed"):
            decide_on_and_on()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saved
    workspace.decide(key, Review.finish)
    with Workspace() as reopened:
        assert list(reopened.review(key).allocation) == saved


def test_two_processes_deciding_one_patent_keep_both_sides(workspace):
    (key,) = workspace.add([Patent(title="Valve")])
    script = """
import sys
from examiner_app.domain.decision import Decision
from examiner_app.domain.ranking import Role
from examiner_app.workspace.workspace import Workspace
workspace = Workspace()
for number in range(10, 50):
    offer = Decision(f"{sys.argv[1]}/{number}")
    workspace.decide(int(sys.argv[2]), lambda review: review.accept(offer, Role.FIRST))
"""
    groups = ["H04L9", "G06F3"]
    writers = [subprocess.Popen([sys.executable, "-c", script, g, str(key)]) for g in groups]
    assert [writer.wait() for writer in writers] == [0, 0]
    roles = list(workspace.review(key).allocation.values())
    assert (len(roles), roles.count(Role.FIRST)) == (80, 1)
