"""From a result list to its tagged table, its counts and its audit."""

import csv
import json
from datetime import datetime

import numpy as np
import openpyxl
import pytest
import toy
from lxml import etree

from examiner_app import SchemeProject, read_patents
from examiner_app.domain.errors import InputError
from examiner_app.own_schemes.answer.audit import draw_sample, estimate
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.disagreement import MODEL, REVIEW, RULE, SIMILAR

CLASSES, DECIDED = "Examiner: classes", "Examiner: decided by"


def read_table(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))
    return [
        ["" if c is None else c for c in row]
        for row in openpyxl.load_workbook(path).worksheets[0].values
    ]


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    return path


def by_heading(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


@pytest.fixture
def listed(files, lens):
    project = SchemeProject.create(files[0])
    project.set_corpus([lens])
    return project


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_the_table_comes_back_whole_with_its_tags(cli, files, lens, tmp_path, home, suffix):
    out, charts = tmp_path / f"tagged{suffix}", tmp_path / "charts"
    reviewed = toy.write_lines(tmp_path / "r.jsonl", [{"id": "US7000000B1", "labels": ["E2"]}])
    outcome = cli(
        "scheme", "tag", files[0], lens, "--out", out, "--reviewed", reviewed, "--charts", charts
    )
    before, after = read_table(lens), read_table(out)
    before[1][-1] = "'=1+1" if suffix == ".csv" else "=1+1"
    assert [row[: len(before[0])] for row in after] == before
    rows = by_heading(after)
    assert [row[CLASSES] for row in rows[:7]] == [
        "E; E2",
        "none",
        "E; E1",
        "E; E1",
        "E; E2",
        "none",
        "none",
    ]
    assert (rows[0][DECIDED], rows[1][DECIDED]) == ("review; review", "model")
    assert {row[DECIDED] for row in rows[2::7]} == {"rule; rule", "model; model"}
    assert "turbine" in rows[2]["Examiner: supporting words"]
    assert all(
        (float(r["Examiner: probability of E1"]) >= 0.5) == ("E1" in r[CLASSES]) for r in rows
    )
    assert outcome.out.splitlines()[2].split() == ["E1", "Wind", "30"]
    assert "ACME CORP" not in (
        drawn := "".join(etree.parse(charts / "by-applicant.svg").getroot().itertext())
    )
    assert "<b>Bolt</b> & Sons" in drawn
    assert not home.exists()
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(out).worksheets[0]["K2"].data_type == "s"
    # Tagged again, it has its own patents only, and one set of our columns.
    cli("scheme", "tag", files[0], out, "--out", again := tmp_path / f"again{suffix}")
    assert (read_table(again)[0], len(read_table(again))) == (after[0], len(after))


def test_a_workbooks_numbers_dates_and_empty_rows_keep_their_kind(cli, files, tmp_path):
    rows = [
        ["Number", "Title", "Filed", "Score", "", "Score"],
        ["EP1000001A1", "Wind turbine rotor blade", datetime(2019, 3, 4), 0.5, True, "<r>x</r>"],
        ["EP1000002A1", "", "unknown", -2, "", "a_x000D_b"],
    ]
    book = openpyxl.Workbook()
    for row in [["My search"], [], *rows]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    other = write_table(
        tmp_path / "more.csv",
        [["Title", "Number", "Own"], ["Battery pack", "EP1000003A1", "9" * 40_000]],
    )
    said = cli(
        "scheme", "tag", files[0], tmp_path / "in.xlsx", other, "--out", tmp_path / "out.xlsx"
    ).err
    header, first, second, third = read_table(tmp_path / "out.xlsx")
    assert (header[:7], first[:5], first[5].strip()) == ([*rows[0], "Own"], rows[1][:5], "<r>x</r>")
    assert (second[:4], second[9]) == (rows[2][:4], "no text to read")
    assert (third[:3], third[7], "cut 1 cell" in said) == (
        ["EP1000003A1", "Battery pack", ""],
        "E; E2",
        True,
    )


@pytest.mark.parametrize("out", ["lens.csv", "tagged.txt", "missing/tagged.csv"])
def test_a_bad_target_is_refused_before_anything_is_written(cli, files, lens, out):
    before = lens.read_bytes()
    assert cli("scheme", "tag", files[0], lens, "--out", lens.parent / out).failed
    assert (lens.read_bytes(), sorted(p.name for p in lens.parent.glob("tagged*"))) == (before, [])


def test_a_family_counts_once(listed):
    def counts(by, symbol=None):
        return {bar.label: bar.count for bar in listed.counts(by, symbol).bars}

    assert counts("class") == {"E Energy": 45, "E1 Wind": 30, "E2 Batteries": 15}
    assert counts("year", "E2") == {str(year): year % 2 for year in range(2001, 2030)}
    assert counts("country", "e2") == {"EP": 15, "US": 15}
    assert counts("applicant", "E2") == {"Acme Corp.": 15, "<b>Bolt</b> & Sons": 5}
    assert listed.counts("year", "E2").bars[0].rows == [4, 11]


def test_real_exports_come_back_with_every_row_and_their_facts(cli, shared, tmp_path):
    has = {}
    for path in sorted((shared / "exports").iterdir()):
        out, charts = tmp_path / f"{path.stem}.xlsx", tmp_path / path.stem
        assert not cli(
            "scheme", "tag", "green-plastics", path, "--out", out, "--charts", charts
        ).failed
        assert [p.squeezed for p in read_patents(out)] == [p.squeezed for p in read_patents(path)]
        has[path.stem] = {chart.stem[3:] for chart in charts.glob("*.svg")}
    lacking = {name: {"year", "applicant", "country"} - found for name, found in has.items()}
    assert {name: missing for name, missing in lacking.items() if missing} == {
        "bigquery_patents_public_data": {"applicant"},
        "orbit_edited": {"year", "applicant"},
    }


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_an_export_imported_again_keeps_its_labels(listed, files, lens, tmp_path, suffix):
    listed.confirm([0], ["E2"])
    listed.confirm([2], [])
    listed.write_table(out := tmp_path / f"tagged{suffix}")
    listed.confirm([0], ["E1"])
    assert "1 were reviewed otherwise" in listed.import_tags(out)
    assert sorted(r.labels for r in listed.reviews()) == [[], ["E", "E1"]]

    # Elsewhere no rule says the same, so the labels become examples.
    other = SchemeProject.create(files[0])
    other.edit([SchemeClass(line.symbol, line.parent) for line in other.definition.lines])
    other.set_corpus([lens])
    other.import_tags(out)
    tags = other.tags()
    assert ["; ".join(tags.classes(row)) or "none" for row in range(210)] == [
        r[CLASSES] for r in by_heading(read_table(out))
    ]
    assert [r.patent.id for r in other.reviews() if not r.example] == ["US7000000B1", "US7000002B1"]


def test_a_cell_corrected_in_the_export_becomes_a_review(listed, tmp_path):
    listed.confirm([0], ["E2"])
    listed.write_table(out := tmp_path / "tagged.csv")
    rows = read_table(out)
    column = rows[0].index(CLASSES)
    rows[1][column], rows[2][column], rows[3][column] = "none", "wind", ""
    assert "tags of 3 patents" in listed.import_tags(write_table(out, rows))
    assert [(r.labels, r.example) for r in listed.reviews()] == [
        ([], False),
        (["E", "E1"], False),
        ([], False),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["Publication number", "Comment", "Tags"], ["us7000002", "good", "E1"], ["EP 7000011 B1", "", "e1, Batteries"], ["US7000003B1", "later", ""]],
        [["My tagging"], ["Patent", "Mine"], ["US7000002B1", "Wind"], ["EP7000011B1", "E1\nE2"]],
        [["Publication number", "Wind", "E2"], ["US7000002B1", "x", ""], ["EP7000011B1", "1", "yes"], ["US7000003B1", "", ""]],
    ],
)  # fmt: skip
def test_a_tagged_spreadsheet_gives_examples(listed, tmp_path, rows):
    listed.import_tags(write_table(tmp_path / "tags.csv", rows))
    assert [(r.patent, r.labels, r.example) for r in listed.reviews()] == [
        (listed.pool[2], ["E", "E1"], True),
        (listed.pool[11], ["E", "E1", "E2"], True),
    ]


def test_unknown_tags_become_classes_unless_they_look_like_slips(listed, tmp_path):
    rows = [["Title", "Category"], ["Wind turbine blade", "Wind"], ["Battery pack", "Bateries"]]
    with pytest.raises(InputError, match="“Bateries”, which is no class"):
        listed.import_tags(write_table(tmp_path / "tags.csv", rows))
    assert not listed.reviews()
    (fresh := SchemeProject.create()).import_tags(tmp_path / "tags.csv")
    assert [r.labels for r in fresh.reviews()] == [["Wind"], ["Bateries"]]
    assert fresh.definition.scheme.symbols == ["Bateries", "Wind"]


def test_each_kind_of_disagreement_is_listed_with_its_reason(cli, listed, tmp_path):
    stray = toy.write_lines(
        tmp_path / "s.jsonl",
        [
            {
                "id": "X1",
                "abstract": "An inhaler with a dose counter, a canister and a mouthpiece releases an aerosol of a medicament into the lungs of a patient with asthma, and needs no battery pack.",
            }
        ],
    )
    listed.confirm([4], [])
    found = listed.tags().disagreements
    assert (found.rows([REVIEW]), found.rows([RULE])) == ([4], [])
    assert "gives E2, but the model alone" in cli("scheme", "disagreements", "energy", stray).out
    assert found.reasons(4)[0].startswith("The review refused E2, but the model says 9")
    similar = found.rows([SIMILAR])
    assert {row % 7 for row in similar} == {4}
    assert "The very similar US7000004B1 was refused E2 in a review." in found.reasons(similar[0])
    assert {row % 7 for row in found.rows([MODEL])} == {2, 3, 4}
    assert (
        json.loads(cli("scheme", "disagreements", "energy").out.splitlines()[0])["id"]
        == "US7000004B1"
    )


def test_the_audits_intervals_hold_the_truth():
    """The model is too sure, and misses some patents altogether."""
    rng, scheme = (
        np.random.default_rng(0),
        SchemeDefinition.of("", [SchemeClass(s) for s in "AB"]).scheme,
    )
    logits = rng.normal(-4, 3, (4000, 2))
    likely, truth = (
        1 / (1 + np.exp(-logits)),
        rng.random((4000, 2)) < 0.01 + 0.9 / (1 + np.exp(-0.7 * logits)),
    )
    held, estimates = [], []
    for _ in range(60):
        strata, order = draw_sample(scheme, likely, np.ones(4000, bool), rng)
        sampled = np.isin(np.arange(4000), order[:250])
        given = np.where(sampled[:, None], truth, likely >= 0.5)
        report = estimate(
            scheme, likely, np.where(sampled[:, None], truth, np.nan), strata, sampled
        )
        for c, true, tagged in zip(report.classes, truth.T, given.T, strict=True):
            facts = true.sum(), true[tagged].mean(), tagged[true].mean()
            held += [
                i.low <= f <= i.high
                for i, f in zip((c.count, c.precision, c.recall), facts, strict=True)
            ]
        is_settled = all(c.count.margin <= 0.2 * c.count.estimate for c in report.classes)
        assert (report.more_reviews == 0) == is_settled
        estimates.append(report.classes[0].count.estimate)
    assert 0.9 < np.mean(held) < 0.995
    assert np.mean(estimates) == pytest.approx(truth[:, 0].sum(), rel=0.05)


def test_an_audit_is_held_out_and_says_when_it_is_enough(cli, listed, tmp_path):
    def review(count):
        lines = cli("scheme", "audit", "energy", "--draw", count).out
        assert lines == cli("scheme", "audit", "energy", "--draw", count).out
        assert not listed.confirm(listed.pool.numbered(json.loads(lines.splitlines()[0])["id"]))
        (reviewed := tmp_path / "audit.jsonl").write_text(lines)
        return cli("scheme", "audit", "energy", "--reviewed", reviewed).out

    assert "needs 20 more reviews" in review(10)
    assert "may still change" in review(22)
    assert "no longer change" in review(130)
    report = json.loads(cli("scheme", "audit", "energy", "--format", "json").out)
    assert (report["reviewed"], report["classes"][1]["count"]["estimate"]) == (162, 60)
    number = listed.train()
    assert listed.models()[number]["reviews"] == 0
    listed.workspace.delete(listed.workspace.find(show="finished")[:2])
    assert (listed.audit().reviewed, listed.audit().patents) == (160, 208)


def test_a_list_without_text_is_tagged_by_its_printed_symbols(tmp_path):
    rows = [
        ["Publication number", "CPC"],
        ["EP1000001A1", "B29B17/02"],
        ["EP1000002A1", "F03D1/06"],
    ]
    (project := SchemeProject.create("green-plastics")).set_corpus(
        [write_table(tmp_path / "in.csv", rows)]
    )
    project.write_table(out := tmp_path / "out.xlsx")
    assert [(row[CLASSES], row[DECIDED]) for row in by_heading(read_table(out))] == [
        ("Y02G; Y02G10/00; Y02G10/10", "rule; rule; rule"),
        ("none", "no text to read"),
    ]
    assert "none can be audited" in project.audit().verdict
