import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import toy

from examiner_app import Classifier
from examiner_app.domain.errors import BundleError, Cancelled, InputError
from examiner_app.readers.title_list import read_title_list


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "copy")


def test_parents_follow_dots_not_digits(classifier):
    scheme = classifier.scheme
    path = [scheme.symbols[node] for node in scheme.ancestors(scheme.find("A61M5/32"))]
    assert path == ["A", "A61", "A61M", "A61M5/00", "A61M5/178"]


def test_the_real_title_list(shared):
    scheme = read_title_list(shared / "scheme/CPCTitleList202505.zip")
    assert (scheme.release, len(scheme), scheme.assignable.sum()) == ("2025.05", 260_993, 260_167)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("F03D7/00|0", "F03D1/00|0", "listed twice"),
        ("F03D7/00|0", "F03D7/00|x", "dot level"),
        ("F03D||WIND TURBINES\n", "", "does not follow its parent"),
    ],
)
def test_a_faulty_title_list_is_refused_with_its_line(tmp_path, old, new, said):
    with pytest.raises(InputError, match=rf"line \d+: .*{said}"):
        read_title_list(toy.write_scheme(tmp_path / "bad.zip", toy.OUTLINE.replace(old, new)))


@pytest.mark.parametrize("name", ["labels.hnsw", "usage.npy", "scheme/symbols.txt"])
def test_a_damaged_bundle_is_refused(copy, name):
    file = next(copy.glob("content-*")) / name
    content = bytearray(file.read_bytes())
    content[-3] ^= 1
    file.write_bytes(content)
    with pytest.raises(BundleError, match=f"damaged: {name}"):
        Classifier.open(copy)


@pytest.mark.parametrize(
    ("change", "said"),
    [({"format": 99}, "newer"), ({"kind": "x"}, "not an Examiner"), ({"files": {}}, "damaged")],
)
def test_a_newer_foreign_or_edited_manifest_is_refused(copy, change, said):
    manifest = copy / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(BundleError, match=said):
        Classifier.open(copy)


@pytest.mark.parametrize("format_", [1, 2])
def test_an_older_bundle_is_left_alone_and_its_message_says_how_to_rebuild(
    cli, bundle, sources, home, format_
):
    manifest = shutil.copytree(bundle, home / "bundle") / "manifest.json"
    manifest.write_text(
        stored := json.dumps(json.loads(manifest.read_text()) | {"format": format_})
    )
    assert "too old" in cli("classify", "-", stdin=b"A pump").err
    step = cli("build", "--scheme", sources["scheme"]).err
    assert manifest.read_text() == stored
    manifest.parent.rename(home / "old-bundle")
    cli("build", "--scheme", sources["scheme"], "--corpus", *home.glob(step.split()[-1]))
    assert Classifier.open().about.patents == 210


@pytest.mark.parametrize("moment", ["Indexing the patents", "Linking the labels", "Sealing"])
def test_an_interrupted_build_leaves_the_old_bundle(copy, sources, classifier, moment):
    def stop(step, *_):
        if step.startswith(moment):
            raise Cancelled

    with pytest.raises(Cancelled):
        Classifier.build(copy, progress=stop, **sources)
    assert Classifier.open(copy).pipeline.bundle.name == classifier.pipeline.bundle.name
    assert len(list(copy.glob("content-*"))) == 1


def test_build_never_writes_among_a_users_files(tmp_path, sources):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(BundleError, match="Choose a new folder"):
        Classifier.build(tmp_path, **sources)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_the_default_bundle_keeps_what_is_not_given_again(cli, sources):
    assert not cli("build", "--corpus", *sources["corpus"]).failed
    assert not cli("build", "--scheme", sources["scheme"]).failed
    assert not cli("build", "--definitions", sources["definitions"]).failed
    classifier = Classifier.open()
    assert (classifier.scheme.official, classifier.pipeline.bundle.patents) == (True, 210)
    assert classifier.evidence("", "H01M10/613").covers


def test_retired_symbols_are_carried_or_counted(cli, sources, tmp_path):
    older = toy.OUTLINE.replace("F03D7/00", "F03D1/07|2|Old blades\nF03D7/00")
    corpus = [{"title": "Rotor blade", "cpc": ["F03D1/07", "F03D99/00"]}]
    outcome = cli(
        *("build", "--scheme", sources["scheme"]),
        *("--older-scheme", toy.write_scheme(tmp_path / "old.zip", older, "20220201")),
        *("--corpus", toy.write_lines(tmp_path / "corpus.jsonl", corpus)),
    )
    assert "1 were carried to an ancestor, and 1 were skipped" in outcome.err
    assert Classifier.open().evidence("Wind turbine blade", "F03D1/06").precedents


@pytest.fixture
def site(sources):
    """Serves the bulk page; the first part of a path says how the zip is to misbehave."""
    content = sources["scheme"].read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            _, mode, name = self.path.split("/")
            mode = mode if self.headers["User-Agent"].startswith("Examiner/0") else "missing"
            page = b'<a href="CPCTitleList202202.zip"></a><a href="CPCTitleList202505.zip"></a>'
            body, status = page if name == "bulk" else content, 200
            if name != "bulk":
                wrong = mode == "missing" or "202505" not in name
                status = 404 if wrong else 302 if mode == "moved" else 200
                body = b"<html>Sign in</html>" if mode == "html" else body
            self.send_response(status)
            self.send_header("Location", f"/plain/{name}")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:200] if mode == "cut" else body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("mode", "said"),
    [
        ("moved", "release 2025.05"),
        ("missing", "404"),
        ("cut", "cut off"),
        ("html", "not send a zip"),
    ],
)
def test_download(cli, site, monkeypatch, mode, said):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    outcome = cli("build", "--download", "--url", f"{site}/{mode}/bulk")
    assert said in outcome.err
    assert Classifier.open().scheme.official == (not outcome.failed) == (mode == "moved")
