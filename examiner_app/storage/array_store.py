"""Arrays and lists of text as memory-mapped `.npy` files.

NumPy writes and maps each array. Only the folder's layout is ours, and stored bundles fix it.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


class ComputedList[Item](Sequence[Item]):
    """Many items that cost nothing until one is read."""

    def __init__(self, length: int, item_at: Callable[[int], Item]) -> None:
        self._rows, self._item_at = range(length), item_at

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> list[Item]: ...
    def __getitem__(self, at: int | slice) -> Item | list[Item]:
        if isinstance(at, slice):
            return list(map(self._item_at, self._rows[at]))
        return self._item_at(self._rows[at])


class ArrayStore:
    """The named columns in one folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __truediv__(self, name: str) -> ArrayStore:
        return ArrayStore(self.path / name)

    def exists(self) -> bool:
        return self.path.is_dir()

    def array(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self.path / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {file.stem: self.array(file.stem) for file in sorted(self.path.glob("*.npy"))}

    def put(self, **arrays: NDArray[Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for name, array in arrays.items():
            np.save(self.path / f"{name}.npy", array, allow_pickle=False)

    def texts(self, name: str) -> Sequence[str]:
        encoded, offsets = self.array(name).data, self.array(f"{name}_offsets").data
        return ComputedList(
            len(offsets) - 1, lambda row: str(encoded[offsets[row] : offsets[row + 1]], "utf-8")
        )

    def put_texts(self, name: str, texts: Iterable[str]) -> None:
        encoded = [text.encode("utf-8", "replace") for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        self.put(**{name: np.frombuffer(b"".join(encoded), np.uint8)})
        self.put(**{f"{name}_offsets": offsets})

    def names(self, name: str) -> list[str]:
        """A list of single words, read whole: quicker than `texts` when all are needed."""
        return (self.path / f"{name}.txt").read_text("utf-8").split()

    def put_names(self, name: str, names: Iterable[str]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / f"{name}.txt").write_bytes("\n".join(names).encode())

    def table(self, name: str) -> sparse.csr_array:
        parts = (self / name).arrays()
        layout = parts["values"], parts["columns"], parts["starts"]
        return sparse.csr_array(layout, shape=tuple(parts["shape"].tolist()))

    def put_table(self, name: str, table: sparse.csr_array) -> None:
        # With both in the type that SciPy would choose, it maps them instead of copying.
        kind = np.int32 if table.nnz < 2**31 else np.int64
        columns, starts = table.indices.astype(kind), table.indptr.astype(kind)
        shape = np.array(table.shape)
        (self / name).put(values=table.data, columns=columns, starts=starts, shape=shape)
