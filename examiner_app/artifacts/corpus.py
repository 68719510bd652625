"""Labelled patents, indexed so that a new patent can find its neighbours."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched
from pathlib import Path

import numpy as np
from scipy import sparse

from examiner_app.artifacts.model import Model
from examiner_app.artifacts.text_index import TextIndex
from examiner_app.artifacts.vector_index import VectorIndex
from examiner_app.domain.arrays import Flags, Floats, Ints, row_of, table_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.ranking import SimilarPatent
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import ages_of, trust_in
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.translation import in_english
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import text_token_weights

TEXT = "text"
SEARCH_BREADTH = 128
_BATCH = 2048


def tfidf_rows(vocabulary: Vocabulary, bags: sparse.csr_array) -> sparse.csr_array:
    """TF-IDF over the stems and pairs, in bytes: each row has a length of 255."""
    weighted = bags @ sparse.diags_array(vocabulary.token_idfs)
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1)).clip(min=1e-9)
    table = (sparse.diags_array(255 / lengths) @ weighted).rint().astype(np.uint8)
    table.eliminate_zeros()
    return table


@dataclass(frozen=True, eq=False)
class Corpus:
    ids: Sequence[str]
    titles: Sequence[str]
    keys: Ints
    """For each patent, hashes of its id and of its text."""
    labels: sparse.csr_array
    years: Floats
    complete: Flags
    """Whether a patent names its first symbol."""
    texts: TextIndex
    vectors: Quantised
    """By the words model."""
    tfidf: sparse.csr_array
    """From `tfidf_rows`."""
    graph: VectorIndex | None
    copies: Callable[[Patent], Sequence[int]] | None = None
    """In a corpus of the examiner's own decisions: the text keys of a patent's amended copies."""
    newest: float = 0
    """The latest year in the whole corpus, of which this may be one segment."""

    @property
    def private(self) -> bool:
        return self.copies is not None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def trust(self) -> Floats:
        return trust_in(ages_of(self.years, self.newest), self.complete)

    @cached_property
    def patents_by_label(self) -> sparse.csr_array:
        """Nodes by patents."""
        return self.labels.T.tocsr()

    def latest_patents_with(self, nodes: Ints, most: int) -> tuple[Ints, Ints]:
        """Positions in nodes, and the rows of the last patents that have each."""
        starts, ends = self.patents_by_label.indptr[nodes], self.patents_by_label.indptr[nodes + 1]
        sizes = np.minimum(ends - starts, most)
        owners = np.repeat(np.arange(len(nodes)), sizes)
        slots = np.arange(len(owners)) + (ends - np.cumsum(sizes))[owners]
        return owners, self.patents_by_label.indices[slots]

    def cite(self, row: int, similarity: float, scheme: Scheme) -> SimilarPatent:
        symbols = tuple(scheme.symbols[node] for node in row_of(self.labels, row))
        facts = self.ids[row], self.titles[row], min(similarity, 1.0), symbols, self.private
        return SimilarPatent(*facts, int(self.keys[row, 0]))

    def others(self, rows: Ints, patent: Patent) -> Ints:
        """Positions in rows of all but the patent itself: it is no evidence for its own labels."""
        patent = patent.part_of or patent
        other = (self.keys[rows] != patent.keys).all(axis=1)
        if self.copies:
            other &= ~np.isin(self.keys[rows, 1], np.array(self.copies(patent), np.int64))
        return np.flatnonzero(other)

    @classmethod
    def load(cls, folder: ArrayStore) -> Corpus:
        graph = None
        if (folder / "graph").exists():
            graph = VectorIndex(Quantised.load(folder / "graph"))
            graph.load_graph(folder.path / "graph.hnsw", SEARCH_BREADTH)
        return cls(
            folder.texts("ids"),
            folder.texts("titles"),
            folder.array("keys"),
            folder.table("labels"),
            folder.array("years"),
            folder.array("complete"),
            TextIndex.open(folder.path / "text"),
            Quantised.load(folder / "vectors"),
            folder.table("wordings"),
            graph,
        )

    def save(self, folder: ArrayStore, progress: Progress) -> None:
        """The text index is in the folder already."""
        folder.put_texts("ids", self.ids)
        folder.put_texts("titles", self.titles)
        folder.put_table("labels", self.labels)
        folder.put_table("wordings", self.tfidf)
        folder.put(keys=self.keys, years=self.years, complete=self.complete)
        self.vectors.save(folder / "vectors")
        if self.graph:
            self.graph.vectors.save(folder / "graph")
            self.graph.build_graph(folder.path / "graph.hnsw", "Linking the patents", progress)


@dataclass
class CorpusBuilder:
    """Takes patents in batches, so that their text is never all in memory."""

    model: Model
    placer: SymbolPlacer
    text_path: Path | None = None
    _ids: list[str] = field(default_factory=list)
    _titles: list[str] = field(default_factory=list)
    _keys: dict[tuple[int, int], None] = field(default_factory=dict)
    _nodes: list[list[int]] = field(default_factory=list)
    _years: list[float] = field(default_factory=list)
    _complete: list[bool] = field(default_factory=list)
    _vectors: list[Quantised] = field(default_factory=list)
    _tfidf: list[sparse.csr_array] = field(default_factory=list)
    _graph: list[Quantised] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._texts = TextIndex.create([TEXT], self.text_path)

    def add(self, patents: Iterable[Patent], progress: Progress = silent) -> None:
        self._texts.add(self._encode(filter(self._admit, patents), progress))

    def corpus(self) -> Corpus | None:
        """A snapshot: later additions do not show in it."""
        if not self._ids:
            return None
        self._vectors = [Quantised.join(self._vectors)]
        self._tfidf = [sparse.vstack(self._tfidf, format="csr")]
        self._graph = [Quantised.join(self._graph)] if self._graph else []
        return Corpus(
            self._ids.copy(),
            self._titles.copy(),
            np.array(list(self._keys), np.int64),
            table_of(self._nodes, len(self.placer.scheme)),
            np.array(self._years, np.float32),
            np.array(self._complete),
            self._texts.snapshot(),
            self._vectors[0],
            self._tfidf[0],
            VectorIndex(self._graph[0]) if self._graph else None,
        )

    def _admit(self, patent: Patent) -> bool:
        if patent.keys in self._keys:
            return False
        if not (patent.has_text and (nodes := self.placer.place(patent))):
            return False
        self._keys[patent.keys] = None
        self._ids.append(patent.id)
        self._titles.append(patent.title)
        self._nodes.append(nodes)
        self._years.append(patent.year or np.nan)
        self._complete.append(patent.first is not None)
        return True

    def _encode(
        self, patents: Iterator[Patent], progress: Progress
    ) -> Iterator[tuple[int, dict[str, str]]]:
        for batch in batched(patents, _BATCH, strict=False):
            progress("Indexing the patents", len(self._ids), 0)
            words = Words.of([in_english(patent.lead) for patent in batch])
            bags = text_token_weights(self.model.words.vocabulary, words)
            self._vectors.append(Quantised.of(self.model.words.encode(bags), 8))
            self._tfidf.append(tfidf_rows(self.model.words.vocabulary, bags))
            if self.model.graph:
                self._graph.append(Quantised.of(self.model.graph.encode(bags), 8))
            yield from enumerate(
                ({TEXT: terms} for terms in words.terms()), len(self._ids) - len(batch)
            )
