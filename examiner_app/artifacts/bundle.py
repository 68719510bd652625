"""Open a bundle: the user's own, or the starter that the shipped weights alone provide."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from examiner_app.artifacts.corpus import Corpus
from examiner_app.artifacts.labels import Usage
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.schemes import (
    CHANGES,
    load_changes,
    load_scheme,
    load_starter_scheme,
    starter_scheme,
)
from examiner_app.artifacts.segments import segments_in
from examiner_app.artifacts.title_index import TitleIndex
from examiner_app.artifacts.training_record import MOVES, load_moves
from examiner_app.artifacts.vector_index import VectorIndex
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.placement import Moves
from examiner_app.domain.revisions import History
from examiner_app.domain.scheme import Scheme
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.words_encoder import COSINE_SCALE, label_prior

SEARCH_BREADTH = 400
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Bundle:
    model: Model
    scheme: Scheme
    usage: Usage
    labels: VectorIndex
    """A label's score is its product with a patent's unit vector, plus its prior."""
    name: str
    """Differs for every build."""
    reload_scheme: Callable[[], Scheme]
    """Can be sent to another process, which a mapped scheme cannot."""
    title_index: TitleIndex | None = None
    corpora: Sequence[Corpus] = ()
    """The corpus's segments."""
    folder: Path | None = None

    @property
    def patents(self) -> int:
        return sum(map(len, self.corpora))

    @property
    def reads_label_text(self) -> bool:
        return bool(self.model.cross_encoder) and self.scheme.official

    @cached_property
    def dev_like_beneath(self) -> Floats:
        return self.scheme.subtree_sums(self.usage["alike"])

    def unit_vectors_with_parents(self, nodes: Ints) -> Floats:
        """Two tables: of the labels, and of their parents."""
        return self.labels.vectors[np.stack([nodes, self.scheme.parents[nodes]])] / COSINE_SCALE

    def history(self) -> History:
        return History(self.scheme, load_changes(self.folder / CHANGES) if self.folder else [])

    @cached_property
    def moves(self) -> Moves:
        return load_moves(self.folder / MOVES) if self.folder else Moves()

    @classmethod
    def load(cls, folder: ArrayStore, facts: Mapping[str, Any], segments: slice = _ALL) -> Bundle:
        reload = partial(load_scheme, folder / "scheme", facts)
        scheme, usage = reload(), folder.array("usage")
        labels = label_index(scheme, Quantised.load(folder / "labels"), usage)
        with ThreadPoolExecutor() as pool:
            graph = pool.submit(labels.load_graph, folder.path / "labels.hnsw", SEARCH_BREADTH)
            model = Model.load(facts["model"], folder / "model")
            title_index = TitleIndex.load(folder / "places") if scheme.official else None
            corpora = list(pool.map(Corpus.load, segments_in(folder / "corpus")[segments]))
            graph.result()
        newest = max((float(np.nanmax(corpus.years, initial=0)) for corpus in corpora), default=0)
        corpora = [replace(corpus, newest=newest) for corpus in corpora]
        return cls(
            model,
            scheme,
            usage,
            labels,
            folder.path.name,
            reload,
            title_index,
            corpora,
            folder.path,
        )

    @classmethod
    def starter(cls, model: Model) -> Bundle:
        """Nothing is written: at this size an exact search is ready sooner than a graph."""
        learned, scheme = model.labels, starter_scheme(model.labels)
        usage = learned.usage[: len(scheme)]
        labels = label_index(scheme, learned.vectors.normalised(), usage)
        return cls(
            model, scheme, usage, labels, model.name, partial(load_starter_scheme, model.folder)
        )


def label_index(scheme: Scheme, vectors: Quantised, usage: Usage) -> VectorIndex:
    scaled = Quantised(vectors.codes, vectors.scales * np.float32(COSINE_SCALE), vectors.bits)
    return VectorIndex(scaled, label_prior(usage["given"]), np.flatnonzero(scheme.assignable))


def is_own_scheme(facts: Mapping[str, Any]) -> bool:
    return "own" in facts
