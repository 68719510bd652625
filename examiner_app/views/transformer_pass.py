"""One pass of the transformer over each patent's key passages and shortlisted labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.passages import Passage
from examiner_app.text.device import Device
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.transformer import DeviceTransformer, PatentTransformer

MAX_TOKENS = 192
_TEXTS_AT_ONCE = {"cpu": 4, "cuda": 256}


@dataclass(frozen=True, eq=False)
class TransformerOutput:
    vector: Floats
    additions: Floats
    """What reading each shortlisted label beside the patent adds to its score."""
    passages: tuple[Passage, ...]
    """Cut to what was read."""


class TransformerPass:
    def __init__(self, bundle: Bundle, device: Device | None) -> None:
        assert bundle.model.transformer
        self._bundle, self.transformer = bundle, DeviceTransformer(bundle.model.transformer, device)
        self.device = self.transformer.device
        self.transformer.run(lambda _: None)  # loads it

    def run(
        self, patents: Sequence[EncodedPatent], shortlists: Sequence[Ints]
    ) -> list[TransformerOutput]:
        passages = [passage for encoded in patents for passage in encoded.key_passages]
        owners = np.repeat(np.arange(len(patents)), [len(e.key_rows) for e in patents])
        width = max(map(len, shortlists))
        nodes = np.stack([np.resize(shortlist, width) for shortlist in shortlists])[owners]
        texts = [passage.model_input for passage in passages]
        vectors, additions, ends = self.transformer.run(lambda n: self._forward(n, texts, nodes))
        weights = np.concatenate([encoded.key_weights for encoded in patents])
        shares = (owners == np.arange(len(patents))[:, None]) * weights
        vectors, additions = unit(shares @ vectors), shares @ additions
        return [
            TransformerOutput(
                vectors[at],
                additions[at, : len(shortlist)],
                tuple(passages[row].cut(ends[row]) for row in np.flatnonzero(owners == at)),
            )
            for at, shortlist in enumerate(shortlists)
        ]

    def label_inputs(self, nodes: Ints) -> torch.Tensor:
        return self.device.tensor(self._bundle.unit_vectors_with_parents(nodes))

    @torch.no_grad()
    def _forward(
        self, network: PatentTransformer, texts: list[str], nodes: Ints
    ) -> tuple[Floats, Floats, list[int]]:
        """Each text's vector, what it adds to each of its labels, and how far it was read."""
        tokens, real, spans = network.tokenise(texts, MAX_TOKENS)
        vectors = np.zeros((len(texts), self._bundle.labels.vectors.width), np.float32)
        additions = np.zeros(nodes.shape, np.float32)
        # Texts of like length go together, which wastes the least on padding.
        order = np.argsort([len(span) for span in spans])
        size = _TEXTS_AT_ONCE.get(self.device.kind, 32)
        for rows in np.split(order, range(size, len(order), size)):
            length = len(spans[rows[-1]])
            embedded = network.embed(tokens[rows.tolist(), :length])
            with self.device.autocast():
                results = network(
                    embedded, real[rows.tolist(), :length], *self.label_inputs(nodes[rows])
                )
            vectors[rows], additions[rows] = (result.cpu().numpy() for result in results)
        return vectors, additions, [max(end for _, end in span) for span in spans]
