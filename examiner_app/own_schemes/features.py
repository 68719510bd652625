"""A head's input features: from the words view, or from a transformer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Ints
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import chunks
from examiner_app.own_schemes.pool import Pool, WordsEncodings
from examiner_app.text.device import Device
from examiner_app.text.translation import in_english
from examiner_app.text.words_encoder import label_prior

if TYPE_CHECKING:  # importing it takes seconds
    from examiner_app.text.transformer import DeviceTransformer, PatentTransformer

PROFILE_WIDTH = 256
TOKENS = 128
_VECTOR_WEIGHT, _PROFILE_WEIGHT = 0.5, 0.6
_FITTED_ON, _MOST_PLACES = 6000, 6000


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows of some patents. Their text is fetched only if a transformer wants it."""

    patents: Pool | Sequence[Patent]
    encodings: WordsEncodings
    rows: Ints

    def __getitem__(self, positions: Ints | slice) -> Batch:
        return Batch(self.patents, self.encodings, self.rows[positions])

    def __len__(self) -> int:
        return len(self.rows)


class WordsFeatures(torch.nn.Module):
    """The patent's vector, and how the words view spreads it over the CPC.

    The spread joins what no keyword does: a patent on electrolytes lies where batteries lie.
    """

    columns: torch.Tensor
    mean: torch.Tensor
    projection: torch.Tensor
    at_once = 512

    def __init__(self, words: Bundle, state: dict[str, torch.Tensor] | None = None) -> None:
        super().__init__()
        self._words = words
        for name, values in (state or {}).items():
            self.register_buffer(name, values)

    @classmethod
    def fit(cls, words: Bundle, encodings: WordsEncodings) -> WordsFeatures:
        """Keep the places that these patents reach, along the directions in which they differ."""
        encodings = encodings[:: 1 + len(encodings.vectors) // _FITTED_ON]
        reached = words.scheme.subtree_sums(
            np.bincount(encodings.nearest[:, :10].ravel(), minlength=len(words.scheme))
        )
        places = np.argsort(-reached, kind="stable")[: min(_MOST_PLACES, int((reached > 2).sum()))]
        columns = torch.zeros(len(words.scheme), dtype=torch.int64)
        columns[places] = torch.arange(1, len(places) + 1)
        vectors = torch.from_numpy(encodings.vectors).float()
        features = cls(words, {"columns": columns, "mean": vectors.mean(dim=0)})
        spreads = torch.cat(
            [
                features._spread(vectors[part], encodings.nearest[part])
                for part in chunks(len(vectors), 512)
            ]
        )
        features.register_buffer(
            "projection", torch.svd_lowrank(spreads, min(PROFILE_WIDTH, *spreads.shape))[2]
        )
        return features

    def forward(self, batch: Batch) -> torch.Tensor:
        encodings = batch.encodings[batch.rows]
        return self.of_vectors(torch.from_numpy(encodings.vectors).float(), encodings.nearest)

    def of_vectors(self, vectors: torch.Tensor, nearest: Ints) -> torch.Tensor:
        profile = self._spread(vectors, nearest) @ self.projection
        return torch.cat([_VECTOR_WEIGHT * (vectors - self.mean), _PROFILE_WEIGHT * profile], dim=1)

    def _spread(self, vectors: torch.Tensor, nearest: Ints) -> torch.Tensor:
        """The root of the probability at or beneath each kept place."""
        words = self._words
        labels, priors = words.labels.vectors[nearest], label_prior(words.usage["given"][nearest])
        scores = (torch.from_numpy(labels) @ vectors[..., None])[..., 0] + torch.from_numpy(priors)
        above, width = words.scheme.lineages(nearest.ravel()).tocoo(), int(self.columns.max()) + 1
        slots = torch.from_numpy(above.row // nearest.shape[1] * width) + self.columns[above.col]
        masses = torch.zeros(len(vectors) * width).index_add(
            0, slots, scores.softmax(dim=1).ravel()[above.row]
        )
        return (masses.view(-1, width)[:, 1:] + 1e-6).sqrt() - 1e-3


class TransformerFeatures(torch.nn.Module):
    """The mean of a transformer's states over title and abstract."""

    at_once = 16

    def __init__(self, transformer: PatentTransformer | DeviceTransformer, device: Device) -> None:
        """A bare network is in training, which as a whole runs under the device's fallback."""
        super().__init__()
        self.transformer, self._device = transformer, device

    def run[Result](self, work: Callable[[PatentTransformer], Result]) -> Result:
        held = self.transformer
        return work(held) if isinstance(held, torch.nn.Module) else held.run(work)

    def forward(self, batch: Batch) -> torch.Tensor:
        def encode(network: PatentTransformer) -> torch.Tensor:
            tokens, real, _ = network.tokenise(leads, TOKENS)
            return self.of_embeddings(network, network.embed(tokens), real)

        leads = [in_english(batch.patents[row].lead) for row in batch.rows.tolist()]
        return self.run(encode)

    def of_embeddings(
        self, network: PatentTransformer, embedded: torch.Tensor, real: torch.Tensor
    ) -> torch.Tensor:
        no_labels = embedded.new_zeros(len(embedded), 0, network.to_label_space.out_features)
        with self._device.autocast():
            vectors: torch.Tensor = network(embedded, real, no_labels, no_labels)[0]
        return vectors.cpu()


Features = WordsFeatures | TransformerFeatures
