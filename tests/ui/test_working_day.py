import csv
import os
import socket
import sys

import pytest
import toy
from PySide6.QtWidgets import QFileDialog

from examiner_app import Workspace
from examiner_app.domain.decision import Verdict
from examiner_app.domain.ranking import Role

WATCHER = """
import os, sys
def watch(event, arguments):
    if event.startswith("socket.") and (log := os.environ.get("SOCKET_LOG")):
        with open(log, "a") as file:
            print(event, file=file)
sys.addaudithook(watch)
"""


@pytest.fixture
def socket_log(tmp_path, monkeypatch):
    """Python's audit events for sockets, from this process and from the worker."""
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("SOCKET_LOG", str(tmp_path / "sockets.log"))
    exec(WATCHER, {})
    return tmp_path / "sockets.log"


def native_sockets(app):
    """Also those that a library opened without Python."""
    if sys.platform != "linux":
        return set()
    folders = [f"/proc/{pid}/fd" for pid in ("self", app.state.runner.worker.process.pid)]
    links = (os.path.realpath(f"{folder}/{fd}") for folder in folders for fd in os.listdir(folder))
    return {link.rpartition("/")[2] for link in links if "socket:" in link}


def test_a_day_by_keyboard_opens_no_socket(launch, socket_log, tmp_path, monkeypatch):
    records = [record | {"cpc": [], "first": None} for record in toy.patents(20, seed=3)]
    docket, export = toy.write_lines(tmp_path / "docket.jsonl", records), tmp_path / "day.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(docket)], ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(export), ""))
    app, expected = launch(), {}
    inherited = native_sockets(app)

    def accept_proposals(count):
        for _ in range(count):
            app.settle()
            expected[app.state.document.patent.id] = dict(app.state.results.ranking.allocation)
            app.press("P", "N")

    app.press("Ctrl+O")
    app.settle()
    top, second = app.symbols[:2]
    app.press("N")
    assert "exactly one first symbol" in app.window.status.currentMessage()
    app.press("A", "R", "K")
    app.type("y02e 60/10")
    app.press("Return")
    app.until_closed()
    app.press("F")
    assert "can only be additional" in app.window.status.currentMessage()
    app.press("C")
    app.type(f"{top}, F03D 7/00")
    app.press("Ctrl+Return", "T")
    app.type('See claim 2, "sleeve"')
    app.press("Ctrl+Return", "N")
    expected[records[0]["id"]] = {top: Role.FIRST, "Y02E60/10": Role.ADDITIONAL}

    app.settle()
    app.press("F", "E")
    app.type("inhalers")
    app.press("Return")
    app.until_closed()
    app.press("N")
    expected[records[1]["id"]] = {"A61M15/00": Role.FIRST}
    accept_proposals(8)
    app.press("Ctrl+Z", "Ctrl+Z")
    assert (app.state.document.patent.id, app.state.decisions.review.allocation) == (
        records[9]["id"],
        {},
    )
    app.press("Ctrl+Y")
    assert native_sockets(app) <= inherited
    app.press("Ctrl+Q")

    app = launch()
    app.settle()
    assert app.state.document.patent.id == records[9]["id"]
    app.press("N")
    accept_proposals(10)
    assert "No other patent is waiting" in app.window.status.currentMessage()
    app.press("Ctrl+E", "Ctrl+Return")
    app.until(export.exists)

    with export.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not row["c_set"]]
    found = {record["id"]: {} for record in records}
    for row in rows:
        if role := row["first_or_later"].replace("later", row["inventive_or_additional"]):
            found[row["document_id"]][row["symbol"]] = Role(role)
    assert found == expected
    assert {row["document_status"] for row in rows} == {"finished"}
    assert next(row["decision"] for row in rows if row["symbol"] == second) == "rejected"
    with Workspace(tmp_path / "colleague.sqlite") as other:
        other.import_csv(export)
        ours = app.state.workspace
        assert list(map(other.review, other.find())) == list(map(ours.review, ours.find()))
    assert native_sockets(app) <= inherited
    assert not socket_log.exists()
    socket.socket().close()
    assert socket_log.exists()  # the watcher does see one


def test_two_windows_keep_each_others_decisions(launch, tmp_path):
    (draft := tmp_path / "draft.txt").write_text(toy.BATTERY)
    one, two = launch(draft), launch(draft)
    one.settle()
    two.settle()
    first, second = one.symbols[:2]
    one.activate(one.window)
    one.press("Esc", "R")
    two.activate(two.window)
    two.press("Esc", "Down", "D")
    one.activate(one.window)
    one.press("Ctrl+Z")
    verdicts = [
        one.state.workspace.review(one.state.document.key).verdict_on(s) for s in (first, second)
    ]
    assert verdicts == [Verdict.UNREVIEWED, Verdict.DEFERRED]


def test_the_docket_filters_sorts_and_deletes(launch, tmp_path):
    app = launch(toy.write_lines(tmp_path / "docket.jsonl", toy.patents(14, seed=4)))
    app.settle()
    docket = app.window.docket
    docket.table.horizontalHeader().setSortIndicator(
        3, docket.table.horizontalHeader().sortIndicatorOrder()
    )
    app.settle()
    confidences = [docket.model.entry(key).confidence for key in docket.model.keys]
    assert confidences == sorted(confidences)
    docket.words.setText("f03d")
    app.settle()
    assert len(docket.model.keys) == 4
    app.press("Ctrl+5", "Ctrl+A", "Ctrl+Del")
    (delete,) = (b for b in app.dialog.buttons() if b.text() == "&Delete")
    app.click(delete)
    app.settle()
    assert len(app.state.workspace.find()) == 10
