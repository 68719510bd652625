import csv
import json

import pytest
import toy

from examiner_app import Classifier
from examiner_app.domain.decision import Decision
from examiner_app.domain.ranking import Role
from examiner_app.domain.revisions import changes_between, summarise
from examiner_app.readers.segmenter import read_text
from examiner_app.readers.title_list import read_title_list

OLD = (
    toy.OUTLINE.replace("H04L9/3247|2|{by digital signatures}\n", "")
    .replace("H01M10/613|2|Cooling <b>them</b>", "H01M10/699|2|Cooling")
    .replace("Syringes", "Piston syringes")
)


@pytest.fixture
def revised(cli, sources, workspace, tmp_path):
    """Two patents decided under an old release, and then the new one imported."""
    cli("build", "--scheme", toy.write_scheme(tmp_path / "old.zip", OLD, "20220201"))
    given = {
        toy.BATTERY: "H01M10/699",
        toy.SIGNATURE: "H04L9/32",
        "Syringe needle guard": "A61M5/178",
    }
    for key, symbol in zip(workspace.add(map(read_text, given)), given.values(), strict=True):
        workspace.decide(
            key, lambda review, s=symbol: review.accept(Decision(s, release="2022.02")).finish()
        )
    return cli("build", "--scheme", sources["scheme"])


def test_a_newer_release_shows_its_changes_and_queues_decisions(cli, revised, sources, workspace):
    assert "Since 2022.02: 2 added, 1 removed, 1 retitled, 2 gained children" in revised.err
    cli("build", "--definitions", sources["definitions"])
    changes = {row["symbol"]: row for row in csv.DictReader(cli("changes").out.splitlines())}
    assert (changes["A61M5/178"]["old_title"], changes["H01M10/699"]["change"]) == (
        "Piston syringes",
        "removed",
    )
    queue = map(json.loads, cli("decisions", "outdated").out.splitlines())
    assert [(old["symbol"], old["change"], old["successors"][0]["symbol"]) for old in queue] == [
        ("H01M10/699", "removed", "H01M10/613"),
        ("H04L9/32", "gained children", "H04L9/3247"),
    ]
    assert workspace.review(1).decisions["H01M10/699"].release == "2022.02"


def test_a_group_that_the_model_never_saw_is_ranked_by_its_title(tmp_path):
    outline = toy.OUTLINE.replace(
        "F03D7/00", "F03D1/0999|2|Lightning protection for blades\nF03D7/00"
    )
    classifier = Classifier.build(
        tmp_path / "b", scheme=toy.write_scheme(tmp_path / "n.zip", outline, "20270101")
    )
    ranking = classifier.rank(
        "A lightning receptor protects a wind turbine blade from lightning strikes."
    )
    assert ranking.find("F03D1/0999")[0] <= 2


def test_reclassifying_in_the_window(launch, revised, workspace):
    app = launch(bundle=None)
    app.window.commands["What changed"].trigger()
    app.settle()
    app.dialog.words.setText("REMOVED h01m")
    assert app.dialog.model.stringList() == ["2025.05  removed  H01M 10/699  Cooling"]
    app.dialog.accept()
    app.until_closed()
    app.window.docket.shows.setCurrentText("To reclassify")
    app.settle()
    assert app.window.docket.model.keys == [1, 2]
    app.press("Alt+Down")
    for successor in ("H01M10/613", "H04L9/32"):  # the second stays where it is
        app.settle()
        rows = app.window.labels.rows
        app.window.labels.list.setCurrentRow(
            next(at for at, row in enumerate(rows) if row.replaces and row.symbol == successor)
        )
        app.press("Esc", "A", "N")
    assert workspace.review(1).allocation == {"H01M10/613": Role.FIRST}
    assert workspace.review(1).decisions["H01M10/699"].release == "2022.02"
    assert workspace.outdated(Classifier.open().reclassifier.history) == []


def test_the_real_changes_from_2022_to_2025(shared):
    old, new = (
        read_title_list(shared / f"scheme/CPCTitleList{release}.zip")
        for release in (202202, 202505)
    )
    assert summarise(changes_between(old, new)).startswith("5,865 added, 5,348 removed")


def test_doctor_and_the_about_box(cli, launch, bundle, home):
    report, app = cli("doctor", "--bundle", bundle).out, launch()
    app.window.commands["About Examiner"].trigger()
    app.until(lambda: app.dialog)
    assert report.strip() == f"{app.dialog.text()}\n\n{app.dialog.detailedText()}"
    assert all(
        said in report for said in (str(home), str(bundle), "Device: ", "210 patents", "LGPL")
    )
    assert cli("doctor", "--bundle", home).failed
