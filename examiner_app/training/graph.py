"""Train GraphSAGE on the graph of patents and words.

A patent is joined to its words, and two words are joined where their pointwise mutual
information is positive. Layer one gathers a word's neighbours; layer two a patent's words.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import normalize

from examiner_app.domain.arrays import Floats, Ints, top_k, unit
from examiner_app.domain.progress import Progress, chunks
from examiner_app.storage.quantised import Quantised
from examiner_app.text.device import Device
from examiner_app.text.graph_encoder import word_edges
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import WordsEncoder, compact, text_token_weights
from examiner_app.training.examples import Examples
from examiner_app.training.schedule import Batches, run_steps
from examiner_app.training.settings import Settings
from examiner_app.training.sparse_ops import multiply, thin

WIDTH = 192
HIDDEN = 384
NEIGHBOURHOOD_WIDTH = 128
WORD_NEIGHBOURS = 25
BATCH = 1024
COSINE_SCALE = 16.0


class _Sage(torch.nn.Module):
    def __init__(self, words: int, features: int) -> None:
        super().__init__()
        self.gather = torch.nn.Linear(features, HIDDEN)
        self.send = torch.nn.Linear(HIDDEN + features, WIDTH, bias=False)
        self.own = torch.nn.Parameter(torch.zeros(words, WIDTH))
        self.loudness = torch.nn.Parameter(torch.zeros(words, 1))

    def forward(self, words: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
        hidden = torch.cat([self.gather(features).relu(), features], dim=1)
        return torch.mul(self.send(hidden) + self.own[words], self.loudness[words].exp())


def train_graph(
    examples: Examples,
    encoder: WordsEncoder,
    spellings: list[str],
    settings: Settings,
    device: Device,
    checkpoint: Path,
    progress: Progress,
) -> Quantised:
    """Return each stem's message to the patents that hold it."""
    vocabulary = encoder.vocabulary
    leads = [patent.lead for patent in examples.patents]
    edges = sparse.vstack(
        [
            word_edges(vocabulary, text_token_weights(vocabulary, Words.of(leads[part])))
            for part in chunks(len(leads), 16384, "Building the graph", progress)
        ],
        format="csr",
    )
    own_features = encoder.sum_tokens(vocabulary.count(Words.of(spellings)))
    loudness = np.linalg.norm(own_features, axis=1, keepdims=True)
    features = device.tensor(_with_neighbourhoods(unit(own_features), edges))
    torch.manual_seed(0)
    network = _Sage(*features.shape)
    network.loudness.data = torch.from_numpy(np.log(loudness / loudness.mean() + 1e-3))
    network.to(device.name)
    shared = [*network.gather.parameters(), *network.send.parameters()]
    per_word: dict[str, Any] = {"params": [network.own, network.loudness], "lr": 1e-2}
    optimiser = torch.optim.Adam([{"params": shared}, per_word], 2e-3)
    profiles, holders = _label_profiles(examples), examples.labels.T.tocsr()
    batches = Batches([len(examples)], BATCH, settings.graph_epochs)
    for step in run_steps(
        "Training the graph view", batches, network, optimiser, checkpoint, progress
    ):
        partners = _neighbour(holders, _neighbour(examples.labels, step.rows, step.rng), step.rng)
        rows = np.union1d(step.rows, partners)
        used, batch_edges = compact(thin(edges[rows], 0.15, step.rng))
        words = device.tensor(used)
        patents = normalize(multiply(batch_edges, network(words, features[words])))
        label_similarity = device.tensor((profiles[rows] @ profiles[rows].T).toarray())
        optimiser.zero_grad()
        _in_batch_loss(patents, label_similarity).backward()
        step.set_rates(optimiser)
        optimiser.step()
    with torch.no_grad():
        messages = network(torch.arange(len(features), device=device.name), features)
    return Quantised.of(messages.cpu().numpy(), 8)


def positive_pmi(edges: sparse.csr_array) -> sparse.csr_array:
    """Each word's strongest edges to other words, by co-occurrence in a patent."""
    holds = (edges > 0).astype(np.float32)
    patents, holders, by_word = holds.shape[0], holds.sum(axis=0), holds.T.tocsr()
    columns, weights = [], []
    for part in chunks(len(holders), 2048):
        together = by_word[part] @ holds
        for word in range(part.start, part.stop):
            span = slice(*together.indptr[word - part.start : word - part.start + 2])
            others, counts = together.indices[span], together.data[span]
            pmi = np.log(counts * patents / (holders[word] * holders[others])) * (others != word)
            # PMI overrates chance meetings of rare words, so frequent edges are kept first.
            kept = top_k(pmi * np.log(counts), WORD_NEIGHBOURS)
            kept = kept[(pmi[kept] > 0) & (counts[kept] > 1)]
            columns.append(others[kept])
            weights.append(pmi[kept])
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array(
        (np.concatenate(weights), np.concatenate(columns), starts), (len(holders),) * 2
    )


def _with_neighbourhoods(features: Floats, edges: sparse.csr_array) -> Floats:
    """Each word's features, the mean of its PMI neighbours' and the mean of its patents'."""
    axes = np.linalg.eigh(features.T @ features).eigenvectors[:, -NEIGHBOURHOOD_WIDTH:]
    reduced = features @ axes
    patents = unit(edges @ reduced)
    parts = [
        features,
        unit(positive_pmi(edges) @ reduced),
        unit(edges.T @ (patents - patents.mean(axis=0))),
    ]
    return np.concatenate([part * part.shape[1] ** 0.5 for part in parts], axis=1, dtype=np.float32)


def _label_profiles(examples: Examples) -> sparse.csr_array:
    """Unit rows whose products say how alike two patents are classified."""
    scheme = examples.scheme
    lineages = scheme.lineages(np.arange(len(scheme)), 0.3).multiply(scheme.assignable).tocsr()
    lineages.eliminate_zeros()
    profiles = (examples.labels @ lineages).minimum(1)
    lengths = np.sqrt(profiles.multiply(profiles).sum(axis=1))
    return (sparse.diags_array(1 / lengths) @ profiles).astype(np.float32)


def _neighbour(table: sparse.csr_array, rows: Ints, rng: np.random.Generator) -> Ints:
    """One of each row's columns, at random."""
    return np.asarray(table.indices[rng.integers(table.indptr[rows], table.indptr[rows + 1])])


def _in_batch_loss(patents: torch.Tensor, label_similarity: torch.Tensor) -> torch.Tensor:
    """In-batch softmax: each patent should pick the others as much as they share its labels."""
    scores = (COSINE_SCALE * patents @ patents.T).fill_diagonal_(-1e4)
    targets = label_similarity.fill_diagonal_(0) ** 2
    targets /= targets.sum(dim=1, keepdim=True).sqrt() + 1e-6
    return -(targets * scores.log_softmax(dim=1)).sum(dim=1).mean()
