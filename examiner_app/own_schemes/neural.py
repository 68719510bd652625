"""The paper's heads, and its fine-tuned transformer. Only these need torch."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.networks import NETWORKS
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.sample import Sample
from examiner_app.text.device import Device
from examiner_app.text.translation import in_english
from examiner_app.training.schedule import Batches

if TYPE_CHECKING:  # importing it takes seconds
    from examiner_app.text.transformer import DeviceTransformer, PatentTransformer

TOKENS = 128
POSITIVE_WEIGHT = 2.0
"""The paper's gamma."""
PENALTY = 18.0
HEAD_RATE, BACKBONE_RATE = 4e-3, 5e-5
_AT_ONCE = 16
_FLOAT16_SCALE = 256


class NeuralHead:
    def __init__(self, name: str, width: int, lineage: Floats) -> None:
        self.name, self.network = name, NETWORKS[name](width, lineage).eval()

    @property
    def arrays(self) -> Mapping[str, Floats]:
        return {name: values.numpy() for name, values in self.network.state_dict().items()}

    def restore(self, arrays: Mapping[str, Floats]) -> NeuralHead:
        self.network.load_state_dict({name: torch.tensor(v) for name, v in arrays.items()})
        return self

    @torch.no_grad()
    def __call__(self, features: Floats) -> Floats:
        return np.asarray(self.network(torch.tensor(features)).numpy())

    def slopes(self, features: Floats, node: int) -> Floats:
        inputs = torch.tensor(features, dtype=torch.float32, requires_grad=True)
        return torch.autograd.grad(self.network(inputs)[:, node].sum(), inputs)[0].numpy()


class TransformerFeatures:
    """The mean of a transformer's states over title and abstract."""

    def __init__(self, transformer: PatentTransformer | DeviceTransformer, device: Device) -> None:
        """A bare network is in training, which as a whole runs under the device's fallback."""
        self.transformer, self._device = transformer, device

    @property
    def width(self) -> int:
        return self.run(lambda network: network.to_label_space.out_features)

    def run[Result](self, work: Callable[[PatentTransformer], Result]) -> Result:
        held = self.transformer
        return work(held) if isinstance(held, torch.nn.Module) else held.run(work)

    @torch.no_grad()
    def encode(self, patents: PatentSet, rows: Ints, progress: Progress = silent) -> Floats:
        features = np.zeros((len(rows), self.width), np.float16)
        for part in chunks(len(rows), _AT_ONCE, "Encoding the patents", progress):
            features[part] = self.forward(patents, rows[part]).float().numpy()
        return features

    def forward(self, patents: PatentSet, rows: Ints) -> torch.Tensor:
        def encode(network: PatentTransformer) -> torch.Tensor:
            tokens, real, _ = network.tokenise(leads, TOKENS)
            return self.of_embeddings(network, network.embed(tokens), real)

        leads = [in_english(patents[row].lead) for row in rows.tolist()]
        return self.run(encode)

    def of_embeddings(
        self, network: PatentTransformer, embedded: torch.Tensor, real: torch.Tensor
    ) -> torch.Tensor:
        no_labels = embedded.new_zeros(len(embedded), 0, network.to_label_space.out_features)
        with self._device.autocast():
            vectors: torch.Tensor = network(embedded, real, no_labels, no_labels)[0]
        return vectors.cpu()


type Fitted = tuple[WordsFeatures | TransformerFeatures, NeuralHead, list[list[float]]]


def sampling_shift(sample: Sample) -> float:
    """Added to a head's logits, it undoes the sampling and the weight of the positives."""
    return -math.log(POSITIVE_WEIGHT * sample.thinning)


def fit_neural(sample: Sample, pool: PatentSet, options: Options, progress: Progress) -> Fitted:
    """Also return each epoch's training and validation loss. The best epoch is kept."""
    device = Device(None if options.encoder else "cpu")
    return device.run(lambda: _fit(sample, pool, options, device, progress))


def _fit(
    sample: Sample, pool: PatentSet, options: Options, device: Device, progress: Progress
) -> Fitted:
    torch.manual_seed(options.seed)
    definition, tuned = sample.definition, bool(options.encoder)
    train, validation = sample.splits["train"], sample.splits["validation"]
    features: WordsFeatures | TransformerFeatures
    if options.encoder:
        from examiner_app.training.transformer import untrained

        backbone: torch.nn.Module = untrained(options.encoder, device)
        features = transformer = TransformerFeatures(backbone, device)  # type: ignore[arg-type]
    else:
        features, backbone = WordsFeatures.fit(pool, train), torch.nn.ModuleList()
        frozen = torch.from_numpy(features.encode(pool, train))
    head = NeuralHead(options.head, features.width, definition.lineage)
    # The paper's beta: the higher a class, the more it counts.
    importance = torch.from_numpy(np.maximum(4.0 - definition.scheme.depths, 1)).float()

    def loss_of(inputs: torch.Tensor, rows: Ints) -> torch.Tensor:
        logits, truth = head.network(inputs.float()), torch.from_numpy(sample.targets[rows])
        weight = torch.tensor(POSITIVE_WEIGHT)
        losses = cross_entropy(logits, truth, pos_weight=weight, reduction="none")
        return (losses @ importance).mean() / importance.mean()

    groups = [
        {"params": head.network.parameters(), "weight_decay": 2 * PENALTY / len(train)},
        {"params": backbone.parameters(), "lr": BACKBONE_RATE},
    ]
    optimiser = torch.optim.Adam(groups, HEAD_RATE)
    model = torch.nn.ModuleList([backbone, head.network])
    # torch's gradient scaler takes no model that is partly on the CPU, as the head is.
    scale = _FLOAT16_SCALE if device.precision == torch.float16 else 1
    size = _AT_ONCE if tuned else min(128, 1 + len(train) // 20)
    epochs = options.epochs or (2 if tuned else 20)
    batches, losses = Batches([len(train)], size, epochs), list[list[float]]()
    for epoch in np.array_split(np.arange(len(batches)), epochs):
        model.train()
        total = 0.0
        for number in epoch.tolist():
            progress("Training", number, len(batches))
            at = (step := batches[number]).rows
            loss = loss_of(transformer.forward(pool, train[at]) if tuned else frozen[at], train[at])
            optimiser.zero_grad()
            (loss * scale).backward()
            for parameter in model.parameters() if scale != 1 else ():
                if parameter.grad is not None:
                    parameter.grad.div_(scale).nan_to_num_(0, 0, 0)
            step.set_rates(optimiser)
            optimiser.step()
            total += loss.item()
        model.eval()
        checked = loss_of(torch.from_numpy(features.encode(pool, validation)), validation).item()
        losses.append([total / max(len(epoch), 1), checked])
        if checked <= min(loss for _, loss in losses):
            best_state = deepcopy(model.state_dict())
    model.load_state_dict(best_state)
    return features, head, losses
