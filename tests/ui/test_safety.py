import tempfile

import pytest
import toy
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from examiner_app import Patent, Workspace
from examiner_app.domain.decision import Decision, Verdict
from examiner_app.domain.ranking import Role
from examiner_app.readers.segmenter import read_text
from examiner_app.storage.locations import default_workspace
from examiner_app.ui.background import jobs


def type_at_the_end(app, text):
    app.press("Ctrl+1", "Ctrl+End")
    app.type(text)
    app.settle()


def delete(app):
    app.press("Ctrl+Del")
    app.click(next(button for button in app.dialog.buttons() if button.text() == "&Delete"))


def test_neither_a_stray_key_nor_a_draft_changes_a_files_patent(launch, tmp_path):
    records = [{"id": "US1B2", "title": "Display device"}, {"id": "US2B2", "title": "Heat pump"}]
    app = launch(toy.write_lines(tmp_path / "list.jsonl", records))
    app.settle()
    workspace = app.state.workspace
    type_at_the_end(app, "x")
    app.press("Ctrl+S")
    assert app.window.patent.name.text() == "✎ US1B2"
    app.press("Ctrl+Shift+R")
    assert (app.state.document.key, app.window.patent.editor.toPlainText()) == (1, "Display device")
    app.press("Ctrl+N")
    type_at_the_end(app, "Display device")
    type_at_the_end(app, " with a hinge")
    app.press("Ctrl+S")
    type_at_the_end(app, "z")
    app.press("Ctrl+Shift+R")
    assert [workspace.patent(key).title for key in workspace.find()] == [
        *("Display device", "Heat pump", "Display devicex", "Display device with a hinge")
    ]
    app.press("Esc", "H")
    assert "with a hingez" in app.dialog.page.toPlainText()


def test_what_one_window_deletes_another_does_not_bring_back(launch, home, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    one, draft = launch(), toy.BATTERY.replace("pump", "zyxquark pump")
    one.paste(draft)
    one.press("Ctrl+S")
    one.state.workspace.back_up()
    two = launch()
    two.paste(draft)
    type_at_the_end(two, "More")
    one.activate(one.window)
    delete(one)
    one.settle()
    assert two.window.close()
    assert one.state.workspace.find() == []
    files = [path for folder in (home, temporary) for path in folder.rglob("*") if path.is_file()]
    assert not any(b"zyxquark" in path.read_bytes() for path in files)


@pytest.mark.parametrize("way_out", ["stop", "close"])
def test_stop_and_close_drop_nothing(launch, workspace, tmp_path, monkeypatch, way_out):
    decided, doomed = workspace.add([Patent(title="Valve"), Patent(title="Pump")])
    workspace.decide(decided, lambda review: review.accept(Decision("H04L9/32")))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    count, app = 40_000 if way_out == "stop" else 3000, launch()
    file_commands = app.window.file_commands
    file_commands.open_files([toy.write_lines(tmp_path / "many.jsonl", toy.patents(count))])
    app.until(lambda: app.state.document.key)
    file_commands.export_decisions()
    app.dialog.submit()
    file_commands._run(jobs.delete, [doomed])
    if way_out == "stop":
        said = []
        file_commands.said.connect(said.append)
        app.window.status.stop.clicked.emit()
        app.until(lambda: not file_commands.busy)
        (stopped,) = (text for text in said if text.startswith("Stopped after"))
        count = int(stopped.split()[2].replace(",", ""))
        assert 0 < count < 40_000
    else:
        assert not app.window.close()
        app.until(lambda: not app.window.isVisible())
    assert len(workspace.find()) == 1 + count
    assert workspace.entry(doomed) is None
    assert "H04L9/32" in (tmp_path / "out.csv").read_text("utf-8")


def test_duplicates_and_conflicts_are_said(launch, workspace, tmp_path, monkeypatch):
    (draft := tmp_path / "a.txt").write_text(toy.BATTERY)
    app, said = launch(), []
    app.window.status.messageChanged.connect(said.append)
    app.window.file_commands.open_files([draft, draft])
    app.until(lambda: any("not added again: 1 (a.txt)" in message for message in said))
    app.settle()
    app.press("A")
    workspace.export_csv(earlier := tmp_path / "earlier.csv")
    app.press("Up", "R")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(earlier), ""))
    app.press("Ctrl+I")
    app.until(lambda: app.dialog)
    assert "a.txt: Not taken from the file" in app.dialog.text()
    assert workspace.review(1).verdict_on(app.symbols[0]) is Verdict.REJECTED


def test_an_earlier_decision_is_listed_and_a_lease_cannot_be_accepted(launch):
    app = launch()
    app.paste(toy.BATTERY)
    app.press("Esc", "P", "N")
    allocation = app.state.decisions.review.allocation
    app.paste(toy.BATTERY.replace("pump", "small pump"))
    rows = [row for row in app.window.labels.rows if row.section.startswith("Your earlier")]
    assert [row.symbol for row in rows] == list(allocation)
    app.paste("The Tenant shall pay the rent monthly, and shall not sublet the flat or its garage.")
    app.press("Esc", "P")
    assert "does not look like" in app.window.status.currentMessage()
    assert not app.state.decisions.review.started


def test_a_damaged_workspace_is_restored_at_the_start(launch):
    with Workspace() as workspace:
        (key,) = workspace.add([read_text(toy.BATTERY)])
        workspace.decide(key, lambda review: review.accept(Decision("H01M10/613")))
    default_workspace().write_bytes(b"damage" * 999)
    said, user = [], QTimer(interval=20)

    def answer():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            said.append(box.text())
            (box.defaultButton() or box.buttons()[0]).click()

    user.timeout.connect(answer)
    user.start()
    app = launch()
    user.stop()
    assert ["newest backup is of" in said[0], "Restored" in said[1]] == [True, True]
    app.until(lambda: app.window.docket.model.keys == [key])
    assert app.state.workspace.review(key).allocation == {"H01M10/613": Role.FIRST}


def test_every_window_and_dialog_fits_a_small_screen(launch, tmp_path):
    long = "A very long name " * 12
    record = next(toy.patents(1)) | {"id": long}
    app = launch(toy.write_lines(tmp_path / "a.jsonl", [record]))
    app.settle()
    window = app.window
    window.status.bundle.setText(long)
    window.status.get_scheme.show()
    window.status.show_progress(long, 1, 2)
    window.own_schemes.start("green-plastics")
    app.settle()
    shown = [window, *window.own_schemes.editors.values()]
    for command in (
        *("Correct the sections", "Export decisions", "Reviewer's name", "Combination sets"),
        *("Add any symbol", "Note", "History", "Import the scheme or a corpus", "Keys", "Delete"),
        "About Examiner",
    ):
        window.commands[command].trigger()
    window.file_commands.open_files([tmp_path / f"{long}{n}" for n in range(30)])
    app.settle()
    shown += window.findChildren(QDialog)
    assert len(shown) == 14
    for widget in shown:
        size = widget.size() if isinstance(widget, QDialog) else widget.minimumSizeHint()
        assert (size.width() <= 1280, size.height() <= 700) == (True, True), widget.windowTitle()
