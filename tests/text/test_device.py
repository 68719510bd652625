"""The GPU path, without a GPU: torch's `meta` device stands in, and has shapes but no values."""

import os
import subprocess
import sys
import threading

import pytest
import torch
import toy
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from examiner_app import Classifier, Settings
from examiner_app.text import device as devices
from examiner_app.text.device import Device
from examiner_app.text.transformer import PatentTransformer

aten = torch.ops.aten


class MixedDevices(Exception):
    """No RuntimeError, which would only set off the fallback."""


class StrictMeta(TorchDispatchMode):
    """Refuses mixed devices as a GPU does, and makes up the values that are read back."""

    used = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, indexing = kwargs or {}, func.__name__.startswith(("index.", "index_put"))
        tensors = [t for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor)]
        if not any(tensor.is_meta for tensor in tensors):
            return func(*args, **kwargs)
        self.used += 1
        if func in (aten._local_scalar_dense.default, aten.item.default, aten.is_nonzero.default):
            return 0.5 if args[0].is_floating_point() else 0
        if func.overloadpacket in (aten._to_copy, aten.to) and torch.device("cpu") in (
            kwargs.get("device"),
            *args[1:2],
        ):
            dtype = kwargs.get("dtype", args[0].dtype)
            return (
                torch.rand(args[0].shape).to(dtype)
                if dtype.is_floating_point
                else torch.zeros(args[0].shape, dtype=dtype)
            )
        if indexing and args[0].is_meta:  # its indices may be on the CPU
            tensors = [args[0], *tree_leaves(args[2:3])]
        if func is not aten.copy_.default and any(t.ndim and not t.is_meta for t in tensors):
            raise MixedDevices(func)
        return func(*args, **kwargs)


@pytest.fixture
def meta(monkeypatch):
    monkeypatch.setattr(devices, "available_devices", lambda: ["meta", "cpu"])
    monkeypatch.setattr("examiner_app.views.transformer_pass.may_use_gpu", lambda: True)
    with StrictMeta() as mode:
        yield mode


def test_the_stand_in_notices_mixed_devices(meta):
    with pytest.raises(MixedDevices):
        torch.ones(2, 2, device="meta") @ torch.ones(2, 2)


def test_ranking_and_explaining_keep_to_one_device(meta, bundle):
    classifier = Classifier.open(bundle)
    ranking, before = classifier.rank(toy.BATTERY), meta.used
    classifier.explain(toy.BATTERY, "H01M10/613", "cross-encoder")
    assert (classifier.pipeline.transformer().device.name, ranking.notes) == ("meta", ())
    assert meta.used - before > before > 100


def test_training_keeps_to_one_device(meta, encoder, sources, tmp_path):
    from examiner_app.training.train import train_model

    settings = Settings(str(encoder), 32, 2, 1, 1, 64, 32)
    report = train_model(tmp_path / "model", settings=settings, **sources)
    assert "GPU" not in " ".join(report)
    assert meta.used > 1000


def test_an_own_schemes_transformer_keeps_to_one_device(meta, cli, encoder, sources, tmp_path):
    (scheme := tmp_path / "s.csv").write_text("symbol,parent,title,rule\nW,,Wind,turbine")
    options = "--encoder", encoder, "--epochs", 1, "--out", tmp_path / "b"
    assert not cli("scheme", "train", scheme, "--corpus", *sources["corpus"], *options).failed
    trained, classifier = meta.used, Classifier.open(tmp_path / "b")
    classifier.explain("wind turbine rotor", classifier.rank("wind turbine").labels[0].symbol)
    assert classifier.backend.model.base.features.transformer.device.name == "meta"
    assert meta.used > trained > 500


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "ran out of memory"),
        (RuntimeError("CUDA error: no kernel image is available"), "does not work with this build"),
    ],
)
def test_when_the_gpu_fails_the_cpu_carries_on(meta, bundle, monkeypatch, error, said):
    forward, classifier = PatentTransformer.forward, Classifier.open(bundle)

    def failing(network, embedded, *rest):
        if embedded.is_meta:
            raise error
        return forward(network, embedded, *rest)

    monkeypatch.setattr(PatentTransformer, "forward", failing)
    words = classifier.explain(toy.SIGNATURE, "H04L9/3247", "cross-encoder").totals(toy.SIGNATURE)
    ranking = classifier.rank(toy.SIGNATURE)
    assert "signature" in list(words)[:7]
    assert ranking.labels[0].symbol == "H04L9/3247"
    assert said in " ".join(ranking.notes)


def test_an_explanation_has_the_device_to_itself(classifier):
    device, entered = classifier.pipeline.transformer().device, []
    other = threading.Thread(target=device.run, args=[lambda: entered.append(True)])

    def meanwhile(*_):
        if not other.ident:
            other.start()
        other.join(0.01)
        assert not entered

    classifier.explain(toy.SIGNATURE, "H04L9/3247", "cross-encoder", meanwhile)
    other.join()
    assert entered


@pytest.mark.parametrize(
    ("capability", "precision"), [(9, torch.bfloat16), (7, torch.float16), (6, torch.float32)]
)
def test_a_gpu_computes_in_the_half_precision_that_it_has(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (capability, 0))
    (device := Device("cpu")).name = "cuda:1"
    assert device.precision == precision


@pytest.mark.parametrize("precision", [torch.float32, torch.float16])
def test_torch_agrees_with_the_8_bit_export(bundle, classifier, monkeypatch, precision):
    expected = classifier.rank(toy.BATTERY).groups
    monkeypatch.setattr(Device, "precision", precision)
    monkeypatch.setattr("examiner_app.text.stored_transformer.ONNX", "absent")
    found = Classifier.open(bundle).rank(toy.BATTERY).groups
    assert found != expected
    assert found == pytest.approx(expected, abs=0.03)


def test_ranking_on_a_cpu_never_imports_torch(bundle):
    code = (
        "import sys; from examiner_app import Classifier; "
        "label = Classifier.open(sys.argv[1]).rank('A cooled battery').labels[0]; "
        "print('cross-encoder' in label.views, 'torch' in sys.modules)"
    )
    environment = os.environ | {"EXAMINER_DEVICE": "cpu"}
    output = subprocess.check_output([sys.executable, "-c", code, bundle], env=environment)
    assert output.split() == [b"True", b"False"]


def test_the_doctor_passes_a_sound_device_and_fails_a_wrong_one(cli, request):
    outcome = cli("doctor", "--check")
    assert [line.split()[::6] for line in outcome.out.splitlines()[-3:]] == [
        [task, "ok"] for task in ("rank", "explain", "train")
    ]
    request.getfixturevalue("meta")
    outcome = cli("doctor", "--check")
    assert "disagree" in outcome.err
    assert outcome.out.count("FAILED") >= 2
