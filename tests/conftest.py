import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import toy
from hypothesis import settings
from PySide6.QtWidgets import QMessageBox

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from examiner_app import Classifier, Settings, Workspace
from examiner_app.cli.main import main

pytest_plugins = ["own_scheme_fixtures"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EXAMINER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    path = Path(__file__).resolve().parents[2] / "shared"
    if not (path / "corpus").is_dir():
        pytest.skip("the real data in ../shared is not here")
    return path


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    return {
        "scheme": toy.write_scheme(folder / "titles.zip"),
        "definitions": toy.write_definitions(folder / "definitions.zip"),
        "corpus": [toy.write_lines(folder / "corpus.jsonl", toy.patents(210))],
    }


@pytest.fixture(scope="session")
def bundle(tmp_path_factory, sources):
    """The shipped weights over the toy scheme and corpus."""
    path = tmp_path_factory.mktemp("built") / "bundle"
    Classifier.build(path, **sources)
    return path


@pytest.fixture(scope="session")
def classifier(bundle):
    return Classifier.open(bundle)


@pytest.fixture(scope="session")
def ruled_bundle(tmp_path_factory, sources):
    """The same with the scheme XML."""
    folder = tmp_path_factory.mktemp("ruled")
    Classifier.build(folder / "b", scheme_xml=toy.write_scheme_xml(folder / "xml.zip"), **sources)
    return folder / "b"


@pytest.fixture(scope="session")
def starter():
    return Classifier.starter()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A random BERT in a folder, so that nothing is downloaded."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, letters = tmp_path_factory.mktemp("encoder"), "abcdefghijklmnopqrstuvwxyz"
    words = sorted({*" ".join(toy.TOPICS.values()).split(), *toy.FILLER, *letters})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"##{c}" for c in letters)]
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def small_model(tmp_path_factory, encoder, sources):
    """Trained on the toy corpus, without a transformer."""
    path = tmp_path_factory.mktemp("trained") / "model"
    Classifier.train(path, settings=Settings(str(encoder), 32, 60, 1, 4, 0), **sources)
    return path


@pytest.fixture
def workspace():
    with Workspace() as opened:
        yield opened


@dataclass
class Outcome:
    out: str
    err: str
    failed: bool


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["examiner", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as exit_:
            main()
        out, err = capsys.readouterr()
        code = exit_.value.code
        return Outcome(out, err + (code if isinstance(code, str) else ""), bool(code))

    return run


@pytest.fixture
def launch(qtbot, bundle):
    """Opens windows, on the toy bundle unless told otherwise, and closes them afterwards."""
    from driver import Driver

    drivers = []

    def open_one(*files, bundle=bundle):
        drivers.append(Driver(qtbot, files, bundle))
        return drivers[-1]

    yield open_one
    for driver in drivers:
        crash = driver.window.findChild(QMessageBox, "crash")
        trace = crash and crash.detailedText()
        driver.window.close()
        driver.window.deleteLater()
        assert not trace, trace
        assert not driver.state.runner.worker.process.is_alive()
