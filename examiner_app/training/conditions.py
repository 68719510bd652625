"""The situations that users are in. The ranker trains in all of them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import orjson

from examiner_app.artifacts.build import Contents, write_contents
from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.corpus import CorpusBuilder
from examiner_app.artifacts.model import Model
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.scheme import SUBCLASS
from examiner_app.ltr.candidates import Candidates
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import stage
from examiner_app.text.encoded_patent import encode_usable
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.examples import Examples, gains_of
from examiner_app.training.stages import digest

TITLE_ONLY_SHARE = 0.08
CORPUS_PATENTS = 250_000


@dataclass(frozen=True, eq=False)
class Condition:
    pipeline: Pipeline
    share: float
    """Of the training patents, how many are ranked in this condition."""

    def with_model(self, model: Model) -> Condition:
        """One with the same words and graph views."""
        return Condition(Pipeline(replace(self.pipeline.bundle, model=model)), self.share)

    def retrieve(
        self, examples: Examples, seed: int, step: str, progress: Progress
    ) -> Iterator[list[Candidates]]:
        """Some patents lose their abstract, so that the ranker also knows short texts."""
        rng = np.random.default_rng(seed)
        examples = examples[rng.permutation(len(examples))[: math.ceil(self.share * len(examples))]]
        patents = [
            replace(patent, abstract="", claims=(), description="")
            if rng.random() < TITLE_ONLY_SHARE
            else patent
            for patent in examples.patents
        ]
        for part in chunks(len(patents), 64, step, progress):
            if usable := encode_usable(patents[part], self.pipeline.bundle.model.words):
                yield self.pipeline.retrieve(usable)

    def gains(self, patent: Patent, nodes: Ints) -> Floats:
        """Zero for a wrong label, and for a right one how much it matters."""
        symbols = [self.pipeline.bundle.scheme.symbols[node] for node in nodes.tolist()]
        weights = gains_of(patent, symbols) / gains_of(patent, patent.symbols).mean()
        return np.where([symbol in patent.symbols for symbol in symbols], weights, 0)


def conditions_for(
    model: Model,
    store: ExampleStore,
    definitions: Mapping[str, Definition],
    work: Path,
    progress: Progress,
) -> list[Condition]:
    """With everything imported; the scheme only; nothing; and a few small corpora."""

    def build(folder: ArrayStore, _: Path) -> None:
        contents = Contents(examples.scheme, definitions, examples.patents)
        facts = write_contents(folder, model, contents, work, progress)
        (folder.path / "facts.json").write_bytes(orjson.dumps(facts))

    examples = store.sample(CORPUS_PATENTS)
    path = stage(work, "bundle", digest(model.name, store), build)
    full = Bundle.load(ArrayStore(path), orjson.loads((path / "facts.json").read_bytes()))
    scheme_only, starter = replace(full, corpora=()), Bundle.starter(model)
    rng = np.random.default_rng(0)
    subclasses = examples.scheme.lift(
        examples.labels.indices[examples.labels.indptr[:-1]], SUBCLASS
    )
    one_field = np.flatnonzero(subclasses == np.bincount(subclasses).argmax())

    def with_corpus(bundle: Bundle, rows: Ints, size: int) -> Pipeline:
        builder = CorpusBuilder(model, SymbolPlacer(bundle.scheme))
        builder.add(examples[rng.permutation(rows)[:size]].patents)
        return Pipeline(
            replace(bundle, corpora=[corpus for corpus in [builder.corpus()] if corpus])
        )

    everyone = np.arange(len(examples))
    return [
        Condition(Pipeline(full), 1.0),
        Condition(Pipeline(scheme_only), 0.5),
        Condition(Pipeline(starter), 0.3),
        Condition(with_corpus(scheme_only, everyone, 8000), 0.1),
        Condition(with_corpus(scheme_only, one_field, 500), 0.1),
        Condition(with_corpus(starter, everyone, 30), 0.05),
        Condition(with_corpus(starter, one_field, 2000), 0.05),
    ]
