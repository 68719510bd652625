"""Fine-tune the transformer, as bi-encoder and cross-encoder at once, against frozen labels."""

import math
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.domain.errors import InputError
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import Progress
from examiner_app.text.device import Device
from examiner_app.text.transformer import PatentTransformer
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import COSINE_SCALE, label_prior, text_token_weights
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.examples import Examples
from examiner_app.training.losses import BatchLabels, contrastive_loss, listwise_loss
from examiner_app.training.schedule import Batches, Step, run_steps
from examiner_app.training.settings import Settings
from examiner_app.training.sparse_ops import thin

BATCH = 32
GPU_BATCH = 128
HARD_NEGATIVES = 16
BACKBONE_RATE = 2e-4
HEAD_RATE = 1e-3
SECOND_ROUND_RATE = 0.6
DISTILLATION_WEIGHT = 6.0
"""Early on the words view's vector is a target too: it says far more per patent than labels."""


def train_transformer(
    store: ExampleStore,
    model: Model,
    settings: Settings,
    device: Device,
    checkpoint: Path,
    progress: Progress,
) -> PatentTransformer:
    """If the model has a transformer already, this is its second round, at lower rates."""
    second_round = model.transformer is not None
    scheme, words, scaler = store.scheme, model.words, device.gradient_scaler()
    labels = PlacedLabels(model.labels, scheme, Moves())
    vectors, counts = device.tensor(labels.vectors(words, progress)[:]), labels.usage()["given"]
    # Every label in use is a negative, so the hardest negatives are always among them.
    negatives = np.flatnonzero(counts)
    negative_vectors = vectors[torch.from_numpy(negatives)]
    prior = label_prior(counts[negatives])
    negative_prior = device.tensor(prior)
    if model.transformer:
        network = PatentTransformer.load(model.transformer).requires_grad_().moved(device)
    else:
        network = untrained(settings.encoder, device, vectors.shape[1])
    pace, patents = (
        (SECOND_ROUND_RATE, settings.second_round_patents)
        if second_round
        else (1, settings.transformer_patents)
    )
    # Dropout only pays once patents repeat.
    network.train(patents > 2 * len(store))
    heads = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    backbone: dict[str, Any] = {
        "params": [p for p in network.backbone.parameters() if p.requires_grad],
        "lr": pace * BACKBONE_RATE,
    }
    optimiser = torch.optim.AdamW(
        [{"params": heads}, backbone],
        pace * HEAD_RATE,
        (0.9, 0.98),
        fused=device.kind in ("cpu", "cuda"),
    )
    batches, examples_of = trusted_batches(
        store, patents, GPU_BATCH if device.kind == "cuda" else BATCH
    )
    for step in run_steps(
        "Training the transformer", batches, network, optimiser, checkpoint, progress
    ):
        batch = examples_of(step)
        leads = [patent.lead for patent in batch.patents]
        bags = text_token_weights(words.vocabulary, Words.of(leads))
        # The words view has memorised these patents; on few tokens it errs as on new ones.
        noisy_vectors = device.tensor(words.encode(thin(bags, 0.7, step.rng)))
        scores = torch.addmm(negative_prior, noisy_vectors * COSINE_SCALE, negative_vectors.T)
        nearest = scores.topk(min(2 * HARD_NEGATIVES, len(negatives))).indices
        nearest = nearest[:, torch.randperm(nearest.shape[1])[:HARD_NEGATIVES]]
        near = negatives[nearest.cpu().numpy()]
        tokens, real, _ = network.tokenise(leads, settings.transformer_tokens)
        with device.autocast():
            texts, additions = network(
                network.embed(tokens), real, vectors[near], vectors[scheme.parents[near]]
            )
        batch_labels = BatchLabels.among(negatives, prior, batch.label_gains, counts)
        alone = (
            COSINE_SCALE * (vectors[near] @ texts.detach()[..., None])[..., 0]
            + negative_prior[nearest]
        )
        right = np.stack([np.isin(row, batch.nodes(at)) for at, row in enumerate(near)])
        distance = 1 - (texts * device.tensor(words.encode(bags))).sum(dim=1)
        loss = (
            contrastive_loss(texts, negative_vectors, batch_labels, batch.weights)
            + listwise_loss(alone + additions, device.tensor(right))
            + DISTILLATION_WEIGHT
            * (not second_round)
            * max(1 - 1.5 * step.number / step.total, 0)
            * distance.sum()
        )
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        step.set_rates(optimiser, warm_up=60)
        scaler.step(optimiser)
        scaler.update()
    return network.eval()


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


def trusted_batches(
    store: ExampleStore, patents: int, batch: int
) -> tuple[Batches, Callable[[Step], Examples]]:
    """Of fewer patents than there are, each shard gives its most trusted and newest."""
    share = min(patents / len(store), 1)

    @lru_cache(1)
    def shard(number: int) -> Examples:
        examples = store.shard(number)
        return examples[np.lexsort((examples.ages, -examples.weights))]

    sizes = [math.ceil(share * size) for size in store.sizes]
    return Batches(sizes, batch, max(patents / len(store), 1)), lambda s: shard(s.shard)[s.rows]
