"""Train each view once. A finished stage is found again, and an unfinished one resumes."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import torch
import xxhash

from examiner_app.artifacts.model import Model
from examiner_app.domain.progress import Progress
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import link_tree, stage
from examiner_app.storage.locations import OUTPUT_MARK
from examiner_app.text.device import Device
from examiner_app.training.examples import Examples
from examiner_app.training.graph import train_graph
from examiner_app.training.settings import Settings
from examiner_app.training.transformer import train_transformer
from examiner_app.training.words import WordsTrainer

_STAGE = re.compile(r"[a-z]+-[0-9a-f]{12}(?:\.pending|\.pt|\.part)?")


def digest(*inputs: object) -> str:
    """A name for these inputs, so that no stage is reused for others."""
    hasher = xxhash.xxh3_64()
    for value in inputs:
        if isinstance(value, Examples):
            for patent in value.patents:
                hasher.update(f"{patent.lead}{patent.first}{patent.inventive}".encode())
            hasher.update(value.labels.indices.tobytes() + value.weights.tobytes())
            value = value.scheme.release, len(value.scheme)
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
            part.copy(folder.path / name)

    return Model.load(key, ArrayStore(stage(work, "model", key, gather)))


def train_views(
    examples: Examples,
    definitions: Mapping[str, Definition],
    settings: Settings,
    device: Device,
    work: Path,
    progress: Progress,
) -> dict[str, Path]:
    """The folder of each trained part."""

    def words(folder: ArrayStore, _: Path) -> None:
        trainer = WordsTrainer(examples, definitions, settings, device, progress)
        trainer.train(runs)
        trainer.encoder().save(folder)
        trainer.labels().save(folder / "labels")

    def graph(folder: ArrayStore, checkpoint: Path) -> None:
        train_graph(
            examples, base.words, base.labels.spellings, settings, device, checkpoint, progress
        ).save(folder)

    def transformer(folder: ArrayStore, checkpoint: Path) -> None:
        train_transformer(examples, base, settings, device, checkpoint, progress).save(folder)

    def borrowed(folder: ArrayStore, _: Path) -> None:
        link_tree(earlier.folder.path / "transformer", folder.path)

    torch.set_float32_matmul_precision("medium")
    key = digest(examples, definitions, settings.encoder, settings.width, settings.words_epochs)
    runs = [work / f"run-{digest(key, seed)}.pt" for seed in range(settings.words_runs)]
    key = digest(key, settings.words_runs)
    parts = {"words": stage(work, "words", key, words)}
    for run in runs:
        run.unlink(missing_ok=True)
    base = assemble(work, parts)
    if settings.graph_epochs:
        parts["graph"] = stage(work, "graph", digest(key, settings.graph_epochs), graph)
    if settings.transformer_patents:
        transformer_key = digest(
            key, settings.transformer_patents, settings.transformer_tokens, device.kind
        )
        if settings.start_from:
            earlier = Model.open(Path(settings.start_from))
            transformer_key = digest(transformer_key, earlier.name)
            parts["transformer"] = stage(work, "transformer", transformer_key, borrowed)
        else:
            parts["transformer"] = stage(work, "transformer", transformer_key, transformer)
        if settings.second_round_patents:
            base = assemble(work, parts)
            transformer_key = digest(transformer_key, settings.second_round_patents)
            parts["transformer"] = stage(work, "transformer", transformer_key, transformer)
    return parts
