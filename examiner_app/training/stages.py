"""Train each view once. A finished stage is found again, and an unfinished one resumes."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
import xxhash

from examiner_app.artifacts.bundle import label_index
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.training_record import TrainingRecord
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import Progress
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import link_tree, stage
from examiner_app.storage.locations import OUTPUT_MARK
from examiner_app.storage.quantised import Quantised
from examiner_app.text.device import Device
from examiner_app.text.stored_transformer import ONNX, StoredTransformer
from examiner_app.text.translation import patent_in_english
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.examples import Examples
from examiner_app.training.graph import train_graph
from examiner_app.training.ipc import draw_cpc_groups
from examiner_app.training.settings import Settings
from examiner_app.training.tokens import BaseModel
from examiner_app.training.transformer import train_transformer
from examiner_app.training.word_data import Start, WordData, write_word_data
from examiner_app.training.words import WordsTrainer

GRAPH_PATENTS = 200_000
_STAGE = re.compile(r"[a-z]+-[0-9a-f]{12}(?:\.pending|\.pt|\.part)?")


def digest(*inputs: object) -> str:
    """A name for these inputs, so that no stage is reused for others."""
    hasher = xxhash.xxh3_64()
    for value in inputs:
        hasher.update(repr(value).encode())
    return hasher.hexdigest()[:12]


def remove_stages(work: Path) -> None:
    """Only what training made there."""
    for path in work.iterdir():
        if _STAGE.fullmatch(path.name) or path.name == OUTPUT_MARK:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
    with suppress(OSError):
        work.rmdir()


def assemble(work: Path, parts: Mapping[str, Path]) -> Model:
    key = digest(*(part.name for part in parts.values()))

    def gather(folder: ArrayStore, _: Path) -> None:
        for name, part in parts.items():
            link_tree(part, folder.path / name)

    return Model.load(key, ArrayStore(stage(work, "model", key, gather)))


@dataclass(frozen=True, eq=False)
class Stages:
    """Each method returns the folder of a trained part."""

    store: ExampleStore
    definitions: Mapping[str, Definition]
    settings: Settings
    device: Device
    work: Path
    progress: Progress
    start: Start | None = None
    """The model to continue."""

    def views(self) -> dict[str, Path]:
        parts = {"words": self.words()}
        if self.settings.graph_epochs or (self.start and self.start.model.graph):
            parts["graph"] = self.graph(parts["words"])
        if self.start.model.transformer if self.start else self.settings.transformer_patents:
            parts["transformer"] = self.exported(self.transformer(parts["words"]))
        return parts

    @cached_property
    def data(self) -> WordData:
        def write(folder: ArrayStore, _: Path) -> None:
            start = self.start or self._base_model.vocabulary
            write_word_data(folder, self._refined, self.definitions, start, self.progress)

        return WordData(ArrayStore(stage(self.work, "tokens", self._key, write)))

    def words(self) -> Path:
        def train(folder: ArrayStore, _: Path) -> None:
            data, progress = self.data, self.progress
            start = self.start or self._base_model.vectors(data.spellings, progress)
            trainer = WordsTrainer(data, self.store.scheme, start, settings, self.device, progress)
            trainer.train(runs)
            trainer.encoder().save(folder)
            trainer.labels().save(folder / "labels")

        torch.set_float32_matmul_precision("medium")
        settings = self.settings
        key = digest(self._key, settings.width, settings.words_epochs)
        runs = [self.work / f"run-{digest(key, seed)}.pt" for seed in range(settings.words_runs)]
        folder = stage(self.work, "words", digest(key, settings.words_runs), train)
        for run in runs:
            run.unlink(missing_ok=True)
        return folder

    def graph(self, words: Path) -> Path:
        def train(folder: ArrayStore, checkpoint: Path) -> None:
            model = assemble(self.work, {"words": words})
            if self.start and (graph := self.start.model.graph) and not self.outgrows_start:
                added = len(model.words.vocabulary.stems) - len(graph.messages)
                silent = Quantised.of(np.zeros((added, graph.messages.width), np.float32), 8)
                Quantised.join([graph.messages, silent]).save(folder)
                return
            inputs = self._refined.sample(GRAPH_PATENTS), model.words, model.labels.spellings
            train_graph(*inputs, self.settings, self.device, checkpoint, self.progress).save(folder)

        return stage(self.work, "graph", digest(words.name, self.settings.graph_epochs), train)

    def transformer(self, words: Path) -> Path:
        def train(folder: ArrayStore, checkpoint: Path) -> None:
            model = assemble(self.work, parts)
            inputs = self._refined, model, settings, self.device, checkpoint, self.progress
            train_transformer(*inputs).save(folder)

        def borrow(folder: ArrayStore, _: Path) -> None:
            assert self.start
            link_tree(self.start.model.folder.path / "transformer", folder.path)

        settings, parts = self.settings, {"words": words}
        key = digest(
            words.name, settings.transformer_patents, settings.transformer_tokens, self.device.kind
        )
        parts["transformer"] = stage(self.work, "transformer", key, borrow if self.start else train)
        if not settings.second_round_patents:
            return parts["transformer"]
        return stage(self.work, "transformer", digest(key, settings.second_round_patents), train)

    def exported(self, transformer: Path) -> Path:
        def export(folder: ArrayStore, _: Path) -> None:
            link_tree(transformer, folder.path)
            if not (stored := StoredTransformer.load(folder)).onnx:
                from examiner_app.text.onnx_export import export_onnx

                self.progress("Exporting the transformer", 0, 0)
                export_onnx(stored, folder.path / ONNX)

        return stage(self.work, "exported", digest(transformer.name), export)

    def cross_encoder(self, words: Path) -> Path:
        def train(folder: ArrayStore, checkpoint: Path) -> None:
            from examiner_app.training.cross_encoder import train_cross_encoder

            model = assemble(self.work, {"words": words})
            inputs = self._refined, model, settings, self.device, checkpoint, self.progress
            train_cross_encoder(*inputs).model.save(str(folder.path), create_model_card=False)

        settings = self.settings
        key = digest(words.name, settings.cross_encoder, settings.cross_encoder_patents)
        return stage(self.work, "crossencoder", key, train)

    def record(self, retired: Moves) -> Path:
        def write(folder: ArrayStore, _: Path) -> None:
            earlier = self.start.model.record if self.start else TrainingRecord(folder / "none")
            kinds = store.kinds(unseen_only=True) * np.isin(range(4), store.alike_kinds)
            record = TrainingRecord(folder)
            record.save_patents(
                np.append(earlier.patent_keys, store.keys()), earlier.alike_kinds + kinds
            )
            if store.scheme.official:
                record.save_release(store.scheme, retired)
            elif earlier.folder.exists():
                link_tree(earlier.release.path, record.release.path)

        store = self.store
        return stage(self.work, "record", digest(self._key, retired), write)

    @property
    def outgrows_start(self) -> bool:
        """Whether the corpus has more to teach, over all fields, than the earlier model knew."""
        known = len(self.start.model.record.patent_keys) / 2 if self.start else 0
        return bool(self.settings.graph_epochs) and self.store.unseen * self.data.coverage > known

    @cached_property
    def _key(self) -> str:
        start = self.start.model.name if self.start else self.settings.encoder
        return digest(self.store, self.definitions, start)

    @cached_property
    def _base_model(self) -> BaseModel:
        return BaseModel(self.settings.encoder, self.device.name)

    @cached_property
    def _refined(self) -> ExampleStore:
        """With its German and French in English, and with CPC groups for its IPC symbols."""
        labels = None
        if start := self.start:
            vectors = Quantised.of(start.sums, 8).normalised()
            labels = label_index(self.store.scheme, vectors, start.labels.usage())

        def refine(examples: Examples) -> Examples:
            examples = replace(examples, patents=[*map(patent_in_english, examples.patents)])
            return (
                draw_cpc_groups(start.model.words, labels, examples)
                if start and labels
                else examples
            )

        return replace(self.store, refine=refine)
