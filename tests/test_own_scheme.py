import csv
import json

import pytest
import toy
from PySide6.QtWidgets import QFileDialog

from examiner_app import Classifier, SchemeProject
from examiner_app.domain.decision import Decision, settle
from examiner_app.weak_labels.options import AFTER, BEFORE, WEAK
from examiner_app.weak_labels.outline import Line
from examiner_app.weak_labels.sample import SPLITS

SCHEME = """symbol,parent,title,rule
E,,Energy,
E1,E,Wind,turbine 0d (rotor or pitch or blade or yaw)
E2,E,Batteries,battery 0d (cell or pack or cooling)
"""
WIND = "A wind turbine blade with a spar\n\nThe airfoil is joined to the hub of the rotor."


@pytest.fixture
def files(tmp_path):
    (scheme := tmp_path / "energy.csv").write_text(SCHEME)
    # Wrong labels in the corpus would show, if they were read.
    records = [record | {"labels": ["E1"]} for record in toy.patents(700)]
    return scheme, toy.write_lines(tmp_path / "pool.jsonl", records)


def truth(record):
    return {"F03D": ["E1"], "H01M": ["E2"]}.get(record["first"][:4], [])


def test_label_propagates_and_lets_reviews_outrank(cli, files, tmp_path):
    reviewed = toy.write_lines(tmp_path / "r.jsonl", [{"id": "us7000000b2", "labels": ["e2"]}])
    outcome = cli("scheme", "label", files[0], "--corpus", files[1], "--reviewed", reviewed)
    first, *rest = (json.loads(line)["labels"] for line in outcome.out.splitlines())
    assert first == ["E", "E2"]
    assert set(map(tuple, rest)) == {(), ("E", "E1"), ("E", "E2")}
    assert "no class" in outcome.err
    assert "patents match" in cli("scheme", "preview", "rotor 1d blade", "--corpus", files[1]).out


@pytest.mark.parametrize("head", ["linear", "sbnn", "sbhnn"])
def test_a_trained_bundle_finds_what_the_rules_miss(cli, files, tmp_path, head):
    out = tmp_path / "bundle"
    outcome = cli("scheme", "train", files[0], "--corpus", files[1], "--out", out, "--head", head)
    assert "against weak labels" in outcome.err
    line = cli(
        "classify",
        "-",
        "--bundle",
        out,
        "--format",
        "jsonl",
        stdin=toy.BATTERY.replace("battery pack", "pack")
        .replace("Cooled", "Cooled battery")
        .encode(),
    ).out
    assert [label["symbol"] for label in json.loads(line)["labels"]] == ["E", "E2", "E1"]
    test = toy.write_lines(
        tmp_path / "t.jsonl", (r | {"labels": truth(r)} for r in toy.patents(70, 5))
    )
    assert (
        json.loads(cli("evaluate", test, "--bundle", out, "--format", "json").out)["overall"][
            "macro hF1"
        ]
        > 0.9
    )
    words = Classifier.open(out).explain(WIND, "e1").totals(WIND)
    assert set(list(words)[:3]) & {"wind", "turbine"}


def test_a_transformer_is_fine_tuned_end_to_end(cli, files, encoder, tmp_path):
    options = ["--encoder", encoder, "--head", "sbhnn", "--epochs", 8, "--out", tmp_path / "b"]
    assert not cli("scheme", "train", files[0], "--corpus", files[1], *options).failed
    classifier = Classifier.open(tmp_path / "b")
    labels = {
        label.symbol: label.views["model"]
        for label in classifier.rank("wind turbine rotor blade spar hub").labels
    }
    assert labels["E"] >= labels["E1"] > labels["E2"]
    assert "turbine" in classifier.explain(WIND, "E1").totals(WIND)


def test_the_queue_command_gives_lines_that_serve_as_reviews(cli, files, tmp_path):
    arguments = "scheme", "queue", files[0], "--corpus", files[1], "--top", 5
    (reviewed := tmp_path / "r.jsonl").write_text(cli(*arguments).out)
    first, second = (
        {json.loads(line)["id"] for line in out.splitlines()}
        for out in (reviewed.read_text(), cli(*arguments, "--reviewed", reviewed).out)
    )
    assert len(first | second) == 10


def test_reviews_change_the_model_and_survive_edits_and_going_back(files):
    project = SchemeProject.create(files[0])
    project.set_corpus([files[1]])
    sample = project.sample()
    titles = [{project.pool[row].title for row in sample.splits[split]} for split in SPLITS]
    assert sum(map(len, titles)) == len(set.union(*titles))
    assert sample.labels[sample.rows].any(axis=1).mean() == pytest.approx(1 / 3, abs=0.01)
    assert project.train() == 1
    assert {keyword.rule for keyword in project.keywords("E2")} & {
        "coolant",
        "battery",
        "cooling",
        "plate",
        "vehicle",
        "cell",
        "pack",
    }

    # The examiner holds that inhalers are wind power.
    scheme, workspace = project.outline.scheme, project.workspace
    for key in workspace.add(project.pool[row] for row in range(1, 140, 7)):
        workspace.decide(
            key, lambda review: settle(review, map(Decision, scheme.symbols), ["E1"], scheme)
        )
    project.edit([*project.outline.lines, Line("E3", "E", "Keys", "secret 0d key")])
    assert project.train() == 2
    inhaler = "An inhaler with a dose counter, a canister and a mouthpiece."
    assert "E1" in Classifier.open(project.bundle()).rank(inhaler).allocation
    project.go_back(1)
    reopened = SchemeProject(project.path)
    assert not Classifier.open(reopened.bundle()).rank(inhaler).allocation
    assert [review.verdicts for review in reopened.reviews()] == [
        {"E": True, "E1": True, "E2": False}
    ] * 20


def test_the_whole_loop_in_the_window(launch, files, monkeypatch, cli):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(files[0]), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(files[1])], ""))
    app = launch()
    app.window.own_schemes.list_schemes()
    app.window.own_schemes.actions()[-1].trigger()
    app.settle()
    (studio,) = app.window.own_schemes.studios.values()
    rules = studio.rules
    studio.choose_patents()
    app.settle()
    app.activate(studio)
    rules.classes.setCurrentCell(2, 0)
    rules.rule.setFocus()
    rules.rule.selectAll()
    app.type("coolant 0d (plate")
    app.until(lambda: "closing bracket" in rules.verdict.text())
    assert rules.warnings.text().startswith("Not saved")
    app.type(" or cell)")
    app.until(lambda: "Matching patents" in rules.verdict.text())
    assert "coolant" in rules.examples.toPlainText()
    studio.train()
    app.settle()
    assert studio.models.against.currentText() == WEAK
    assert not studio.models.curves.pixmap().isNull()

    studio.review()
    main, app.window, app.desk = app.window, studio.review_window, studio.review_window.desk
    app.activate(app.window)
    app.until(lambda: app.desk.current)
    given = {}
    for key in "N0N3N1":
        app.settle()
        row = [app.symbols[int(key) - 1]] if key in "31" else []
        given[app.desk.patent.id] = (
            set(app.desk.ranking.allocation) if key == "N" else app.desk.scheme.with_ancestors(row)
        )
        app.press(key)
    app.settle()
    assert "keywords" in app.window.patent.legend.text()
    app.press("Ctrl+R")
    app.until(lambda: studio.state.current == 2)
    app.settle()
    assert [studio.models.against.itemText(at) for at in range(3)] == [AFTER, BEFORE, WEAK]
    assert len(app.desk.workspace.find(show="unfinished")) >= 50
    assert not app.dialog
    app.window, app.desk = main, main.desk

    exported = {name: set() for name in given}
    for row in csv.DictReader(
        cli("decisions", "export", "-", "--scheme", "energy").out.splitlines()
    ):
        exported[row["document_id"]] |= {row["symbol"]} if row["decision"] == "accepted" else set()
    assert exported == given
