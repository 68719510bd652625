"""Prepare all that the words view trains on: its tokens, its shards and the labels' counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.artifacts.labels import PlacedLabels, Usage
from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Floats, Ints, table_of
from examiner_app.domain.progress import Progress
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.plasticity import coverage_of, plasticity, token_plasticity
from examiner_app.training.tokens import choose_vocabulary
from examiner_app.training.usage import UsageCounter
from examiner_app.training.word_shards import Shard, Texts, column_counts

DEFINITION_WEIGHT = 0.5
VOCABULARY_PATENTS = 250_000


@dataclass(frozen=True, eq=False)
class Start:
    """The model that training continues, in the training's release."""

    model: Model
    labels: PlacedLabels

    @cached_property
    def sums(self) -> Floats:
        return self.labels.sums(self.model.words)


@dataclass(frozen=True, eq=False)
class WordData:
    folder: ArrayStore

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder / "vocabulary")

    @property
    def spellings(self) -> list[str]:
        return self.folder.names("spellings")

    @property
    def usage(self) -> Usage:
        return self.folder.array("usage")

    @property
    def sizes(self) -> list[int]:
        return list(self.folder.array("sizes").tolist())

    @property
    def texts_by_token(self) -> Ints:
        return self.folder.array("tokens")

    @property
    def texts_by_label(self) -> Ints:
        return self.folder.array("labels")

    @property
    def coverage(self) -> float:
        """How far the corpus has the earlier model's fields, from 0 to 1."""
        return float(self.folder.array("coverage")[0])

    @property
    def novelty(self) -> float:
        """The share of all the symbols counted that the earlier model had not."""
        return float(self.folder.array("novelty")[0])

    @property
    def token_plasticity(self) -> Floats:
        return self.folder.array("token_plasticity")

    @property
    def label_plasticity(self) -> Floats:
        return self.folder.array("label_plasticity")

    def shard(self, number: int) -> Shard:
        return Shard.load(self.folder / str(number))


def write_word_data(
    folder: ArrayStore,
    store: ExampleStore,
    definitions: Mapping[str, Definition],
    start: Start | Vocabulary,
    progress: Progress,
) -> None:
    """Without a model to start from, `start` has the base model's word pieces."""
    scheme, counter = store.scheme, UsageCounter(store.scheme)
    defined = {
        scheme.nodes[symbol]: definition.covers
        for symbol, definition in definitions.items()
        if definition.covers and symbol in scheme.nodes and scheme.assignable[scheme.nodes[symbol]]
    }
    labels = table_of([[node] for node in defined], len(scheme))
    extras = Texts([*defined.values()], labels, np.full(len(defined), DEFINITION_WEIGHT))

    def vocabulary_texts() -> Iterator[Sequence[str]]:
        for number, examples in enumerate(store.shards("Counting words and symbols", progress)):
            counter.add(examples)
            if number * len(examples) < VOCABULARY_PATENTS:
                yield [f"{p.lead}\n{' '.join(p.claims)}\n{p.description}" for p in examples.patents]
        yield extras.texts
        yield scheme.titles if scheme.official else []

    if isinstance(start, Start):
        earlier, model = start.labels.usage(), start.model
        vocabulary, spellings = choose_vocabulary(
            vocabulary_texts(), model.words.vocabulary, model.labels.spellings
        )
        coverage = coverage_of(scheme, earlier["given"], counter.given)
        usage = counter.added_to(earlier, int(model.record.alike_kinds.sum()), coverage)
    else:
        vocabulary, spellings = choose_vocabulary(vocabulary_texts(), start, [])
        usage, coverage = counter.usage(), 1.0
    sizes, tokens, by_label = [], np.zeros(len(vocabulary), int), np.zeros(len(scheme), int)
    in_leads = tokens.copy()
    for number, examples in enumerate(store.shards("Counting tokens", progress)):
        share = slice(number, None, len(store.sizes))
        shard = Shard.of(vocabulary, [Texts.of(examples), extras[share]])
        shard.save(folder / str(number))
        sizes.append(len(shard.weights))
        tokens += column_counts(shard.bags)
        by_label += column_counts(shard.labels)
        in_leads += column_counts(shard.bags[: len(examples)])
    if isinstance(start, Start):
        old, new = (scheme.subtree_sums(c) / c.sum() for c in (earlier["given"], counter.given))
        folder.put(
            novelty=np.array([1 - earlier["given"].sum() / usage["given"].sum()]),
            token_plasticity=token_plasticity(
                model.words.vocabulary, vocabulary, in_leads / len(store), coverage
            ),
            # What a broad place learns, all beneath it inherit.
            label_plasticity=plasticity(old, new, coverage)
            * np.where(scheme.assignable, 1, coverage**2),
        )
    vocabulary.save(folder / "vocabulary")
    folder.put_names("spellings", spellings)
    folder.put(
        usage=usage,
        sizes=np.array(sizes),
        tokens=tokens,
        labels=by_label,
        coverage=np.array([coverage]),
    )
