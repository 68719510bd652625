"""Fine-tune PARL's cross-encoder, to tell a patent's labels from the words view's wrong guesses."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from examiner_app.artifacts.bundle import label_index
from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import Progress
from examiner_app.text.device import Device
from examiner_app.text.text_cross_encoder import TextCrossEncoder, pairs_of
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import label_prior, text_token_weights
from examiner_app.training.example_store import ExampleStore
from examiner_app.training.losses import listwise_loss
from examiner_app.training.schedule import Batches, run_steps
from examiner_app.training.settings import Settings
from examiner_app.training.sparse_ops import thin
from examiner_app.training.token_shards import most_trusted

BATCH = 8
LABELS = 12
RATE = 3e-5


def train_cross_encoder(
    store: ExampleStore,
    model: Model,
    settings: Settings,
    device: Device,
    checkpoint: Path,
    progress: Progress,
) -> TextCrossEncoder:
    scheme, words, scaler = store.scheme, model.words, device.gradient_scaler()
    labels = PlacedLabels(model.labels, scheme, Moves())
    usage = labels.usage()
    index = label_index(scheme, labels.vectors(words, progress), usage)
    in_use = np.flatnonzero(usage["given"])
    vectors, priors = index.vectors[in_use], label_prior(usage["given"][in_use])
    torch.manual_seed(0)
    encoder = TextCrossEncoder(settings.cross_encoder, device)
    network = encoder.model.train()
    optimiser = torch.optim.AdamW(network.parameters(), RATE)
    share = settings.cross_encoder_patents / len(store)
    batches = Batches([math.ceil(min(share, 1) * n) for n in store.sizes], BATCH, max(share, 1))
    shard = lru_cache(1)(lambda number: most_trusted(store.shard(number), share))
    name, count = "Training the cross-encoder", min(LABELS, len(in_use))
    for step in run_steps(name, batches, network, optimiser, checkpoint, progress):
        batch = shard(step.shard)[step.rows]
        leads = [patent.lead for patent in batch.patents]
        # The words view has memorised these patents; on few tokens it errs as on new ones.
        bags = thin(text_token_weights(words.vocabulary, Words.of(leads)), 0.7, step.rng)
        scores = words.encode(bags) @ vectors.T + priors
        nodes = in_use[np.argpartition(scores, -count)[:, -count:]]
        right = np.stack([np.isin(row, batch.nodes(at)) for at, row in enumerate(nodes)])
        logits = encoder.logits(pairs_of(scheme, leads, nodes)).reshape(nodes.shape)
        optimiser.zero_grad()
        scaler.scale(listwise_loss(logits, device.tensor(right))).backward()
        step.set_rates(optimiser, warm_up=200)
        scaler.step(optimiser)
        scaler.update()
    return encoder
