import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import toy
from PySide6.QtWidgets import QFileDialog

from examiner_app import Classifier, SchemeProject
from examiner_app.domain.decision import Decision, settle
from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.own_schemes.options import AFTER, BEFORE, WEAK
from examiner_app.own_schemes.sample import SPLITS

WIND = "A wind turbine blade with a spar\n\nThe airfoil is joined to the hub of the rotor."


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
    scheme, workspace = project.definition.scheme, project.workspace
    for key in workspace.add(project.pool[row] for row in range(1, 140, 7)):
        workspace.decide(
            key, lambda review: settle(review, map(Decision, scheme.symbols), ["E1"], scheme)
        )
    project.edit([*project.definition.lines, SchemeClass("E3", "E", "Keys", "secret 0d key")])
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
    (editor,) = app.window.own_schemes.editors.values()
    rules = editor.classes
    editor.choose_patents()
    app.settle()
    app.activate(editor)
    rules.classes.setCurrentCell(2, 0)
    rules.rule.setFocus()
    rules.rule.selectAll()
    app.type("coolant 0d (plate")
    app.until(lambda: "closing bracket" in rules.verdict.text())
    assert rules.warnings.text().startswith("Not saved")
    app.type(" or cell)")
    app.until(lambda: "Matching patents" in rules.verdict.text())
    assert "coolant" in rules.examples.toPlainText()
    editor.train()
    app.settle()
    assert editor.models.against.currentText() == WEAK
    assert not editor.models.curves.pixmap().isNull()

    editor.review()
    main, app.window, app.state = app.window, editor.review_window, editor.review_window.state
    app.activate(app.window)
    app.until(lambda: app.state.results.current)
    given = {}
    for key in "N0N3N1":
        app.settle()
        row = [app.symbols[int(key) - 1]] if key in "31" else []
        given[app.state.document.patent.id] = (
            set(app.state.results.ranking.allocation)
            if key == "N"
            else app.state.bundle.scheme.with_ancestors(row)
        )
        app.press(key)
    app.settle()
    assert "keywords" in app.window.patent.legend.text()
    app.press("Ctrl+R")
    app.until(lambda: editor.state.current == 2)
    app.settle()
    assert [editor.models.against.itemText(at) for at in range(3)] == [AFTER, BEFORE, WEAK]
    assert len(app.state.workspace.find(show="unfinished")) >= 50
    assert not app.dialog
    app.window, app.state = main, main.state

    exported = {name: set() for name in given}
    for row in csv.DictReader(
        cli("decisions", "export", "-", "--scheme", "energy").out.splitlines()
    ):
        exported[row["document_id"]] |= {row["symbol"]} if row["decision"] == "accepted" else set()
    assert exported == given


def review(project, rows, labels_of=truth):
    scheme, records = project.definition.scheme, list(toy.patents(700))
    for row, key in zip(
        rows, project.workspace.add(project.pool[row] for row in rows), strict=True
    ):
        labels = labels_of(records[row])
        project.workspace.decide(
            key, lambda r, s=labels: settle(r, map(Decision, scheme.symbols), s, scheme)
        )


def test_reviews_belong_to_a_class_and_not_to_its_symbol(project, tmp_path):
    review(project, [2])
    project.train()
    project.workspace.export_csv(exported := tmp_path / "reviews.csv")
    root, wind, batteries = project.definition.lines
    project.edit(
        [root, replace(wind, symbol="W"), batteries, SchemeClass("E1", "E", "Keys", "secret")]
    )
    assert "; 0 changed" in project.workspace.import_csv(exported)
    assert project.reviews()[0].verdicts == {"E": True, "W": True, "E2": False}
    assert list(Classifier.open(project.bundle()).rank(WIND).allocation) == ["E", "W"]
    project.edit([root, batteries])
    project.edit([root, batteries, SchemeClass("W", "E", "Inhalers", "inhaler")])
    assert project.reviews()[0].verdicts == {"E": True, "E2": False}
    (reopened := SchemeProject(project.path)).restore_class(wind.id)
    assert reopened.definition.lines[-1] == replace(wind, symbol="W (restored)")
    assert reopened.reviews()[0].labels == ["E", "W (restored)"]


def test_a_removed_parent_comes_back_above_its_children(project):
    root, *children = before = project.definition.lines
    project.edit([replace(child, parent="") for child in children])
    project.restore_class(root.id)
    assert (project.definition.lines, project.removed_classes()) == (before, [])


def test_imported_reviews_teach_with_the_pools_text(project, files, tmp_path):
    review(project, range(15))
    project.workspace.export_csv(exported := tmp_path / "reviews.csv")
    other = SchemeProject.create(files[0])
    other.workspace.import_csv(exported)
    other.set_corpus([files[1]])
    assert other.reviews() == project.reviews()
    assert len(other.reviews()) == 15


def test_a_deleted_patent_leaves_every_pool_and_is_not_queued_again(project, files, home, tmp_path):
    secret = {
        "id": "US1B2",
        "title": "Zyxquark",
        "abstract": "A wind turbine with a zyxquark cell.",
    }
    few = toy.write_lines(tmp_path / "few.jsonl", [secret, *toy.patents(45)])
    for more in (
        [],
        [],
        [
            toy.write_lines(
                tmp_path / "one.jsonl",
                [secret | {"id": "US2B2", "title": "Cell", "abstract": "A fuel cell."}],
            )
        ],
    ):
        project.set_corpus([few, *more])
    project.train()
    review_window = SchemeProject(project.path).workspace
    review_window.back_up()
    project.train()  # the queue is refilled, under new keys
    review_window.delete(keys := review_window.find("zyxquark"))
    assert len(keys) == 1
    assert not any(b"yxquark" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    project.train()
    assert (len(review_window.find()), project.pools()) == (46, {1: 700, 2: 45, 3: 46})
    project.use_pool(1)
    assert len(SchemeProject(project.path).pool) == 700


def test_a_model_that_does_worse_than_the_last_does_not_replace_it(project):
    review(project, range(60))
    assert (project.train(), project.current) == (1, 1)
    root, wind, batteries = project.definition.lines
    project.edit([root, replace(wind, rule="inhaler or signature"), batteries])
    project.workspace.delete(project.workspace.find(show="finished")[8:])
    assert (project.train(), project.current) == (2, 1)
    assert "model 1 stays in use" in project.models()[2]["verdict"]


def test_the_rules_alone_are_used_where_they_do_better(project):
    topics = [words.split() for words in toy.TOPICS.values()]
    project.edit([SchemeClass(f"T{n}", rule=f"{w[2]} adj2 {w[3]}") for n, w in enumerate(topics)])
    # The examiner wants exactly these phrases, and not the topics that the model sees in them.
    unmatched = np.flatnonzero(~project.sample().labels.any(axis=1)).tolist()
    review(project, list({row % 7: row for row in unmatched}.values()), lambda record: [])
    assert (project.train(), project.current) == (1, 2)
    assert project.models()[2]["method"] == "the rules alone"
    rules = Classifier.open(project.bundle())
    assert list(rules.rank("A wind turbine rotor blade.").allocation) == ["T2"]
    assert not rules.rank(
        "The blade of a wind turbine has a spar, an airfoil and a hub."
    ).allocation
