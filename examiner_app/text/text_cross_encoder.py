"""PARL's cross-encoder: one pass for each pair of a patent's text and a label's title path."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import CrossEncoder

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.text.device import Device

MAX_TOKENS = 320
_PATH_CHARACTERS = 500
_PAIRS_AT_ONCE = 128


class TextCrossEncoder:
    """From a hub name or a folder."""

    def __init__(self, name: str | Path, device: Device) -> None:
        self._name, self._device, self._loaded = str(name), device, dict[str, CrossEncoder]()

    @property
    def model(self) -> CrossEncoder:
        """On the device that is in use now."""
        if (device := self._device.name) not in self._loaded:
            try:
                model = CrossEncoder(self._name, device="cpu", num_labels=1)
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot load the cross-encoder {self._name}: {error}") from error
            model.max_seq_length = min(model.max_seq_length, MAX_TOKENS)
            self._loaded = {device: model.to(device).eval()}
        return self._loaded[device]

    def logits(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        inputs = {
            name: value.to(self._device.name) if isinstance(value, torch.Tensor) else value
            for name, value in self.model.preprocess(pairs).items()
        }
        with self._device.autocast():
            return self.model(inputs)["scores"].float().reshape(-1)

    def score(self, scheme: Scheme, texts: Sequence[str], nodes: Ints) -> Floats:
        """`nodes` has a row of labels for each text."""

        @torch.no_grad()
        def run() -> Floats:
            parts = chunks(len(pairs), _PAIRS_AT_ONCE)
            return np.concatenate([self.logits(pairs[part]).cpu().numpy() for part in parts])

        pairs = pairs_of(scheme, texts, nodes)
        return self._device.run(run).reshape(nodes.shape)


def pairs_of(scheme: Scheme, texts: Sequence[str], nodes: Ints) -> list[tuple[str, str]]:
    """The label's own title comes first, so that a cut takes the broadest."""
    return [
        (text, "; ".join(scheme.title_path(node, SUBCLASS)[::-1])[:_PATH_CHARACTERS])
        for text, row in zip(texts, nodes.tolist(), strict=True)
        for node in row
    ]
