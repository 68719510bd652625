"""One pass of the transformer over each patent's key passages and shortlisted labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.passages import Passage
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.gpu import may_use_gpu

if TYPE_CHECKING:  # importing these loads torch or onnxruntime
    from examiner_app.text.device import Device
    from examiner_app.text.onnx_transformer import OnnxTransformer
    from examiner_app.text.text_cross_encoder import TextCrossEncoder
    from examiner_app.text.transformer import DeviceTransformer

MAX_TOKENS = 192


@dataclass(frozen=True, eq=False)
class TransformerOutput:
    vector: Floats
    additions: Floats
    """What reading each shortlisted label beside the patent adds to its score."""
    passages: tuple[Passage, ...]
    """Cut to what was read."""


class TransformerPass:
    """torch serves a GPU, explanations, and weights that were not exported."""

    def __init__(self, bundle: Bundle, device: Device | None) -> None:
        assert bundle.model.transformer
        self._bundle, self._stored, self._loading = bundle, bundle.model.transformer, RLock()
        self._device = device
        self._torch: DeviceTransformer | None = None
        self._reader: OnnxTransformer | DeviceTransformer
        if self._stored.onnx and not ((device or may_use_gpu()) and self.device.kind != "cpu"):
            from examiner_app.text.onnx_transformer import OnnxTransformer

            self._reader = OnnxTransformer(self._stored)
        else:
            self._reader = self.transformer
            self.transformer.run(lambda _: None)  # loads it

    @property
    def transformer(self) -> DeviceTransformer:
        with self._loading:
            if not self._torch:
                from examiner_app.text.transformer import DeviceTransformer

                self._torch = DeviceTransformer(self._stored, self._device)
            return self._torch

    @property
    def device(self) -> Device:
        return self.transformer.device

    @property
    def notes(self) -> tuple[str, ...]:
        return self._torch.device.notes if self._torch else ()

    def run(
        self, patents: Sequence[EncodedPatent], shortlists: Sequence[Ints]
    ) -> list[TransformerOutput]:
        passages = [passage for encoded in patents for passage in encoded.key_passages]
        owners = np.repeat(np.arange(len(patents)), [len(e.key_rows) for e in patents])
        width = max(map(len, shortlists))
        nodes = np.stack([np.resize(shortlist, width) for shortlist in shortlists])[owners]
        texts = [passage.model_input for passage in passages]
        tokens, spans = self._stored.tokenise(texts, MAX_TOKENS)
        vectors, additions = self._reader.read(
            tokens, *self._bundle.unit_vectors_with_parents(nodes)
        )
        if self._bundle.reads_label_text and width:
            additions = self._text_cross_encoder.score(self._bundle.scheme, texts, nodes)
        ends = [max(end for _, end in span) for span in spans]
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

    @cached_property
    def _text_cross_encoder(self) -> TextCrossEncoder:
        from examiner_app.text.text_cross_encoder import TextCrossEncoder

        assert self._bundle.model.cross_encoder
        return TextCrossEncoder(self._bundle.model.cross_encoder, self.device)
