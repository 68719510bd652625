"""A transformer's weights on disk, and its tokens."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised

ONNX = "int8.onnx"
type Spans = list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class StoredTransformer:
    """Mapped but unread, so that torch is imported only when it is wanted."""

    config: str
    tokenizer: str
    matrices: dict[str, Quantised]
    vectors: dict[str, Floats]
    onnx: Path | None

    @classmethod
    def load(cls, folder: ArrayStore) -> StoredTransformer:
        config, tokenizer = folder.texts("set_up")
        names = sorted((folder / "matrices").path.iterdir())
        matrices = {path.name: Quantised.load(ArrayStore(path)) for path in names}
        onnx = folder.path / ONNX
        return cls(
            config,
            tokenizer,
            matrices,
            (folder / "vectors").arrays(),
            onnx if onnx.exists() else None,
        )

    def tokenise(self, texts: Sequence[str], limit: int) -> tuple[list[Ints], list[Spans]]:
        return tokenise(self._splitter, texts, min(limit, self._positions))

    @cached_property
    def _splitter(self) -> Tokenizer:
        return Tokenizer.from_str(self.tokenizer)

    @cached_property
    def _positions(self) -> int:
        return int(json.loads(self.config)["max_position_embeddings"])


def tokenise(
    splitter: Tokenizer, texts: Sequence[str], limit: int
) -> tuple[list[Ints], list[Spans]]:
    """Each text's token numbers, and where they stand in it. A cut text keeps its last token."""
    encodings = splitter.encode_batch(list(texts))
    return (
        [np.array(e.ids[:-1][: limit - 1] + e.ids[-1:]) for e in encodings],
        [e.offsets[:-1][: limit - 1] + e.offsets[-1:] for e in encodings],
    )
