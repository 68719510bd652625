"""A landscape, from a search site's export to the answer, in the real window."""

import openpyxl
import pytest
import toy
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from examiner_app import SchemeProject


@pytest.fixture
def pick(monkeypatch):
    def choose(path):
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    return choose


def open_editor(app, source=None):
    app.window.own_schemes.start(source)
    app.settle()
    app.activate(editor := list(app.window.own_schemes.editors.values())[-1])
    return editor


def show(app, editor, page):
    editor.tabs.setCurrentWidget(page)
    app.settle()
    return page


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def test_from_a_lens_export_to_the_tagged_workbook_and_a_chart(launch, lens, pick, tmp_path):
    editor = open_editor(app := launch())
    assert not editor.tabs.isTabEnabled(editor.tabs.indexOf(editor.answer))
    pick(lens)
    editor.choose_patents()
    classes = editor.classes
    classes.fields["title"].selectAll()
    QTest.keyClicks(classes.fields["title"], "Wind")
    QTest.keyClicks(classes.description, "Rotors and controls of wind turbines")
    classes.flush()
    app.settle()
    assert "turbine" in classes.examples.toPlainText()
    assert (classes.sources.item(0, 0).text(), classes.sources.item(0, 1).text()) == (
        "description",
        "60",
    )
    classes.add_class(beneath=False)
    QTest.keyClicks(classes.fields["places"], "h01m 10/00")

    answer = show(app, editor, editor.answer)
    assert [(bar.label, bar.count) for bar in answer.chart.counts.bars] == [
        ("A Wind", 30),
        ("B", 15),
    ]
    answer.by.setCurrentIndex(1)
    app.settle()
    box = answer.chart.chart.boxes[2]
    QTest.mouseClick(
        answer.chart, Qt.MouseButton.LeftButton, pos=QPoint(int(box.x) + 3, int(box.y) + 40)
    )
    app.settle()
    assert answer.patents.heading.text() == "2003: 6 patents"
    answer.patents.view.selectAll()
    click(answer.patents.confirm)
    next(b for b in editor.findChild(QMessageBox).buttons() if "Record" in b.text()).click()
    app.settle()
    assert [row.decided_by for row in answer.patents.model.rows] == ["review"] * 6

    pick(tmp_path / "tagged")
    answer.save_table()
    answer.save_chart()
    app.settle()
    book = openpyxl.load_workbook(tmp_path / "tagged.xlsx")
    header, *rows = book.worksheets[0].values
    assert (header[3], header[11], len(rows)) == ("Display Key", "Examiner: classes", 210)
    assert [row[11:14:2] for row in rows[15:19]] == [
        ("none", "model"),
        *[("A", "review")] * 2,
        ("B", "review"),
    ]
    assert ("2003", 3) in book["Examiner by year"].values
    image = QImage(str(tmp_path / "tagged.png"))
    assert "#2f86e0" in {image.pixelColor(x, 700).name() for x in range(image.width())}


def test_the_open_patent_is_classified_by_green_plastics(launch):
    app = launch()
    app.paste(
        "Compostable fork\n\nA fork of polylactic acid and starch is broken down by microbes."
    )
    menu = app.window.own_schemes.classify_by
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    app.settle()
    (editor,) = app.window.own_schemes.editors.values()
    results = editor.review_window.state.results
    app.until(lambda: results.current)
    assert "Y02G20/10" in results.ranking.allocation
    assert not editor.review_window.state.workspace.find()
    editor.review_window.commands["Confirm and go to the next"].trigger()
    app.settle()
    assert not app.dialog
    assert "Y02G20/10" in SchemeProject.open("green-plastics").reviews()[0].labels


def test_examples_an_audit_and_a_packed_file(launch, files, lens, pick, tmp_path, cli):
    app = launch()
    app.paste(toy.BATTERY)
    editor = open_editor(app, files[0])
    pick(lens)
    editor.choose_patents()
    editor.classes.classes.setCurrentCell(2, 0)
    _, by_number, from_docket = editor.classes.add_examples.menu().actions()
    from_docket.trigger()
    by_number.trigger()
    app.dialog.numbers.setPlainText("US 7,000,004 B1\nep7000011, US7000018")
    app.dialog.submit()
    app.settle()
    assert editor.classes.example_count.text() == "4 so far"

    disagreements = show(app, editor, editor.disagreements)
    assert "its rule does not match" in disagreements.model.rows[0].why
    audit = show(app, editor, editor.audit)
    click(audit.draw)
    app.settle()
    window = editor.review_window
    for _ in range(30):
        app.until(lambda: window.state.results.current and window.docket.model.keys)
        window.commands["Confirm and go to the next"].trigger()
    window.close()
    app.activate(app.window)
    app.activate(editor)
    app.settle()
    assert audit.heading.text() == "30 of 210 patents are audited"
    assert audit.estimates.item(1, 2).text().startswith("60 (")

    pick(packed := tmp_path / "e.examiner-scheme")
    editor.pack()
    app.dialog.submit()
    app.settle()
    assert "no patent's text" in app.dialog.text()
    app.dialog.close()
    assert open_editor(app, packed).models.history.item(0, 2).text() == "packed"

    # A command's change reaches the open editor, which would otherwise write over it.
    (tags := tmp_path / "tags.csv").write_text("Title,Tags\nDry powder inhaler,Health\n")
    cli("scheme", "import", "energy", tags)
    app.activate(editor)
    app.settle()
    assert editor.classes.lines[-1].symbol == "Health"
