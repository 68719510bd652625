"""Vectors stored in 2, 4 or 8 bits a number, with a scale for each row."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.progress import chunks
from examiner_app.storage.array_store import ArrayStore

# Step sizes, in standard deviations, with the least squared error on normal data.
_STEP = {2: 0.996, 4: 0.335}


@dataclass(frozen=True, eq=False)
class Quantised:
    codes: NDArray[np.uint8]
    scales: Floats
    bits: int

    @classmethod
    def of(cls, vectors: Floats, bits: int) -> Quantised:
        """The width must be a multiple of 8 / bits."""
        per_byte, middle = 8 // bits, (2**bits - 1) / 2
        codes = np.zeros((len(vectors), vectors.shape[1] // per_byte), np.uint8)
        scales = np.zeros(len(vectors), np.float32)
        for part in chunks(len(vectors), 4096):
            rows = vectors[part]
            lengths = np.linalg.norm(rows, axis=1)
            if bits in _STEP:
                steps = _STEP[bits] * lengths / np.sqrt(rows.shape[1])
            else:
                steps = np.abs(rows).max(axis=1) / middle
            levels = np.rint(rows / np.maximum(steps, 1e-20)[:, None] + middle).clip(0, 2 * middle)
            scales[part] = lengths / np.linalg.norm(levels - middle, axis=1)
            for slot in range(per_byte):
                codes[part] |= levels[:, slot::per_byte].astype(np.uint8) << (bits * slot)
        return cls(codes, scales, bits)

    @classmethod
    def join(cls, parts: list[Quantised]) -> Quantised:
        codes, scales = [part.codes for part in parts], [part.scales for part in parts]
        return cls(np.concatenate(codes), np.concatenate(scales), parts[0].bits)

    @classmethod
    def load(cls, folder: ArrayStore) -> Quantised:
        return cls(folder.array("codes"), folder.array("scales"), int(folder.array("bits")[0]))

    def save(self, folder: ArrayStore) -> None:
        folder.put(codes=self.codes, scales=self.scales, bits=np.array([self.bits]))

    def normalised(self) -> Quantised:
        squares = (_levels(self.bits) ** 2).sum(axis=1)
        lengths = [squares.take(self.codes[part]).sum(axis=1) for part in chunks(len(self), 2048)]
        return Quantised(self.codes, np.concatenate(lengths) ** -0.5, self.bits)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1]) * 8 // self.bits

    def products(self, rows: Ints, query: Floats) -> Floats:
        """`self[rows] @ query`, in fewer passes."""
        if self.bits != 8:
            return self[rows] @ query
        sums = self.codes.take(rows, axis=0).astype(np.float32) @ query
        return np.asarray((sums - 127.5 * query.sum()) * self.scales[rows])

    def __getitem__(self, rows: Ints | slice) -> Floats:
        codes = self.codes[rows]
        if self.bits == 8:
            values = codes.astype(np.float32)
            values -= 127.5
        else:
            values = _levels(self.bits).take(codes, axis=0).reshape(*codes.shape[:-1], self.width)
        values *= self.scales[rows][..., None]
        return values


@cache
def _levels(bits: int) -> NDArray[np.float32]:
    """The numbers packed in each of the 256 bytes."""
    levels = (np.arange(256)[:, None] >> np.arange(0, 8, bits)) & (2**bits - 1)
    return np.asarray(levels - (2**bits - 1) / 2, np.float32)
