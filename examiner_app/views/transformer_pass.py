"""The bi-encoder and cross-encoder views, which read a few chosen passages word by word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import StoredTransformer
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.passages import Passage
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER
from examiner_app.text.device import Device
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.transformer import DeviceTransformer, PatentTransformer
from examiner_app.text.words_encoder import COSINE_SCALE
from examiner_app.views.base import ViewScores, look_up
from examiner_app.views.words import score_vectors

MAX_TOKENS = 192
_TEXTS_AT_ONCE = {"cpu": 4, "cuda": 256}


@dataclass(frozen=True, eq=False)
class CloseReading:
    by_view: dict[str, ViewScores]
    passages: tuple[Passage, ...]
    """Cut to what was read."""


class CloseReader:
    def __init__(self, bundle: Bundle, stored: StoredTransformer, device: Device | None) -> None:
        self._bundle, self.transformer = bundle, DeviceTransformer(stored, device)
        self.device = self.transformer.device
        self.transformer.run(lambda _: None)  # loads it

    def consider_all(
        self, encoded_patents: Sequence[EncodedPatent], shortlists: Sequence[Ints]
    ) -> list[CloseReading]:
        chosen = [encoded.key_passages for encoded in encoded_patents]
        width = max(map(len, shortlists))
        owners = np.repeat(np.arange(len(encoded_patents)), [len(passages) for passages in chosen])
        nodes = np.stack([np.resize(shortlist, width) for shortlist in shortlists])[owners]
        flat = [passage for passages in chosen for passage in passages]
        vectors, additions, ends = self.read([passage.model_input for passage in flat], nodes)
        read = [passage.cut(end) for passage, end in zip(flat, ends, strict=True)]
        weights = np.concatenate([encoded.key_weights for encoded in encoded_patents])
        shares = (owners == np.arange(len(encoded_patents))[:, None]) * weights
        alone = score_vectors(self._bundle, unit(shares @ vectors))
        return [
            CloseReading(
                {
                    BI_ENCODER: view_scores,
                    CROSS_ENCODER: _together(view_scores, shortlist, added[: len(shortlist)]),
                },
                tuple(read[at] for at in np.flatnonzero(owners == number)),
            )
            for number, (view_scores, shortlist, added) in enumerate(
                zip(alone, shortlists, shares @ additions, strict=True)
            )
        ]

    def encode(self, encoded_patents: Sequence[EncodedPatent]) -> Floats:
        """The bi-encoder's vector of each patent's opening."""
        return self.read(
            [encoded.titled[0].model_input for encoded in encoded_patents],
            np.zeros((len(encoded_patents), 0), np.int64),
        )[0]

    def label_inputs(self, nodes: Ints) -> tuple[torch.Tensor, torch.Tensor]:
        """The unit vectors of some labels and of their parents."""
        places = np.stack([nodes, self._bundle.scheme.parents[nodes]])
        labels, parents = self.device.tensor(self._bundle.labels.vectors[places] / COSINE_SCALE)
        return labels, parents

    def read(self, texts: list[str], nodes: Ints) -> tuple[Floats, Floats, list[int]]:
        """Each text's vector, what it adds to each of its labels, and how far it was read."""
        return self.transformer.run(lambda network: self._read(network, texts, nodes))

    @torch.no_grad()
    def _read(
        self, network: PatentTransformer, texts: list[str], nodes: Ints
    ) -> tuple[Floats, Floats, list[int]]:
        tokens, real, spans = network.tokenise(texts, MAX_TOKENS)
        vectors = np.zeros((len(texts), self._bundle.labels.vectors.width), np.float32)
        additions = np.zeros(nodes.shape, np.float32)
        # Texts of like length go together, which wastes the least on padding.
        order, size = (
            np.argsort([len(span) for span in spans]),
            _TEXTS_AT_ONCE.get(self.device.kind, 32),
        )
        for rows in np.split(order, range(size, len(order), size)):
            length = len(spans[rows[-1]])
            embedded = network.embed(tokens[rows.tolist(), :length])
            with self.device.autocast():
                results = network(
                    embedded, real[rows.tolist(), :length], *self.label_inputs(nodes[rows])
                )
            vectors[rows], additions[rows] = (result.cpu().numpy() for result in results)
        return vectors, additions, [max(end for _, end in span) for span in spans]


def _together(alone: ViewScores, shortlist: Ints, additions: Floats) -> ViewScores:
    """The cross-encoder divides among the shortlist what the bi-encoder gave to it."""
    order = np.argsort(shortlist)
    nodes, before = shortlist[order], np.exp(alone.log_share_of(shortlist[order]))
    after = before * np.exp(additions[order])
    shares = after * min(before.sum(), 1) / max(after.sum(), 1e-30)
    changes = np.log((shares + 1e-30) / (before + 1e-30))
    view_scores = ViewScores.of_votes(
        nodes, shares, lambda others, _: {"change": look_up(nodes, changes, others)}
    )
    return replace(view_scores, partial=True)
