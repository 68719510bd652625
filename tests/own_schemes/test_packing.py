import io
import json
import zipfile

import numpy as np
import pytest
import toy

from examiner_app import Classifier, Patent, SchemeProject
from examiner_app.domain.errors import InputError
from examiner_app.storage.locations import own_schemes

SECRET = Patent("US99B1", "Zyxquark", "A battery cell with a zyxquark cooling plate.")


@pytest.fixture
def packed(project, tmp_path):
    project.add_examples("E2", [SECRET])
    project.confirm(range(8))
    project.train()
    assert "no patent's text" in project.pack(tmp_path / "energy")
    return tmp_path / "energy.examiner-scheme"


def test_a_colleague_gets_the_same_model_and_no_patent(cli, project, packed, lens, tmp_path):
    content = packed.read_bytes()
    traces = [b"yxquark", b"US99B1", b"US7000001", project.pool[1].fingerprint.encode()]
    assert not [trace for trace in traces if trace in content]
    assert cli("scheme", "open", packed, "--name", "theirs", "--corpus", lens).out == "theirs\n"
    ours, theirs = (Classifier.of_scheme(n).rank(toy.BATTERY).groups for n in ("energy", "theirs"))
    assert theirs == pytest.approx(ours, abs=1e-5)
    colleague = SchemeProject.open("theirs")
    assert (colleague.tags().given[:, 2].sum(), colleague.current, colleague.reviews()) == (
        30,
        1,
        [],
    )

    assert (
        "WHOLE TEXT and the classes of 9"
        in cli("scheme", "pack", "energy", tmp_path / "all", "--with-reviews").out
    )
    assert SchemeProject.create(tmp_path / "all.examiner-scheme").reviews() == project.reviews()


def array(values, **options):
    np.save(content := io.BytesIO(), values, **options)
    return content.getvalue()


def test_a_harmful_or_damaged_file_is_refused_and_leaves_nothing(packed, tmp_path):
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    settings = json.dumps({"model_type": "bert", "_attn_implementation": "someone/kernel"}).encode()
    changes = [
        ("which no packed scheme", {"../outside.npy": b"x"}),
        ("which no packed scheme", {"head/../../outside.npy": b"x"}),
        ("which no packed scheme", {"transformer/int8.onnx": b"x"}),
        ("damaged", {"head/out.bias.npy": array(np.array([print]), allow_pickle=True)}),
        ("damaged", {"head/out.bias.npy": array(np.zeros(7))}),
        ("no probabilities", {"head/out.bias.npy": array(np.full(3, np.nan))}),
        ("circle", {"model/words/labels/parents.npy": array(np.array([1, 0]))}),
        ("newer Examiner", {"facts.json": b'{"format": 2}'}),
        ("safely", {"transformer/set_up.npy": array(np.frombuffer(settings, np.uint8)), "transformer/set_up_offsets.npy": array(np.array([0, len(settings)]))}),
    ]  # fmt: skip
    for said, change in changes:
        with zipfile.ZipFile(path := tmp_path / "bad.examiner-scheme", "w") as archive:
            for name, content in (members | change).items():
                archive.writestr(name, content)
        with pytest.raises(InputError, match=said):
            SchemeProject.create(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("head/zeros.npy", bytes(10_000_000))
    with pytest.raises(InputError, match="the limit"):
        SchemeProject.create(path)
    path.write_bytes(packed.read_bytes()[:100_000])
    with pytest.raises(InputError, match="damaged"):
        SchemeProject.create(path)
    assert (list(own_schemes()), list(tmp_path.parent.glob("**/outside*"))) == (["energy"], [])
