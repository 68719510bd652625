"""Some patents, with all that rules and models read of them. Each part is made on first use."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.definition import SchemeDefinition, blaming
from examiner_app.own_schemes.matching import WordIndex, rule_text
from examiner_app.own_schemes.places import PlaceModel, PrintedSymbols
from examiner_app.own_schemes.rules import Place
from examiner_app.own_schemes.words_view import WordsView
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents

_THREADS = 2


class PatentSet:
    def __init__(self, patents: Sequence[Patent], words: WordsView) -> None:
        self.patents, self.words = patents, words
        self._vectors: Floats | None = None
        self._nearest: Ints | None = None

    @classmethod
    def of_encoded(cls, encoded_patents: Sequence[EncodedPatent], words: WordsView) -> PatentSet:
        made = PatentSet([encoded.patent for encoded in encoded_patents], words)
        made._vectors = _vectors_of(encoded_patents, words)
        return made

    def __len__(self) -> int:
        return len(self.patents)

    def __getitem__(self, row: int) -> Patent:
        return self.patents[row]

    def seen_by(self, words: WordsView) -> PatentSet:
        """For a model that was trained on other weights."""
        if words.model.name == self.words.model.name:
            return self
        other = PatentSet(self.patents, words)
        other.index, other.printed = self.index, self.printed
        return other

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex.of(map(rule_text, self.patents))

    @cached_property
    def printed(self) -> PrintedSymbols:
        symbols = [(patent.cpc, patent.ipc) for patent in self.patents]
        return PrintedSymbols([cpc for cpc, _ in symbols], [ipc for _, ipc in symbols])

    def vectors(self, progress: Progress = silent) -> Floats:
        """In half precision. Zero for a patent that cannot be read."""
        if self._vectors is None:
            words = self.words
            self._vectors = _in_parts(
                lambda part: _vectors_of(encode_patents(self.patents[part], words.encoder), words),
                chunks(max(len(self), 1), 1024, "Reading the patents", progress),
            )
        return self._vectors

    def nearest(self, progress: Progress = silent) -> Ints:
        """The CPC groups that the words view thinks of."""
        if self._nearest is None:
            vectors = self.vectors(progress)
            self._nearest = _in_parts(
                lambda part: self.words.nearest(vectors[part].astype(np.float32)),
                chunks(max(len(self), 1), 2048, "Placing the patents in the CPC", progress),
            )
        return self._nearest

    @cached_property
    def readable(self) -> Flags:
        return np.asarray(self.vectors().view(np.uint16).any(axis=1))

    def in_place(self, place: Place) -> Flags:
        """By the printed symbols where a patent has any, and else as the model thinks."""
        found, undecided = self.printed.within(place), ~self.printed.decide(place)
        if undecided.any():
            found |= undecided & (PlaceModel([place], self.words).logits(self.vectors()) > 0)
        return found

    def matches(self, definition: SchemeDefinition) -> Flags:
        """Patents by classes: whether the class's own rule matches."""
        hits = np.zeros((len(self), len(definition.lines)), bool)
        for node, (line, rule) in enumerate(zip(definition.lines, definition.rules, strict=True)):
            with blaming("rule", line):
                hits[:, node] = rule is not None and self.index.hits(rule, self.in_place) >= line.k
        return hits


def _in_parts(work: Callable[[slice], np.ndarray], parts: Iterator[slice]) -> np.ndarray:
    """While one part is in native code, which frees the interpreter, another uses it. The first
    goes alone, since it fills the model's caches."""
    first = work(next(parts))
    with ThreadPoolExecutor(_THREADS) as threads:
        return np.concatenate([first, *threads.map(work, parts, buffersize=_THREADS)])


def _vectors_of(encoded_patents: Sequence[EncodedPatent], words: WordsView) -> Floats:
    vectors = np.zeros((len(encoded_patents), words.model.labels.vectors.width), np.float16)
    for at, encoded in enumerate(encoded_patents):
        vectors[at] = 0 if encoded.statement else encoded.vector
    return vectors
