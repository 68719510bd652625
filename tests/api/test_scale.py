import json
import os
import shutil
import subprocess
import sys

import pytest
import toy
from distributed import Client, LocalCluster

from examiner_app import Classifier, Request, classify_into, read_patents
from examiner_app.api import batch
from examiner_app.artifacts import segments
from examiner_app.domain.errors import Cancelled


def content(folder):
    return "".join(part.read_text("utf-8") for part in sorted(folder.glob("part-*")))


def test_a_build_resumes_at_the_segment_where_it_stopped(
    sources, classifier, tmp_path, monkeypatch
):
    monkeypatch.setattr(segments, "SEGMENT_PATENTS", 80)
    steps = []

    def stop_once(step, *_):
        if step.startswith("Indexing the patents"):
            steps.append(step[-2])
            if steps == ["t", "2", "3"]:
                raise Cancelled

    with pytest.raises(Cancelled):
        Classifier.build(tmp_path / "b", progress=stop_once, **sources)
    resumed = Classifier.build(tmp_path / "b", progress=stop_once, **sources)
    assert steps == ["t", "2", "3", "3"]
    assert list(map(len, resumed.pipeline.bundle.corpora)) == [80, 80, 50]
    assert not (tmp_path / "b/.stages").exists()
    ours, whole = (c.rank(toy.BATTERY, deep=False).groups for c in (resumed, classifier))
    assert ours == pytest.approx(whole, abs=0.05)


@pytest.mark.parametrize(("small", "sizes"), [(100, [210, 2]), (1000, [212])])
def test_patents_are_added_without_a_rebuild(cli, bundle, tmp_path, monkeypatch, small, sizes):
    monkeypatch.setattr(segments, "SMALL_SEGMENT", small)
    copy = shutil.copytree(bundle, tmp_path / "b")
    labels = next(copy.glob("*/labels.hnsw")).stat().st_mtime_ns
    for number in range(2):
        new = {
            "id": f"US1200000{number}B2",
            "title": f"Wind turbine blade {number}",
            "cpc": ["F03D1/00"],
        }
        week = toy.write_lines(tmp_path / "week.jsonl", [new, *toy.patents(3)])
        assert "3 repeats" in cli("build", "--add", "--corpus", week, "--out", copy).err
    grown = Classifier.open(copy)
    assert list(map(len, grown.pipeline.bundle.corpora)) == sizes
    assert next(copy.glob("*/labels.hnsw")).stat().st_mtime_ns == labels
    assert len(grown.evidence("A blade for a wind turbine", "F03D1/00").precedents) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_a_read_only_bundle_serves_several_examiners(bundle, tmp_path):
    office = shutil.copytree(bundle, tmp_path / "office")
    for path in [office, *office.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    # Root may write anywhere, unless it gives that right up.
    as_examiner = ["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0)
    if (
        as_examiner
        and subprocess.run([*as_examiner, "touch", office / "x"], capture_output=True).returncode
        != 1
    ):
        pytest.skip("root cannot give up its right to write here")
    command = [*as_examiner, sys.executable, "-m", "examiner_app", "classify", "-", "--fast"]
    runs = [
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"EXAMINER_BUNDLE": str(office)},
        )
        for _ in range(2)
    ]
    assert all("by digital signatures" in run.communicate(toy.SIGNATURE)[0] for run in runs)


def test_parts_resume_and_follow_the_input(cli, bundle, sources, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "PART_PATENTS", 50)
    command = "classify", *sources["corpus"], "--bundle", bundle, "--fast", "--format", "jsonl"
    out, printed = tmp_path / "out", cli(*command).out
    cli(*command, "--out", out)
    sorted(out.glob("part-*"))[1].unlink()
    assert "Ranked 50 patents" in cli(*command, "--out", out).err

    def symbols(lines):
        return [
            [label["symbol"] for label in json.loads(line)["labels"]] for line in lines.splitlines()
        ]

    assert symbols(content(out)) == symbols(printed)
    assert "Ranked 210 patents" in cli(*command, "--out", out, "--top", 1).err
    assert symbols(content(out)) == [labels[:1] for labels in symbols(printed)]


def test_a_cluster_gives_the_same_and_outlives_a_worker(
    cli, bundle, sources, tmp_path, monkeypatch
):
    monkeypatch.setattr(batch, "PART_PATENTS", 10)
    patents, request, killed = list(read_patents(*sources["corpus"])), Request(deep=False), []
    classify_into(tmp_path / "here", patents, request, bundle=bundle)
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        victim = next(iter(client.run(os.getpid).values()))

        def kill_one(step, done, total):
            if done >= 100 and not killed:
                killed.append(os.kill(victim, 9))

        options = {"bundle": bundle, "cluster": cluster.scheduler_address}
        assert classify_into(
            tmp_path / "there", patents, request, progress=kill_one, **options
        ) == (210, 0)
        assert classify_into(tmp_path / "there", patents, request, **options) == (0, 210)
        said = cli(
            "classify",
            *sources["corpus"],
            "--fast",
            "--out",
            tmp_path / "cli",
            "--cluster",
            options["cluster"],
        )
    assert killed
    assert content(tmp_path / "there") == content(tmp_path / "here")
    assert "Sending the patents' text" in said.err
    assert len(content(tmp_path / "cli").splitlines()) == 210
