import csv

import made_files
import pypdfium2
import pytest
import toy
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QApplication, QFileDialog

from examiner_app.domain.ranking import Role


def follow(page, text):
    """As a click on the link with this text."""
    page.anchorClicked.emit(QUrl(page.document().find(text).charFormat().anchorHref()))


def test_a_draft_goes_from_paste_to_sheet_by_keyboard(launch, ruled_bundle, tmp_path, monkeypatch):
    app = launch(bundle=ruled_bundle)
    app.paste(toy.TWO_INVENTIONS)
    labels, claims = app.window.labels, app.window.claims
    assert "different fields: claim 1 in H01M; claim 6 in H04L" in labels.summary.text()
    app.press("Esc", "L")
    assert "Characterising part: a pump drives" in claims.parts.toPlainText()
    app.press("A")
    assert "No accepted symbol covers claims 6-7" in labels.summary.text()
    app.press("Down", "Down", "Down")
    assert "Claims 3-4: cancelled" in claims.parts.toPlainText()
    app.press("Down")
    assert (labels.rows[0].section, app.state.results.symbol) == ("Claim 6", "H04L9/3247")
    app.press("A", "Down", *["Right"] * (1 + claims.model.symbols.index("H01M10/613")), "Space")
    assert app.state.decisions.review.decisions["H01M10/613"].support == "claims 1-2, 5, 7"
    assert "No accepted symbol" not in labels.summary.text()
    app.press("Ctrl+Z", "Ctrl+Shift+Z", "L", "N")
    assert app.state.decisions.review.finished

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "s.pdf"), ""))
    app.press("Ctrl+P", "Ctrl+Return")
    (page,) = pypdfium2.PdfDocument(tmp_path / "s.pdf")
    sheet = " ".join(page.get_textpage().get_text_range().split())
    for said in (
        "H01M 10/613",
        "first",
        "claims 1-2, 5, 7",
        "IPC H04L 9/32",
        "Cooling <b>them</b>",
    ):
        assert said in sheet
    assert ("2025.05" in sheet, app.state.workspace.reviewer in sheet) == (True, True)
    assert "battery pack" not in sheet
    app.press("Ctrl+P", "Alt+Q", "Alt+C")
    app.until_closed()
    assert "Claim 1: “1. A battery pack" in QApplication.clipboard().text()
    QApplication.clipboard().clear()

    app.state.workspace.export_csv(tmp_path / "d.csv")
    rows = csv.DictReader((tmp_path / "d.csv").read_text("utf-8-sig").splitlines())
    assert next((row["supporting_claims"], row["ipc"]) for row in rows) == (
        "claims 1-2, 5, 7",
        "H01M10/613",
    )


def test_finishing_quotes_a_broken_rule_which_a_reason_overrules(launch, ruled_bundle):
    app = launch(bundle=ruled_bundle)
    app.paste(toy.BATTERY)
    app.press("Esc")
    for symbol in ("H01M10/613", "F03D7/00", "Y02E60/10"):
        app.state.results.select(symbol)
        app.press("A")
    app.press("N")
    assert "H01M 10/613: Cooling a turbine F03D7/00" in app.dialog.findings.toPlainText()
    app.press("Return")
    assert "Give a reason" in app.dialog.notice.text()
    assert not app.state.decisions.review.finished
    app.type("Two embodiments")
    app.press("Return")
    review = app.state.decisions.review
    assert (review.finished, review.decisions["H01M10/613"].reason[-15:]) == (
        True,
        "Two embodiments",
    )


def test_notes_show_with_links_back_and_forward(launch, ruled_bundle):
    app = launch(bundle=ruled_bundle)
    app.paste(toy.BATTERY)
    page, results = app.window.evidence.page, app.state.results
    app.press("Esc")
    results.select("H01M10/613")
    app.settle()
    assert "Plates go here." in page.toPlainText()
    assert "a fluid" not in page.toPlainText()
    app.press("Z")
    assert "coolant: a fluid" in page.toPlainText()
    follow(page, "F03D 7/00")
    app.settle()
    assert "from F03D\nIn this subclass it is mandatory" in page.toPlainText()
    assert "Required codes for F03D 7/00" in page.toPlainText()
    app.press("Alt+Left")
    assert results.symbol == "H01M10/613"
    app.press("Alt+Right")
    assert results.symbol == "F03D7/00"


def test_a_selection_is_ranked_beside_the_document_and_words_are_found(launch):
    app = launch()
    app.paste(toy.TWO_INVENTIONS)
    editor, before = app.window.patent.editor, app.symbols
    app.press("Ctrl+F")
    app.type("DIGITAL signature")
    assert editor.textCursor().selectedText() == "digital\u2029signature"
    app.press("Esc", "Ctrl+R")
    app.settle()
    assert (app.symbols[0], app.symbols[5:]) == ("H04L9/3247", before)
    app.press("Esc", "Shift+L", "Ctrl+F")
    assert app.symbols == before
    app.type("plate")
    counts = []
    for key in ("Return", "F3", "Return", "Shift+Return"):
        counts.append(app.window.patent.find_bar.count.text())
        app.press(key)
    assert counts == ["1 of 3", "2 of 3", "3 of 3", "1 of 3"]
    assert editor.toPlainText() == toy.TWO_INVENTIONS


def test_groups_are_compared_and_a_similar_patents_symbols_taken_over(launch):
    app = launch()
    app.paste(toy.SIGNATURE)
    app.press("Esc", "V")
    app.settle()
    one, other = (page.toPlainText() for page in app.dialog.pages)
    assert (one.startswith("H04L 9/3247"), other.startswith("H04L 9/")) == (True, True)
    assert "signature" in one.split("over the other\n")[1].split("\n")[0]
    app.press("Esc", "M")
    app.until(lambda: app.dialog)
    app.activate(app.dialog)
    assert "Abstract\nA " in app.dialog.text.toPlainText()
    app.press("Space", "Down", "Space", "Ctrl+Return")
    assert app.state.decisions.review.allocation == {
        "H04L9/3247": Role.FIRST,
        "H04L9/32": Role.INVENTIVE,
    }


def test_evidence_leads_to_its_page_of_the_pdf(launch, tmp_path):
    def page(*lines):
        return "", [line for line in lines for line in (line, "")], []

    cells = "the lithium battery cells lie on a cooling plate with coolant"
    filler = [f"Paragraph {n} says that a housing has a wall and a lid on it." for n in range(8)]
    (path := tmp_path / "draft.pdf").write_bytes(
        made_files.pdf(
            page("Housing", "Description", *filler),
            page(
                "Claims",
                f"1. A battery pack in which {cells}.",
                f"2. The pack of claim 1: {cells}.",
            ),
        )
    )
    app = launch(path)
    app.settle()
    app.state.results.select("H01M10/613")
    app.press("Esc", "B")
    app.settle()
    pages = app.window.pages
    assert (pages.isVisible(), pages.position.text()) == (True, "Page 2 of 2")
    assert pages.picture.pixmap().width() == pytest.approx(pages.view.viewport().width(), abs=2)
    path.rename(moved := tmp_path / "moved.pdf")
    app.press(",")
    app.settle()
    assert "draft.pdf has moved" in pages.picture.text()
    app.window.file_commands.open_files([moved])
    app.settle()
    app.until(lambda: pages.position.text() == "Page 1 of 2")


@pytest.mark.parametrize(("name", "subclass"), [("german", "F2"), ("french", "F01D")])
def test_a_german_or_french_draft_goes_from_paste_to_export(
    launch, shared, tmp_path, monkeypatch, name, subclass
):
    app, text = launch(bundle=None), (shared / f"cases/drafts/{name}.txt").read_text("utf-8")
    app.paste(text)
    shaded = [mark.cursor.selectedText() for mark in app.window.patent.editor.extraSelections()]
    assert {"Verdampfer", "turbine"} & set(shaded)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "d.csv"), ""))
    app.press("Esc", "P", "N", "Ctrl+E", "Ctrl+Return")
    app.settle()
    first = next(csv.DictReader((tmp_path / "d.csv").read_text("utf-8-sig").splitlines()))
    assert (first["symbol"][: len(subclass)], first["first_or_later"]) == (subclass, "first")
    assert first["supporting_claims"].startswith("claim")
