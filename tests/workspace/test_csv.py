import csv
import io
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app import Patent, Workspace
from examiner_app.domain.decision import Decision, Origin, Verdict
from examiner_app.domain.errors import InputError
from examiner_app.workspace import csv_export

AWKWARD = '=1+1, "é"\nsecond line'


def work(workspace, text=AWKWARD):
    (key,) = workspace.add([Patent("US1234567B2", "Secret valve", "Secret abstract")])
    about = {"origin": Origin.MODEL, "title": text, "release": "2025.10", "confidence": 0.25}
    one, two, three = (
        Decision(symbol, rank=rank, views={"words": 0.125}, **about)
        for rank, symbol in enumerate(["H04L9/32", "H04L9/08", "H04L9/00"], 1)
    )
    workspace.decide(
        key,
        lambda review: (
            review.offer([one, two, three])
            .accept(one)
            .substitute(two, Decision("Y02E60/10"))
            .give_reason(two, text)
            .combine([["H04L9/32", "H04L9/08", "H04L9/08"]])
            .annotate(text)
            .finish()
        ),
    )
    return workspace.review(key)


@pytest.fixture
def exported(workspace, tmp_path):
    review, path = work(workspace), tmp_path / "decisions.csv"
    workspace.export_csv(path)
    return review, path


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def imported(path):
    with Workspace(path.with_name("other.sqlite")) as other:
        other.import_csv(path)
        return other.review(other.find()[0])


def test_the_file_is_what_a_spreadsheet_expects(exported):
    content, (header, *rows) = exported[1].read_bytes(), rows_of(exported[1])
    assert content.startswith(b'\xef\xbb\xbf"document_id"')
    assert b"Secret" not in content
    assert (
        rows[0][header.index("title")] == rows[-1][header.index("document_note")] == f"'{AWKWARD}"
    )
    verdicts = [row[header.index("decision")] for row in rows[:4]]
    assert verdicts == ["accepted", "added", "rejected", "unreviewed"]


@settings(max_examples=25)
@given(st.text("=+-@'\",;\t\n 1aé𝛼", max_size=8))
def test_any_text_survives_export_and_import(text):
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "w")) as workspace:
        review, path = work(workspace, text), Path(folder, "d.csv")
        workspace.export_csv(path)
        assert imported(path) == review


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_import_after_a_spreadsheet_saved_it_again(exported, separator, encoding):
    review, path = exported
    header, *rows = rows_of(path)

    def localised(cell):
        cell = re.sub(r"^(\d{4})-(\d\d)-(\d\d)T(.*)Z$", r"\3.\2.\1 \4", cell)
        return re.sub(r"^0\.", "0,", cell)

    with path.open("w", encoding=encoding, newline="") as file:
        rows = [list(map(localised, row)) for row in reversed(rows)]
        heading = [name.replace("_", " ").title() for name in header]
        csv.writer(file, delimiter=separator).writerows(
            [["My export"], [], heading, *rows, [""] * 5]
        )
    assert imported(path) == review


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"rejected"', '"maybe"', "row 4: decision is 'maybe'"),
        ('"later","additional"', '"first","inventive"', "can only be additional"),
        (r"\d{4}-\d\d-\d\dT", "03/04/2027 ", "ambiguous"),
        ("text_hash", "hash", "no header row"),
    ],
)
def test_a_faulty_file_is_named_and_changes_nothing(exported, old, new, said):
    path = exported[1]
    path.write_bytes(re.sub(old, new, path.read_bytes().decode()).encode())
    with Workspace(path.with_name("other.sqlite")) as other:
        with pytest.raises(InputError, match=said):
            other.import_csv(path)
        assert other.find() == []


def test_import_does_not_undo_a_later_decision(workspace, exported):
    path, (key,) = exported[1], workspace.find()
    path.write_bytes(re.sub(rb"\d{4}(-\d\d-\d\dT)", rb"2001\1", path.read_bytes()))
    workspace.decide(key, lambda review: review.accept(Decision("H04L9/08")))
    assert "Kept 1 later decision made here" in workspace.import_csv(path)
    assert workspace.review(key).verdict_on("H04L9/08") is Verdict.ADDED


def test_a_failed_export_leaves_the_old_file(workspace, exported, monkeypatch):
    path, before = exported[1], exported[1].read_bytes()

    def fail(text):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(csv_export, "as_cell", fail)
    with pytest.raises(InputError, match="No space left"):
        workspace.export_csv(path)
    assert path.read_bytes() == before


def test_the_command_filters_and_imports(cli, exported, monkeypatch, tmp_path):
    out = cli("decisions", "export", "-", "--decision", "rejected").out
    assert [row["symbol"] for row in csv.DictReader(io.StringIO(out))] == ["H04L9/08"]
    assert "Wrote 0 rows" in cli("decisions", "export", "-", "--until", "2001-01-01").err
    monkeypatch.setenv("EXAMINER_HOME", str(tmp_path / "second"))
    assert "1 changed" in cli("decisions", "import", exported[1]).err
    assert "0 changed" in cli("decisions", "import", exported[1]).err
