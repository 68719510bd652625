"""What training learned about labels, and how it carries to any release of the scheme."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.domain.scheme import NO_PARENT, Scheme
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.words_encoder import PARENT_SHARE, WordsEncoder

USAGE = np.dtype(
    [
        ("given", "f4"),  # training patents with this symbol
        ("beneath", "f4"),  # symbols given at or beneath it
        ("weighed", "f4"),  # its patents by the trust in them, a family counting once
        ("alike", "f4"),  # its patents per 10,000 of the kind that the dev patents are
        ("recent", "f2"),  # of its patents, the share that are recent
        ("first", "f2"),  # the share in which it comes first
        ("inventive", "f2"),  # the share in which it is inventive
        ("with_descendant", "f2"),  # of patents with a descendant, the share that have it too
    ]
)
Usage = np.ndarray[tuple[int], np.dtype[np.void]]
SHARES = ("recent", "first", "inventive", "with_descendant")


@dataclass(frozen=True, eq=False)
class LearnedLabels:
    """Every place with a training patent at or beneath it. Those with a vector come first."""

    release: str
    symbols: list[str]
    usage: Usage
    parents: Ints
    """Of the places with a vector, which form a scheme of their own."""
    vectors: Quantised
    """Finished sums of title, ancestors and learned part; not normalised."""
    typical: Ints
    """For each place with a vector, positions in `spellings`; -1 pads."""
    spellings: list[str]

    @classmethod
    def load(cls, folder: ArrayStore) -> LearnedLabels:
        return cls(
            folder.names("release")[0],
            folder.names("symbols"),
            folder.array("usage"),
            folder.array("parents"),
            Quantised.load(folder / "vectors"),
            folder.array("typical"),
            folder.names("spellings"),
        )

    def save(self, folder: ArrayStore) -> None:
        folder.put_names("release", [self.release])
        folder.put_names("symbols", self.symbols)
        folder.put_names("spellings", self.spellings)
        folder.put(usage=self.usage, parents=self.parents, typical=self.typical)
        self.vectors.save(folder / "vectors")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {symbol: row for row, symbol in enumerate(self.symbols)}

    def rows_in(self, scheme: Scheme) -> Ints:
        """For each node its row here, or -1."""
        return np.array([self._rows.get(symbol, -1) for symbol in scheme.symbols])

    def typical_words(self, row: int) -> list[str]:
        return [self.spellings[word] for word in self.typical[row].tolist() if word >= 0]

    def usage_in(self, scheme: Scheme) -> Usage:
        """A place that training never met has no patents, and its parent's habits."""
        rows = self.rows_in(scheme)
        usage = np.zeros(len(scheme), self.usage.dtype)
        usage[rows >= 0] = self.usage[rows[rows >= 0]]
        for generation in scheme.generations[1:]:
            new = generation[rows[generation] < 0]
            for share in SHARES:
                usage[share][new] = usage[share][scheme.parents[new]]
        return usage

    def vectors_in(
        self, scheme: Scheme, encoder: WordsEncoder, progress: Progress = silent
    ) -> Quantised:
        """Unit vectors for all nodes. One without a learned vector follows title and parent."""
        rows = self.rows_in(scheme)
        learned = (rows >= 0) & (rows < len(self.vectors))
        sums: Floats = np.zeros((len(scheme), self.vectors.width), np.float32)
        sums[learned] = self.vectors[rows[learned]]
        others = np.flatnonzero(~learned)
        for part in chunks(len(others), 16384, "Encoding the titles", progress):
            titles = [scheme.titles[node] for node in others[part].tolist()]
            sums[others[part]] = encoder.encode_titles(titles)
        for generation in scheme.generations:
            heirs = generation[~learned[generation] & (scheme.parents[generation] != NO_PARENT)]
            sums[heirs] += PARENT_SHARE * sums[scheme.parents[heirs]]
        return Quantised.of(unit(sums), 8)
