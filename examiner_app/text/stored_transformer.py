"""A transformer's weights on disk."""

from dataclasses import dataclass

from examiner_app.domain.arrays import Floats
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised


@dataclass(frozen=True, eq=False)
class StoredTransformer:
    """Mapped but unread, so that torch is imported only when a transformer is wanted."""

    config: str
    tokenizer: str
    matrices: dict[str, Quantised]
    vectors: dict[str, Floats]

    @classmethod
    def load(cls, folder: ArrayStore) -> StoredTransformer:
        config, tokenizer = folder.texts("set_up")
        names = sorted((folder / "matrices").path.iterdir())
        matrices = {path.name: Quantised.load(ArrayStore(path)) for path in names}
        return cls(config, tokenizer, matrices, (folder / "vectors").arrays())
