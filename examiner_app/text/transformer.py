"""One transformer that is both bi-encoder and cross-encoder.

Each candidate label is one more token after the patent's. A label attends to the patent, and
the patent to no label, so one pass gives the patent's own vector and every pair's score.
"""

import json
import os
from collections.abc import Callable, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, PreTrainedModel

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.quantised import Quantised
from examiner_app.text.device import Device
from examiner_app.text.stored_transformer import Spans, StoredTransformer, tokenise

_TEXTS_AT_ONCE = {"cpu": 4, "cuda": 256}


class PatentTransformer(torch.nn.Module):
    def __init__(self, backbone: PreTrainedModel, tokenizer: Tokenizer, label_width: int) -> None:
        super().__init__()
        hidden = backbone.config.hidden_size
        self.backbone, self.tokenizer = backbone, tokenizer
        if getattr(backbone, "pooler", None) is not None:
            backbone.pooler = None
        self.to_label_space = torch.nn.Linear(hidden, label_width)
        self.label_token = torch.nn.Linear(2 * label_width, hidden)
        self.verdict = torch.nn.Linear(hidden, label_width + 1)

    @classmethod
    def load(cls, stored: StoredTransformer) -> PatentTransformer:
        # oneDNN keeps a kernel for each length of text, which comes to hundreds of MB.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "64")
        backbone = AutoModel.from_config(AutoConfig.for_model(**json.loads(stored.config)))
        network = cls(
            backbone,
            Tokenizer.from_str(stored.tokenizer),
            len(stored.vectors["to_label_space.bias"]),
        )
        with torch.no_grad():
            for name, parameter in network.named_parameters():
                values = (
                    stored.matrices[name][:]
                    if parameter.ndim == 2
                    else np.array(stored.vectors[name])
                )
                parameter.copy_(torch.from_numpy(values))
        return network.eval().requires_grad_(False)

    def save(self, folder: ArrayStore) -> None:
        for name, parameter in self.named_parameters():
            values = parameter.detach().cpu().numpy()
            if values.ndim == 2:
                Quantised.of(values, 8).save(folder / "matrices" / name)
            else:
                (folder / "vectors").put(**{name: values})
        config = self.backbone.config.to_dict() | {"_name_or_path": ""}
        folder.put_texts("set_up", [json.dumps(config), self.tokenizer.to_str()])

    def moved(self, device: Device) -> PatentTransformer:
        if device.kind != "cuda":
            # Off CUDA the fused kernel's backward pass takes up to three times as long.
            self.backbone.set_attn_implementation("eager")
        return self.to(device.name)

    def tokenise(
        self, texts: Sequence[str], limit: int
    ) -> tuple[torch.Tensor, torch.Tensor, list[Spans]]:
        """Padded token numbers, which of them are real, and where each stands in its text."""
        limit = min(limit, self.backbone.config.max_position_embeddings)
        rows, spans = tokenise(self.tokenizer, texts, limit)
        return *self.padded(rows), spans

    def padded(self, rows: Sequence[Ints]) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = torch.nn.utils.rnn.pad_sequence([*map(torch.from_numpy, rows)], True, -1)
        tokens = tokens.to(self.verdict.weight.device)
        return tokens.clamp(min=0), tokens >= 0

    def embed(self, tokens: torch.Tensor) -> torch.Tensor:
        embedded: torch.Tensor = self.backbone.get_input_embeddings()(tokens)
        return embedded

    def forward(
        self,
        embedded: torch.Tensor,
        real: torch.Tensor,
        labels: torch.Tensor,
        parents: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each text's unit vector, and what reading a label beside it adds to their score."""
        length, count, device = embedded.shape[1], labels.shape[1], embedded.device
        # What sets a label apart from its parent is what sets it apart from its siblings.
        label_tokens = self.label_token(torch.cat([labels, labels - parents], dim=-1))
        visible = torch.nn.functional.pad(real, (0, count))[:, None, None, :]
        visible = visible | torch.eye(length + count, dtype=torch.bool, device=device)
        positions = torch.nn.functional.pad(torch.arange(length, device=device), (0, count))
        states = self.backbone(
            inputs_embeds=torch.cat([embedded, label_tokens.to(embedded.dtype)], dim=1),
            attention_mask=torch.where(visible, 0.0, -1e4),
            position_ids=positions[None],
        ).last_hidden_state
        pooled = (states[:, :length] * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
        verdicts = self.verdict(states[:, length:]).float()
        additions = (verdicts[..., :-1] * labels).sum(dim=-1) + verdicts[..., -1]
        return torch.nn.functional.normalize(self.to_label_space(pooled).float()), additions


class DeviceTransformer:
    """Stored weights on a device. After a fallback they are loaded anew, since a GPU that has
    failed may not give them back."""

    def __init__(self, stored: StoredTransformer, device: Device | None = None) -> None:
        self.device, self._stored = device or Device(), stored
        self._loaded: dict[str, PatentTransformer] = {}

    def run[Result](self, work: Callable[[PatentTransformer], Result]) -> Result:
        def on_device() -> Result:
            if (name := self.device.name) not in self._loaded:
                self._loaded = {name: PatentTransformer.load(self._stored).moved(self.device)}
            return work(self._loaded[name])

        return self.device.run(on_device)

    def read(self, texts: Sequence[Ints], labels: Floats, parents: Floats) -> tuple[Floats, Floats]:
        """Each text's vector, and what it adds to each of its labels."""

        @torch.no_grad()
        def forward(network: PatentTransformer) -> tuple[Floats, Floats]:
            vectors = np.zeros((len(texts), labels.shape[-1]), np.float32)
            additions = np.zeros(labels.shape[:2], np.float32)
            # Texts of like length go together, which wastes the least on padding.
            order = np.argsort([len(tokens) for tokens in texts])
            size = _TEXTS_AT_ONCE.get(self.device.kind, 32)
            for rows in np.split(order, range(size, len(order), size)):
                tokens, real = network.padded([texts[row] for row in rows.tolist()])
                inputs = (
                    network.embed(tokens),
                    real,
                    *map(self.device.tensor, (labels[rows], parents[rows])),
                )
                with self.device.autocast():
                    results = network(*inputs)
                vectors[rows], additions[rows] = (result.cpu().numpy() for result in results)
            return vectors, additions

        return self.run(forward)
