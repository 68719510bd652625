"""Rank, explain and train a toy on the chosen device and on the CPU, and compare the two."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from examiner_app.api.classifier import Classifier
from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import Model
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Floats, unit
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import silent
from examiner_app.domain.ranking import CROSS_ENCODER
from examiner_app.domain.scheme import NO_PARENT, Scheme
from examiner_app.readers.files import read_patents
from examiner_app.storage.locations import shipped
from examiner_app.text.device import Device
from examiner_app.text.transformer import PatentTransformer
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import text_token_weights
from examiner_app.training.example_store import ExampleStore, StoreWriter
from examiner_app.training.settings import Settings
from examiner_app.training.stages import Stages, assemble

AGREEMENT = 0.95
"""The least cosine between the two results. They differ in precision and in random numbers."""
_TOPICS = {
    "F03D1/00": "wind turbine rotor blade hub tower",
    "F03D3/00": "vertical axis vane drum shaft",
    "F03D7/00": "pitch yaw controller speed sensor",
}


@dataclass(frozen=True)
class Comparison:
    task: str
    seconds: float
    cpu_seconds: float
    agreement: float
    notes: tuple[str, ...]
    """Why the device did not do the work itself."""

    @property
    def passed(self) -> bool:
        return self.agreement >= AGREEMENT and not self.notes


def check_device() -> Iterator[Comparison]:
    model, devices = Model.open(shipped("models")), (Device(), Device("cpu"))
    classifiers = [Classifier(Pipeline(Bundle.starter(model), device)) for device in devices]
    warm, *samples = read_patents(shipped("resources") / "samples")
    listed = [[label.symbol for label in classifiers[1].rank(p, fast=True).labels] for p in samples]

    def rank(at: int) -> Floats:
        rankings = [classifiers[at].rank(patent) for patent in samples]
        pairs = zip(rankings, listed, strict=True)
        return np.array([ranking.groups[s] for ranking, symbols in pairs for s in symbols])

    def explain(at: int) -> Floats:
        return classifiers[at].explain(samples[0], listed[0][0], CROSS_ENCODER).weights

    def train(at: int) -> Floats:
        return devices[at].run(lambda: _train_toy(devices[at]))

    for at, classifier in enumerate(classifiers):  # first calls load kernels and libraries
        classifier.explain(warm, classifier.rank(warm).labels[0].symbol, CROSS_ENCODER)
        train(at)
    for task in (rank, explain, train):
        (ours, seconds), (reference, cpu_seconds) = _timed(task, 0), _timed(task, 1)
        agreement = float(unit(ours) @ unit(reference))
        yield Comparison(task.__name__, seconds, cpu_seconds, agreement, devices[0].notes)


def _timed(task: Callable[[int], Floats], at: int) -> tuple[Floats, float]:
    started = time.perf_counter()
    return task(at), time.perf_counter() - started


def _train_toy(device: Device) -> Floats:
    """Train every view, and return how each scores or relates the toy topics."""
    symbols, rng = ["F", "F03", "F03D", *_TOPICS], np.random.default_rng(0)
    parents, titles = np.array([NO_PARENT, 0, 1, 2, 2, 2]), ["toy"] * len(symbols)
    scheme = Scheme("toy", symbols, parents, titles, [""] * len(symbols))
    patents = [
        Patent(abstract=" ".join(rng.choice(words.split(), 8)), cpc=(symbol,))
        for symbol, words in list(_TOPICS.items()) * 40
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = Path(folder)
        with closing(StoreWriter(work, SymbolPlacer(scheme), [], silent)) as writer:
            writer.add(patents)
        settings = Settings(str(_tiny_encoder(work / "encoder")), 32, 10, 1, 4, 512, 0)
        stages = Stages(ExampleStore(work, scheme), {}, settings, device, work, silent)
        words = stages.words()
        parts = {"graph": stages.graph(words), "transformer": stages.transformer(words)}
        model = assemble(work, parts | {"words": words})
        assert model.graph
        assert model.transformer
        texts, labels = list(_TOPICS.values()), unit(model.labels.vectors[3:])
        bags = text_token_weights(model.words.vocabulary, Words.of(texts))
        network, none = PatentTransformer.load(model.transformer), torch.zeros(3, 0, 32)
        tokens, real, _ = network.tokenise(texts, 32)
        encoded = network(network.embed(tokens), real, none, none)[0].numpy()
        graph = model.graph.encode(bags)
        return np.ravel([model.words.encode(bags) @ labels.T, encoded @ labels.T, graph @ graph.T])


def _tiny_encoder(folder: Path) -> Path:
    """A random BERT, so that nothing is downloaded."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join(_TOPICS.values()).split()]
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder
