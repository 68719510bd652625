"""The words view's tokens: word pieces, then stems, then pairs of stems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.words import Words

UNKNOWN_PIECE = "[UNK]"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    pieces: Sequence[str]
    stems: Sequence[str]
    pairs: Ints
    """Ascending; each is left stem * len(stems) + right stem."""
    shares: Floats
    """The share of training texts that hold each stem."""

    @classmethod
    def load(cls, folder: ArrayStore) -> Vocabulary:
        names, array = folder.names, folder.array
        return cls(names("pieces"), names("stems"), array("pairs"), array("shares"))

    def save(self, folder: ArrayStore) -> None:
        folder.put_names("pieces", self.pieces)
        folder.put_names("stems", self.stems)
        folder.put(pairs=self.pairs, shares=self.shares)

    def __len__(self) -> int:
        return self.first_pair + len(self.pairs)

    @property
    def first_pair(self) -> int:
        return len(self.pieces) + len(self.stems)

    def pairs_among(self, stems: int) -> Ints:
        """The pairs' keys once stems have been added, up to that number."""
        lefts, rights = np.divmod(self.pairs, max(len(self.stems), 1))
        return np.asarray(lefts * stems + rights)

    @cached_property
    def stem_numbers(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.stems)}

    @cached_property
    def _splitter(self) -> Tokenizer:
        numbers = {piece: number for number, piece in enumerate(self.pieces)}
        return Tokenizer(WordPiece(numbers, unk_token=UNKNOWN_PIECE))

    def stems_in(self, words: Words) -> Ints:
        """The stem number of each distinct word, or -1."""
        numbers = np.array([self.stem_numbers.get(stem, -1) for stem in words.stems], np.int64)
        return np.where(words.meaningful, numbers, -1)

    def idf(self, stems: Ints) -> Floats:
        """Inverse document frequency. An unknown stem, -1, is as rare as the rarest."""
        return self._idfs[stems]

    @cached_property
    def _idfs(self) -> Floats:
        return np.asarray(-np.log(np.append(self.shares, self.shares.min()) * 0.99))

    @cached_property
    def token_idfs(self) -> Floats:
        """Pieces have none; a pair is a little rarer than its rarer stem."""
        pairs = self._idfs[np.array(np.divmod(self.pairs, len(self.stems)))]
        stems, pieces = self._idfs[:-1], np.zeros(len(self.pieces))
        return np.concatenate([pieces, stems, 0.5 * pairs.max(axis=0) + 1.5], dtype=np.float32)

    def pairs_in(self, words: Words, stems: Ints) -> tuple[Ints, Ints]:
        """Where each pair of known stems starts, and its key. Stop words do not part a pair."""
        kept = np.flatnonzero(words.meaningful[words.sequence])
        numbers, owners = stems[words.sequence[kept]], words.owners[kept]
        joined = (numbers[:-1] >= 0) & (numbers[1:] >= 0) & (owners[:-1] == owners[1:])
        return kept[:-1][joined], (numbers[:-1] * len(self.stems) + numbers[1:])[joined]

    def count(self, words: Words, favour_opening: bool = False) -> sparse.csr_array:
        """One row per text: how often each token occurs."""
        weights = (
            words.opening_weights if favour_opening else np.ones(len(words.sequence), np.float32)
        )
        return self._count(words, weights, self._pieces_of(words))

    def count_stems(self, words: Words) -> sparse.csr_array:
        """The same for stems and pairs only."""
        nothing = np.zeros(0, np.int64)
        return self._count(words, np.ones(len(words.sequence), np.float32), (nothing, nothing))

    def occurrences(self, words: Words) -> tuple[Ints, Ints, Floats]:
        """`count` taken apart, favouring the opening: positions in the text, tokens, amounts."""
        stems, weights = self.stems_in(words), words.opening_weights
        singles = self._spelling(words, stems, self._pieces_of(words))[words.sequence].tocoo()
        lefts, pairs = self.known_pairs_in(words, stems)
        meaningful = np.flatnonzero(words.meaningful[words.sequence])
        rights = meaningful[np.searchsorted(meaningful, lefts) + 1]
        return (
            np.concatenate([singles.row, lefts, rights]),
            np.concatenate([singles.col, pairs, pairs]),
            np.concatenate([singles.data * weights[singles.row], *[weights[lefts] / 2] * 2]),
        )

    def _spelling(self, words: Words, stems: Ints, pieces: tuple[Ints, Ints]) -> sparse.csr_array:
        """Distinct words by tokens."""
        stemmed = np.flatnonzero(stems >= 0)
        owners = np.append(pieces[0], stemmed)
        tokens = np.append(pieces[1], len(self.pieces) + stems[stemmed])
        return sparse.csr_array(
            (np.ones(len(owners), np.float32), (owners, tokens)), (len(words.distinct), len(self))
        )

    def _count(self, words: Words, weights: Floats, pieces: tuple[Ints, Ints]) -> sparse.csr_array:
        texts, stems = len(words.lengths), self.stems_in(words)
        by_word = sparse.csr_array(
            (weights, (words.owners, words.sequence)), (texts, len(words.distinct))
        )
        starts, pairs = self.known_pairs_in(words, stems)
        by_pair = sparse.csr_array(
            (weights[starts], (words.owners[starts], pairs)), (texts, len(self))
        )
        return by_word @ self._spelling(words, stems, pieces) + by_pair

    def are_pairs(self, lefts: Ints, rights: Ints) -> Flags:
        """From stem numbers, of which -1 is in no pair."""
        keys = lefts * len(self.stems) + rights
        known = self.pairs.searchsorted(keys, "right") > self.pairs.searchsorted(keys)
        return known & (lefts >= 0) & (rights >= 0)

    def known_pairs_in(self, words: Words, stems: Ints) -> tuple[Ints, Ints]:
        """Where each pair that is a token starts, and its token."""
        starts, keys = self.pairs_in(words, stems)
        slots = np.searchsorted(self.pairs, keys)
        known = np.flatnonzero(slots < len(self.pairs))
        known = known[self.pairs[slots[known]] == keys[known]]
        return starts[known], self.first_pair + slots[known]

    def _pieces_of(self, words: Words) -> tuple[Ints, Ints]:
        """For each piece of a meaningful word: that word, and the piece's token."""
        spelled = self._splitter.encode(words.distinct, is_pretokenized=True)
        pieces, owners = np.array(spelled.ids, np.int64), np.array(spelled.word_ids, np.int64)
        kept = (pieces != self._splitter.token_to_id(UNKNOWN_PIECE)) & words.meaningful[owners]
        return owners[kept], pieces[kept]
