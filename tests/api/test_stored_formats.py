"""What earlier releases stored opens whole.

data/formats-1-3-1.tar.xz is a data folder with workspace format 1, bundle format 3 and own scheme
format 1, of toy text and toy weights.
"""

import shutil
from pathlib import Path

import pytest
import toy

from examiner_app import Classifier, SchemeProject, Workspace
from examiner_app.domain.ranking import Role
from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.readers.segmenter import read_text


@pytest.fixture(autouse=True)
def stored(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "data/formats-1-3-1.tar.xz", home)


def test_the_workspace(home):
    with Workspace() as workspace:
        review = workspace.review(1)
        assert workspace.patent(1) == read_text(toy.BATTERY)
        assert review.allocation == {"H01M10/613": Role.FIRST, "Y02E60/10": Role.ADDITIONAL}
        assert review.decisions["H01M10/625"].reason == "No vehicle is claimed"
        assert review.combinations == (("H01M10/613", "H01M10/625"),)
        assert (review.note, review.finished, len(workspace.history(1))) == ("Née “x”", True, 4)
        assert (workspace.reviewer, workspace.find("cooled")) == ("Ada", [1])
        assert workspace.add([workspace.patent(2), read_text(toy.SIGNATURE)]) == [2, 4]
        assert workspace.import_csv(home / "decisions.csv").endswith("2 patents; 0 changed.")
        workspace.delete([1])
    assert not any(b"lithium" in file.read_bytes() for file in (home / "workspace").iterdir())


def test_the_bundle(sources):
    old = Classifier.open()
    top = {label.symbol: label.confidence for label in old.rank(toy.SIGNATURE, top=3).labels}
    assert top == pytest.approx({"H04L9/3247": 1, "H04L9/32": 1, "H04L9/08": 0.998}, abs=0.01)
    assert old.evidence("", "H01M10/613").covers.startswith("Taking heat out")
    rebuilt = Classifier.build(scheme=sources["scheme"])
    assert (rebuilt.about.patents, rebuilt.about.model) == (210, old.about.model)


def test_the_own_scheme(home):
    project = SchemeProject(home / "schemes/energy")
    root, wind, batteries = project.definition.lines
    assert batteries.rule.endswith('or near infrared or coated "with" gold')
    assert (project.patents, project.current) == (210, 2)
    assert Classifier.open(project.bundle()).rank("wind turbine rotor blade spar").groups == (
        pytest.approx({"E": 1, "E1": 1, "E2": 0.071}, abs=0.002)
    )
    project.edit([root, SchemeClass("W", "E", wind.title, wind.rule), batteries])
    assert [review.labels for review in project.reviews()] == [[]] * 4 + [["E", "W"], ["E", "E2"]]
    assert project.train() == 3
    assert "for the last model" in project.models()[3]["verdict"]
