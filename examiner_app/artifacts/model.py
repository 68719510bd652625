"""A set of trained weights, as `train` writes it and a bundle carries it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from examiner_app.artifacts.labels import LearnedLabels
from examiner_app.artifacts.training_record import TrainingRecord
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import link_tree, open_artifact
from examiner_app.storage.quantised import Quantised
from examiner_app.text.graph_encoder import GraphEncoder
from examiner_app.text.stored_transformer import StoredTransformer
from examiner_app.text.words_encoder import WordsEncoder


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    folder: ArrayStore
    words: WordsEncoder
    labels: LearnedLabels
    graph: GraphEncoder | None
    transformer: StoredTransformer | None

    @cached_property
    def cross_encoder(self) -> Path | None:
        """The folder of one that reads the labels' text."""
        return path if (path := self.folder.path / "cross_encoder").is_dir() else None

    @cached_property
    def record(self) -> TrainingRecord:
        return TrainingRecord(self.folder / "record")

    def copy_words(self, folder: ArrayStore) -> None:
        """A model of the words view alone."""
        link_tree(self.folder.path / "words", folder.path / "words")

    @classmethod
    def open(cls, path: Path) -> Model:
        artifact = open_artifact(path, "model")
        return cls.load(artifact.facts["name"], ArrayStore(artifact.content))

    @classmethod
    def load(cls, name: str, folder: ArrayStore) -> Model:
        words = WordsEncoder.load(folder / "words")
        graph, transformer = folder / "graph", folder / "transformer"
        return cls(
            name,
            folder,
            words,
            LearnedLabels.load(folder / "words" / "labels"),
            GraphEncoder(words.vocabulary, Quantised.load(graph)) if graph.exists() else None,
            StoredTransformer.load(transformer) if transformer.exists() else None,
        )
