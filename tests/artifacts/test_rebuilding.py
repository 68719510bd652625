import json
import os
import re
import shutil
import stat
import sys
from pathlib import Path

import pytest
import toy

from examiner_app import Classifier, Patent, SchemeProject, Workspace
from examiner_app.domain.decision import Decision
from examiner_app.readers.segmenter import read_text

OLD = toy.OUTLINE.replace("F03D7/00", "F03D1/07|2|Old blades\nF03D9/00|0|Old uses\nF03D7/00")


@pytest.fixture
def default(home, bundle):
    return shutil.copytree(bundle, home / "bundle")


@pytest.fixture
def week(tmp_path):
    return toy.write_lines(tmp_path / "week.jsonl", toy.patents(7, seed=9))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("out", [False, True])
def test_a_newer_bundle_is_never_built_over(cli, default, sources, out):
    manifest = default / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    before = files_in(default)
    assert (
        "newer Examiner"
        in cli("build", "--scheme", sources["scheme"], *["--out", default] * out).err
    )
    assert files_in(default) == before


@pytest.mark.parametrize(
    ("name", "official"),
    [("*/labels.hnsw", True), ("*/scheme/titles.npy", False), ("manifest.json", False)],
)
def test_a_damaged_bundle_gives_its_whole_parts_and_is_kept(cli, default, name, official):
    next(default.glob(name)).write_bytes(b"damage")
    patents = next(default.glob("*/corpus/0000/patents.jsonl.gz")).read_bytes()
    said = cli("build", "--model", Path(__file__).parents[2] / "models").err
    rebuilt, aside = Classifier.open(), Path(re.search(r"is now in (\S+)\. ", said)[1])
    assert (rebuilt.about.patents, rebuilt.scheme.official) == (210, official)
    assert (aside / "corpus/0000/patents.jsonl.gz").read_bytes() == patents


@pytest.mark.parametrize("add", [[], ["--add"]])
def test_an_office_bundle_out_of_reach_is_not_hidden(cli, week, tmp_path, monkeypatch, bundle, add):
    monkeypatch.setenv("EXAMINER_BUNDLE", str(tmp_path / "drive"))
    assert cli("build", "--corpus", week, *add).failed
    shutil.copytree(bundle, tmp_path / "drive")
    assert Classifier.open().path == tmp_path / "drive"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_adding_to_a_read_only_office_bundle_gives_a_writable_one(
    cli, bundle, week, home, tmp_path, monkeypatch
):
    office = shutil.copytree(bundle, tmp_path / "office")
    for path in [office, *office.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    monkeypatch.setenv("EXAMINER_BUNDLE", str(office))
    assert not cli("build", "--add", "--corpus", week).failed
    assert Classifier.open().about.patents == 217
    assert all(path.stat().st_mode & stat.S_IWUSR for path in home.rglob("*"))


def test_patents_outlive_the_retirement_of_their_symbols(cli, sources, week, tmp_path):
    retired = [
        {"id": f"US900000{n}B2", "title": f"Rotor blade {n}", "cpc": [symbol]}
        for n, symbol in enumerate(["F03D1/07"] * 3 + ["F03D9/00"] * 2)
    ]
    corpus = toy.write_lines(tmp_path / "corpus.jsonl", [*toy.patents(10), *retired])
    old, counts = toy.write_scheme(tmp_path / "old.zip", OLD, "20220201"), []
    for options in (
        ["--scheme", old, "--corpus", corpus],
        ["--scheme", sources["scheme"]],
        ["--add", "--corpus", week],
        ["--definitions", sources["definitions"]],
        ["--scheme", old],
    ):
        said = cli("build", *options).err
        counts.append(
            (Classifier.open().about.patents, "no group of this scheme: 2 patents" in said)
        )
    assert counts == [(15, False), (13, True), (20, True), (20, True), (22, False)]
    assert len(Classifier.open().evidence("Wind turbine blade", "F03D1/07").precedents) == 3


def test_a_replaced_corpus_is_named_and_can_be_got_back(cli, default, week, sources):
    said = cli("build", "--corpus", week).err
    assert "replaced the bundle's 210 patents" in said
    for patents in (210, 7):
        cli("build", "--undo")
        assert Classifier.open().about.patents == patents
    cli("build", "--definitions", sources["definitions"])
    cli("build", "--add", "--corpus", re.search(r"stay in (\S+)\.", said)[1])
    assert Classifier.open().about.patents == 217
    assert len(list(default.glob("content-*"))) == 2


def test_no_run_destroys_an_earlier_runs_parts(cli, bundle, week, tmp_path):
    (draft := tmp_path / "a.txt").write_text(toy.BATTERY)
    options = "--bundle", bundle, "--fast", "--out", tmp_path / "out"
    cli("classify", draft, week, *options)
    before = files_in(tmp_path / "out")
    assert "no typo.txt" in cli("classify", draft, "typo.txt", *options).err
    assert files_in(tmp_path / "out") == before
    cli("classify", draft, *options)
    assert "Ranked 0 patents" in cli("classify", draft, week, *options).err
    assert files_in(tmp_path / "out").items() > before.items()


@pytest.mark.parametrize("out", [".", "results"])
def test_output_among_the_input_is_not_read(cli, sources, tmp_path, out):
    (folder := tmp_path / "in").mkdir()
    toy.write_lines(folder / "a.jsonl", toy.patents(7))
    cli("build", "--scheme", sources["scheme"], "--corpus", folder, "--out", folder / "bundle")
    command = "classify", folder, "--bundle", folder / "bundle", "--fast", "--out", folder / out
    assert not cli(*command).failed
    assert re.search("Ranked 0 patents .* 7 were done", cli(*command).err)


def test_finished_patents_vote_with_and_without_out(cli, bundle, workspace, week, tmp_path):
    (key,) = workspace.add([Patent(abstract="A needle guard slides over the barrel of a syringe.")])
    command = "classify", week, "--bundle", bundle, "--format", "jsonl"
    cli(*command, "--out", tmp_path / "out")
    workspace.decide(key, lambda review: review.accept(Decision("A61M5/00")).finish())
    cli(*command, "--out", tmp_path / "out")
    (part,) = (tmp_path / "out").glob("part-*")
    assert part.read_text("utf-8") == cli(*command).out != cli(*command, "--no-decisions").out
    assert "never sent" in cli(*command, "--out", tmp_path / "out", "--cluster", "inproc://").err


@pytest.mark.parametrize("name", ["index.html", "views.svg"])
def test_a_report_overwrites_no_file_of_the_users(cli, bundle, week, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "another folder" in cli("evaluate", week, "--bundle", bundle, "--report", tmp_path).err
    assert (tmp_path / name).read_text() == "mine"


@pytest.fixture
def windows_rules(monkeypatch, tmp_path):
    """No links to files; and what this process has open or mapped cannot be moved or deleted."""
    if sys.platform != "linux":
        pytest.skip("needs /proc")

    def in_use():
        mapped = re.findall(f"{re.escape(str(tmp_path))}.*", Path("/proc/self/maps").read_text())
        with os.scandir("/proc/self/fd") as links:
            opened = [os.readlink(link) for link in links if link.is_file()]
        return {*mapped, *opened}

    def strict(function):
        def call(*paths, dir_fd=None):
            base = os.path.realpath(f"/proc/self/fd/{dir_fd}") if dir_fd else ""
            for path in (os.path.abspath(os.path.join(base, path)) for path in paths):
                if (
                    not path.endswith("lock")
                    and path.startswith(str(tmp_path))
                    and any(f"{name}/".startswith(f"{path}/") for name in in_use())
                ):
                    raise PermissionError(13, "The file is in use", path)
            return function(*paths, **({"dir_fd": dir_fd} if dir_fd else {}))

        return call

    def refuse(*_):
        raise OSError(22, "A required privilege is not held")

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, strict(getattr(os, name)))
    monkeypatch.setattr(os, "symlink", refuse)


def test_building_and_deleting_obey_windows_rules(windows_rules, cli, sources, week, home):
    in_use = [Classifier.build(**sources)]
    with pytest.raises(PermissionError):
        next(home.glob("bundle/*/usage.npy")).unlink()
    for options in (["--add", "--corpus", week], ["--scheme", sources["scheme"]], ["--undo"]):
        assert not cli("build", *options).failed
        in_use.append(Classifier.open())
    assert [c.rank(toy.SIGNATURE, deep=False).labels[0].symbol for c in in_use] == [
        "H04L9/3247"
    ] * 4
    assert in_use[-1].about.patents == 217
    with Workspace() as workspace:
        (key,) = workspace.add([read_text(toy.BATTERY)])
        workspace.back_up()
        workspace.delete([key])
    project = SchemeProject.create(name="con")
    secret = {"id": "US1B2", "title": "Zyxquark valve"}
    project.set_corpus([week, toy.write_lines(week.with_name("s.jsonl"), [secret])])
    other_window = SchemeProject(project.path).pool
    project.workspace.delete(project.workspace.add([project.pool[7]]))
    assert (project.path.name, len(other_window), project.patents) == ("con 2", 8, 7)
    assert not any(b"yxquark" in content for content in files_in(home).values())
