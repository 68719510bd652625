"""What training learned about labels, and how it carries to any release of the scheme."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from examiner_app.domain.arrays import Flags, Floats, Ints, sums_by, unit
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.domain.scheme import Scheme
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.words_encoder import PARENT_SHARE, WordsEncoder, compact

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
COUNTS = ("given", "beneath", "weighed", "alike")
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

    def typical_words(self, row: int) -> list[str]:
        return [self.spellings[word] for word in self.typical[row].tolist() if word >= 0]


class PlacedLabels:
    """What was learned, carried to the places of one release."""

    def __init__(self, learned: LearnedLabels, scheme: Scheme, moves: Moves) -> None:
        self.learned, self.scheme = learned, scheme
        pairs, orphans = list[tuple[int, int]](), list[tuple[int, int]]()
        for row, symbol in enumerate(learned.symbols):
            if symbol in scheme.nodes and symbol not in moves.successors:
                pairs.append((scheme.nodes[symbol], row))
            elif symbol in moves.successors or symbol in moves.survivors:
                nodes, exact = moves.follow(symbol, scheme)
                (pairs if exact else orphans).extend((node, row) for node in nodes)
        self._nodes, self._rows = np.array(pairs, np.int64).reshape(-1, 2).T
        self._orphans = np.array(orphans, np.int64).reshape(-1, 2).T
        self._parts = np.bincount(self._rows)[self._rows]
        """Into how many places each pair's old one was split."""
        self.moved = sum(scheme.symbols[n] != learned.symbols[r] for n, r in pairs)
        self._revised = bool(self.moved or orphans)
        self.has_vector = self._weights(self._rows < len(learned.vectors)).sum(axis=1) > 0

    def _weights(self, among: Flags | bool = True) -> sparse.csr_array:
        """Nodes by learned rows. Of places that were merged, each counts by its patents."""
        weights = (self.learned.usage["given"][self._rows] + 1.0) * among
        weights /= np.bincount(self._nodes, weights)[self._nodes].clip(min=1)
        shape = len(self.scheme), len(self.learned.symbols)
        return sparse.csr_array((weights.astype(np.float32), (self._nodes, self._rows)), shape)

    def usage(self) -> Usage:
        """A place that training never met has no patents, and its parent's habits."""
        scheme, old = self.scheme, self.learned.usage
        usage, weights = np.zeros(len(scheme), USAGE), self._weights()
        for name in COUNTS:
            usage[name] = sums_by(self._nodes, old[name][self._rows] / self._parts, len(scheme))
        unmet = weights.sum(axis=1) == 0
        for name in SHARES:
            usage[name] = weights @ old[name].astype(np.float32)
            for generation in scheme.generations[1:]:
                new = generation[unmet[generation]]
                usage[name][new] = usage[name][scheme.parents[new]]
        if self._revised:
            # A group without a successor was merged into the one above it, or went to the
            # places beneath that one which have no patents yet.
            nodes, rows = self._orphans
            kept = 1 / (1 + scheme.subtree_sums(unmet)[nodes])
            for name in COUNTS:
                usage[name] += sums_by(nodes, old[name][rows] * kept, len(scheme))
            usage["beneath"] = scheme.subtree_sums(usage["given"].astype(float))
        return usage

    def sums(self, encoder: WordsEncoder, progress: Progress = silent) -> Floats:
        """Every node's vector. One without a learned vector follows its title and its parent."""
        scheme, vectors, known = self.scheme, self.learned.vectors, self.has_vector.copy()
        with_vector = self._rows < len(vectors)
        rows, weights = compact(self._weights(with_vector)[:, : len(vectors)])
        sums: Floats = weights @ vectors[rows]
        split = np.flatnonzero(with_vector & (self._parts > 1))
        if len(split):  # the parts differ as their titles do
            titles = encoder.encode_titles([scheme.titles[n] for n in self._nodes[split].tolist()])
            siblings = sparse.coo_array(
                (1 / self._parts[split], (self._rows[split], np.arange(len(split))))
            ).tocsr()
            sums[self._nodes[split]] += titles - siblings[self._rows[split]] @ titles
        for generation in scheme.generations[:0:-1] if self._revised else ():
            # A new heading over places that moved says what they have in common.
            children = generation[known[generation] & ~known[scheme.parents[generation]]]
            parents = scheme.parents[children]
            np.add.at(sums, parents, sums[children] / np.bincount(parents)[parents, None])
            known[parents] = True
        others = np.flatnonzero(~known)
        for part in chunks(len(others), 16384, "Encoding the titles", progress):
            titles = encoder.encode_titles([scheme.titles[n] for n in others[part].tolist()])
            sums[others[part]] = titles
        for generation in scheme.generations[1:]:
            heirs = generation[~known[generation]]
            sums[heirs] += PARENT_SHARE * sums[scheme.parents[heirs]]
        return sums

    def vectors(self, encoder: WordsEncoder, progress: Progress = silent) -> Quantised:
        return Quantised.of(unit(self.sums(encoder, progress)), 8)
