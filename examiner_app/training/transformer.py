"""Fine-tune the transformer, as bi-encoder and cross-encoder at once, against frozen labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import Progress
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import stage
from examiner_app.text.device import Device
from examiner_app.text.transformer import PatentTransformer
from examiner_app.text.words_encoder import COSINE_SCALE, label_prior
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.losses import BatchLabels, contrastive_loss, listwise_loss
from examiner_app.training.schedule import Batches, run_steps
from examiner_app.training.settings import Settings
from examiner_app.training.token_shards import PADDING, TokenShard, most_trusted
from examiner_app.training.word_shards import Texts

BATCH = 32
GPU_BATCH = 256
HARD_NEGATIVES = 16
OPENING_TOKENS = 40
"""Hard negatives are the mistakes made on so few tokens, since whole patents get memorised."""
BACKBONE_RATE = 2e-4
HEAD_RATE = 1e-3
SECOND_ROUND_RATE = 0.6
TOKEN_DROPOUT = 0.15
DISTILLATION_WEIGHT = 6.0
"""Early on the words view's vector is a target too: it says far more per patent than labels."""


@dataclass(frozen=True, eq=False)
class FrozenLabels:
    vectors: Floats
    parents: Ints
    counts: Floats


def train_transformer(
    store: ExampleStore,
    model: Model,
    settings: Settings,
    device: Device,
    checkpoint: Path,
    progress: Progress,
) -> PatentTransformer:
    """If the model has a transformer already, this is its second round, at lower rates."""
    placed, words = PlacedLabels(model.labels, store.scheme, Moves()), model.words
    labels = FrozenLabels(
        placed.vectors(words, progress)[:], store.scheme.parents, placed.usage()["given"]
    )
    if model.transformer:
        network = PatentTransformer.load(model.transformer).requires_grad_().moved(device)
        pace, patents, teacher = SECOND_ROUND_RATE, settings.second_round_patents, None
    else:
        network = untrained(settings.encoder, device, labels.vectors.shape[1])
        pace, patents, teacher = 1, settings.transformer_patents, words
    limit = min(settings.transformer_tokens, network.backbone.config.max_position_embeddings)

    def write(folder: ArrayStore, _: Path) -> None:
        sizes = []
        for number, examples in enumerate(store.shards("Tokenising", progress)):
            texts = Texts.of(most_trusted(examples, patents / len(store)))
            TokenShard.of(texts, network.tokenizer, limit, teacher).save(folder / str(number))
            sizes.append(len(texts.texts))
        folder.put(sizes=np.array(sizes))

    data = ArrayStore(stage(checkpoint.parent, "pieces", checkpoint.stem[-12:], write))
    sizes, batch = data.array("sizes").tolist(), GPU_BATCH if device.kind == "cuda" else BATCH
    # Dropout only pays once patents repeat.
    network.train(patents > 2 * len(store))
    batches = Batches(sizes, batch, max(patents / len(store), 1))
    shard = lru_cache(1)(lambda number: TokenShard.load(data / str(number)))
    pace *= (batch / BATCH) ** 0.5
    return fit(network, labels, shard, batches, pace, device, checkpoint, progress)


def fit(
    network: PatentTransformer,
    labels: FrozenLabels,
    shard_of: Callable[[int], TokenShard],
    batches: Batches,
    pace: float,
    device: Device,
    checkpoint: Path,
    progress: Progress,
) -> PatentTransformer:
    # Every label in use is a negative, so the hardest negatives are always among them.
    negatives, vectors = np.flatnonzero(labels.counts), device.tensor(labels.vectors)
    prior, nodes = label_prior(labels.counts[negatives]), device.tensor(negatives)
    in_use, priors, parents = (
        vectors[nodes],
        device.tensor(prior),
        device.tensor(labels.parents.copy()),
    )
    optimiser, scaler = _optimiser(network, pace, device), device.gradient_scaler()

    def read(tokens: torch.Tensor, near: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        embedded, real = network.embed(tokens.clamp(min=0)), tokens != PADDING
        with device.autocast():
            texts, additions = network(embedded, real, vectors[near], vectors[parents[near]])
        return texts, additions

    name = "Training the transformer"
    for step in run_steps(name, batches, network, optimiser, checkpoint, progress):
        shard = shard_of(step.shard)
        numbers, gains = shard.tokens[step.rows], shard.labels[step.rows]
        numbers = numbers[:, : (numbers != PADDING).sum(axis=1).max()]
        if network.training:
            numbers[:, 1:][step.rng.random(numbers[:, 1:].shape) < TOKEN_DROPOUT] = PADDING
        tokens = device.tensor(numbers)
        batch_labels = BatchLabels.among(negatives, prior, gains, labels.counts)
        right = torch.zeros(len(tokens), len(nodes), dtype=torch.bool, device=device.name)
        right[device.tensor(batch_labels.rows), device.tensor(batch_labels.columns)] = True
        with torch.no_grad():
            openings, _ = read(tokens[:, :OPENING_TOKENS], nodes[:1].expand(len(tokens), 1))
            scores = torch.addmm(priors, openings * COSINE_SCALE, in_use.T)
            nearest = scores.topk(min(HARD_NEGATIVES, len(nodes))).indices
        texts, additions = read(tokens, nodes[nearest])
        alone = COSINE_SCALE * (in_use[nearest] @ texts.detach()[..., None])[..., 0]
        loss = contrastive_loss(texts, in_use, batch_labels, shard.weights[step.rows])
        loss += listwise_loss(alone + priors[nearest] + additions, right.gather(1, nearest))
        if shard.targets.size:
            distance = 1 - (texts * device.tensor(shard.targets[step.rows])).sum(dim=1)
            loss += (
                DISTILLATION_WEIGHT * max(1 - 1.5 * step.number / step.total, 0) * distance.sum()
            )
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        step.set_rates(optimiser, warm_up=60)
        scaler.step(optimiser)
        scaler.update()
    return network.eval()


def _optimiser(network: PatentTransformer, pace: float, device: Device) -> torch.optim.Optimizer:
    heads = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    backbone: dict[str, Any] = {
        "params": [p for p in network.backbone.parameters() if p.requires_grad],
        "lr": pace * BACKBONE_RATE,
    }
    fused = device.kind in ("cpu", "cuda")
    return torch.optim.AdamW(
        [{"params": heads}, backbone], pace * HEAD_RATE, (0.9, 0.98), fused=fused
    )


def untrained(base_model: str, device: Device, label_width: int = 0) -> PatentTransformer:
    """From a hub name or a folder. Without a label width it keeps the base model's own."""
    torch.manual_seed(0)
    try:
        splitter = AutoTokenizer.from_pretrained(base_model).backend_tokenizer
        # By default the library downloads GPU code from its hub, also for a model in a folder.
        backbone = AutoModel.from_pretrained(base_model, use_kernels=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the base model {base_model}: {error}") from error
    tokenizer = Tokenizer.from_str(splitter.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    label_width = label_width or backbone.config.hidden_size
    network = PatentTransformer(backbone, tokenizer, label_width)
    # The label space grew out of the base model's own, so identities are a good start.
    with torch.no_grad():
        for layer in (network.to_label_space, network.label_token):
            torch.nn.init.eye_(layer.weight)
            layer.bias.zero_()
        torch.nn.init.eye_(network.label_token.weight[:, label_width:])
        network.verdict.weight.zero_()
        network.verdict.bias.zero_()
    return network.moved(device)
