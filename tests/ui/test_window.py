import shutil

import toy
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
)

from examiner_app.domain.ranking import Ranking
from examiner_app.domain.scheme import Level
from examiner_app.ui.shell.crash import handle_exception
from examiner_app.ui.widgets.theme import DARK, colours
from examiner_app.views.registry import view_names


def test_a_pasted_patent_is_ranked_lit_and_explained(launch):
    app = launch()
    app.paste(toy.SIGNATURE.replace("A sender", "𝛼𝛼 A sender").replace("\n", "\r\n"))
    window, tree = app.window, app.window.scheme.tree
    assert app.symbols[0] == "H04L9/3247"
    assert set(window.labels.rows[0].views) == set(view_names())
    assert tree.currentItem().text(0).startswith("H04L 9/3247")
    assert tree.currentItem().text(1).endswith("%")
    coloured = {mark.cursor.selectedText() for mark in window.patent.editor.extraSelections()}
    assert {"signature", "digital"} <= coloured
    assert "by the cross" not in window.patent.legend.text()
    app.press("Esc", "G")
    app.settle()
    assert all(f"by the {view}" in window.patent.legend.text() for view in ("words", "cross"))
    assert "Similar patents with this symbol" in window.evidence.page.toPlainText()

    app.press("Esc", "Down")
    assert tree.currentItem().text(0).replace(" ", "").startswith(app.symbols[1])
    tree.setCurrentItem(tree.items[app.state.bundle.scheme.nodes[app.symbols[2]]])
    assert window.labels.list.currentRow() == 2

    app.press("Ctrl+N")
    app.type("hello")
    app.until(lambda: "Nothing to classify" in window.labels.summary.text())
    assert not app.symbols
    app.type(" wind turbine rotor blade with a spar")
    app.until(lambda: app.symbols[:1] == ["F03D1/06"])
    assert len(app.state.workspace.find()) == 1  # the first draft was kept


def test_a_sample_ranks_with_nothing_imported_then_the_scheme_is_imported(launch, sources):
    app = launch(bundle=None)
    app.window.commands["Battery cooling"].trigger()
    app.settle()
    assert "H01M10/613" in app.symbols
    app.click(app.window.status.get_scheme)
    app.dialog.local.click()
    app.dialog.titles.set_paths([sources["corpus"][0]])
    app.click(app.dialog.confirm)
    app.until(lambda: "not a readable zip" in app.dialog.notice.text())
    app.dialog.titles.set_paths([sources["scheme"]])
    app.click(app.dialog.confirm)
    app.until(lambda: app.state.bundle.scheme.official)
    app.click(app.dialog.confirm)
    app.settle()
    app.state.results.select("H01M10/613")
    assert "Cooling <b>them</b>" in app.window.evidence.page.toPlainText()


def test_search_siblings_scope_and_level(launch):
    app = launch()
    app.paste(toy.BATTERY)
    app.press("Ctrl+Shift+F")
    app.type("distributing ke")
    app.press("Return")
    app.until(lambda: app.state.results.symbol == "H04L9/08")
    app.settle()
    assert app.window.scheme.tree.items[app.state.bundle.scheme.nodes["H04L9/32"]].text(1)
    app.press("Up", "W")
    app.settle()
    assert {row.symbol[:4] for row in app.window.labels.rows if row.rank} == {"H04L"}
    app.press("Shift+W", "Alt+3")
    app.settle()
    assert (app.state.results.request.level, app.symbols[0] in ("H01M", "Y02E")) == (
        Level.SUBCLASS,
        True,
    )
    app.state.results.select("H01M")
    app.press("X")
    app.settle()
    assert "H01M" not in app.symbols


def test_refining_never_moves_the_selected_row(launch):
    app = launch()
    app.paste(toy.BATTERY)
    app.press("Esc", "Down", "Down")
    before = app.symbols
    app.state.results.ranking = Ranking(app.state.results.ranking.labels[::-1])
    app.state.results.ranked.emit(True)
    assert app.symbols[2] == before[2] == app.state.results.symbol
    assert app.symbols[0] == before[9]


def test_dropped_files_open_and_faults_are_named(launch, tmp_path):
    (good := tmp_path / "good.txt").write_text(f"{toy.BATTERY}\nCPC: A61M 15/00; H01M 10/613")
    (bad := tmp_path / "<b>bad.txt").write_bytes(b"")
    app, files = launch(), QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path)) for path in (bad, good)])
    kinds = Qt.DropAction.CopyAction, files, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), *kinds))
    app.settle()
    assert "<b>bad.txt is empty" in app.dialog.text()
    printed = [row.spoken() for row in app.window.labels.rows if row.section.startswith("Printed")]
    assert ["review" in row for row in printed] == [True, False]
    assert app.state.workspace.find(show="doubted") == [app.state.document.key]


def test_every_control_has_a_name_and_the_window_fits_a_small_screen(launch):
    app = launch()
    app.paste(toy.BATTERY)
    app.window.commands["Dark"].trigger()
    kinds = QAbstractButton, QAbstractScrollArea, QComboBox, QLineEdit
    controls = [w for kind in kinds for w in app.window.findChildren(kind) if w.isVisible()]
    unnamed = [w for w in controls if not (w.accessibleName() or isinstance(w, QHeaderView))]
    assert len(controls) > 10
    assert [w for w in unnamed if not (isinstance(w, QAbstractButton) and w.text())] == []
    assert app.window.minimumSizeHint().width() < 1366
    assert app.window.minimumSizeHint().height() < 700
    assert colours() is DARK


def test_a_damaged_bundle_is_reported_and_the_window_still_ranks(launch, bundle, tmp_path):
    damaged = shutil.copytree(bundle, tmp_path / "damaged")
    next(damaged.glob("content-*/usage.npy")).unlink()
    app = launch(bundle=damaged)
    assert "damaged" in app.dialog.text()
    app.dialog.accept()
    app.until_closed()
    app.paste(toy.SIGNATURE)
    assert "H04L9/3247" in app.symbols


def test_errors_keep_the_work_and_log_no_text(launch, home):
    app = launch()
    app.paste(toy.BATTERY)
    app.press("Esc", "A")
    try:
        raise ValueError(app.state.document.patent.abstract)
    except ValueError as error:
        handle_exception(app.window, ValueError, error, error.__traceback__)
    assert "decisions are saved" in app.dialog.text()
    assert "ValueError" in (home / "errors.log").read_text()
    assert "lithium" not in (home / "errors.log").read_text()
    app.dialog.setObjectName("")
    app.dialog.accept()
    app.until_closed()

    app.state.runner.worker.process.kill()
    app.qtbot.wait(300)
    app.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text().replace(" ", "") == app.symbols[0]
    app.paste(toy.SIGNATURE)
    assert app.symbols[0] == "H04L9/3247"


def test_colours_follow_leaps_through_a_long_description(launch):
    user, paragraph = launch(), " ".join(toy.SIGNATURE.split()[3:])
    user.paste(f"{toy.SIGNATURE}\nDescription\n" + f"{paragraph} {paragraph}\n" * 300)
    editor = user.window.patent.editor
    bar = editor.verticalScrollBar()

    def coloured_in_view():
        view = editor.viewport().rect()
        return any(view.intersects(editor.cursorRect(s.cursor)) for s in editor.extraSelections())

    for tenths in (7, 2, 9, 4, 10, 0):
        bar.setValue(bar.maximum() * tenths // 10)
        user.until(coloured_in_view)
