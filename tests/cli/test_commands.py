import csv
import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
import toy

from examiner_app.cli.main import examiner


@pytest.fixture
def draft(tmp_path):
    (path := tmp_path / "draft.txt").write_text(toy.SIGNATURE, "utf-8")
    return path


def test_classify_gives_what_the_api_gives(cli, bundle, classifier, draft):
    record = json.loads(cli("classify", draft, "--bundle", bundle, "--format", "jsonl").out)
    expected = classifier.rank(toy.SIGNATURE).labels
    assert record["title"] == "Signing messages"
    assert [label["symbol"] for label in record["labels"]] == [label.symbol for label in expected]
    assert record["labels"][0]["views"] == pytest.approx(expected[0].views, abs=1e-5)


def test_the_table_joins_a_title_to_its_ancestors(cli, bundle, draft):
    table = cli("classify", draft, "--bundle", bundle).out
    assert "Cryptography > Proving identity or origin > by digital signatures" in table


def test_gzipped_lines_on_standard_input_keep_their_order(cli, bundle, sources):
    packed = gzip.compress(sources["corpus"][0].read_bytes())
    out = cli("classify", "-", "--bundle", bundle, "--fast", "--format", "jsonl", stdin=packed).out
    assert [json.loads(line)["id"] for line in out.splitlines()] == [
        patent["id"] for patent in toy.patents(210)
    ]


def test_csv_keeps_a_title_as_text(cli, bundle, tmp_path):
    records = [{"title": '=SUM(1), "battery"\ncooling plate'}, {"title": "hello"}]
    file = toy.write_lines(tmp_path / "in.jsonl", records)
    out = cli("classify", file, "--bundle", bundle, "--format", "csv", "--top", 1).out
    first, second = csv.DictReader(io.StringIO(out))
    assert first["title"] == "'" + records[0]["title"]
    assert second["note"].startswith("Nothing to classify")


def test_a_bad_line_is_named_and_the_good_ones_are_ranked(cli, bundle):
    lines = b'{"title": "Wind turbine blade"}\n{"title": \n'
    outcome = cli("classify", "-", "--bundle", bundle, "--format", "jsonl", stdin=lines)
    assert outcome.failed
    assert "line 2" in outcome.err
    assert json.loads(outcome.out)["title"] == "Wind turbine blade"


def test_explain_points_into_the_file(cli, bundle, draft):
    record = json.loads(
        cli("explain", draft, "h04l 9/3247", "--bundle", bundle, "--format", "jsonl").out
    )
    assert record["symbol"] == "H04L9/3247"
    assert len(record["words"]) > 10
    assert all(toy.SIGNATURE[w["start"] : w["end"]] == w["text"] for w in record["words"])


def test_evaluate_and_its_report(cli, bundle, tmp_path):
    file, report = toy.write_lines(tmp_path / "dev.jsonl", toy.patents(35, 1)), tmp_path / "report"
    outcome = cli("evaluate", file, "--bundle", bundle, "--report", report, "--format", "json")
    scores, page = json.loads(outcome.out), (report / "index.html").read_text("utf-8")
    assert scores["overall"]["NDCG@10"] > 0.8
    assert list(scores["by_section"]) == ["A", "F", "H"]
    assert all(text in page for text in ("graph alone", "without titles", "t-sne.svg", "paper"))
    assert "NDCG@10" in cli("evaluate", file, "--bundle", bundle, "--fast").out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["classify", "absent.txt"], "Cannot read absent.txt"),
        (["classify", "-"], "empty"),
        (["classify", "-", "--bundle", "nowhere"], "not an Examiner bundle"),
    ],
)
def test_failure_is_one_clear_line(cli, arguments, said):
    outcome = cli(*arguments)
    assert (outcome.failed, outcome.out, outcome.err.strip().count("\n")) == (True, "", 0)
    assert said in outcome.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], "numpy"), (["classify", "-", "--fast"], "torch")]
)
def test_quick_commands_import_no_heavy_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "examiner_app", *arguments]
    run = subprocess.run(command, input=toy.BATTERY, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {unwanted, "PySide6"}


def test_the_manual_names_every_command_and_option():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")

    def names(group, prefix):
        for name, command in group.commands.items():
            yield f"{prefix} {name}"
            yield from (p.opts[0] for p in command.params if isinstance(p, click.Option))
            if isinstance(command, click.Group):
                yield from names(command, f"{prefix} {name}")

    assert [name for name in names(examiner, "examiner") if name not in manual] == []


def test_the_manuals_python_runs(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    toy.write_lines(tmp_path / "patents.jsonl", toy.patents(210))
    Path("scheme.csv").write_text("symbol,parent,title,rule\nW,,Wind,turbine")
    for block in manual.split("```python")[1:]:
        exec(block.partition("```")[0], {})
    assert capsys.readouterr().out.splitlines()[-1].startswith("{'W'")
    assert Path("decisions.csv").exists()
