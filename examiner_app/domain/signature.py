"""A release's structure with hashes of its titles: enough to match places, and none of its text."""

import hashlib
import re
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from examiner_app.domain.arrays import Floats, Ints, table_of
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import Scheme

BITS = 128
_WORD = re.compile(r"[^\W_]+")
_FILLERS = {"an", "and", "as", "by", "e", "for", "g", "i", "in", "of", "or", "the", "to", "with"}
_STEM_LETTERS = 6


@dataclass(frozen=True, eq=False)
class Signature:
    scheme: Scheme
    """Only its symbols and parents are read."""
    hashes: NDArray[np.uint32]
    """Equal for titles with the same words in the same order."""
    simhashes: NDArray[np.uint8]
    """The more words two titles share, the more of these bits agree."""

    @classmethod
    def of(cls, scheme: Scheme) -> Signature:
        titles = [_WORD.findall(title.casefold()) for title in scheme.titles]
        hashes = b"".join(_digest(" ".join(words), 4) for words in titles)
        stems = [{w[:_STEM_LETTERS] for w in words if w not in _FILLERS} for words in titles]
        numbers = {stem: at for at, stem in enumerate(sorted(set(chain.from_iterable(stems))))}
        noise = np.frombuffer(b"".join(_digest(stem, BITS) for stem in numbers), np.uint8)
        directions = noise.reshape(-1, BITS) - np.float32(127.5)
        table = table_of([[numbers[stem] for stem in row] for row in stems], len(numbers))
        bits = [
            np.packbits(table[part] @ directions > 0, axis=1) for part in chunks(len(stems), 9999)
        ]
        return cls(scheme, np.frombuffer(hashes, "<u4"), np.concatenate(bits))

    def vectors(self, nodes: Ints | slice) -> Floats:
        """Of unit length."""
        return (np.unpackbits(self.simhashes[nodes], axis=-1) - np.float32(0.5)) * (2 / BITS**0.5)


def _digest(text: str, size: int) -> bytes:
    return hashlib.shake_128(text.encode(errors="replace")).digest(size)
