"""Train the words view: token vectors, label vectors and the hidden layer between them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import normalize

from examiner_app.artifacts.labels import LearnedLabels
from examiner_app.domain.arrays import Ints, table_of
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.scheme import NO_PARENT
from examiner_app.readers.definitions import Definition
from examiner_app.storage.quantised import Quantised
from examiner_app.text.device import Device
from examiner_app.text.graph_encoder import word_edges
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import (
    PARENT_SHARE,
    WordsEncoder,
    compact,
    residual_layer,
    text_token_weights,
    title_token_weights,
)
from examiner_app.training.examples import Examples
from examiner_app.training.losses import LabelSampler, contrastive_loss
from examiner_app.training.schedule import run_steps, shuffled_batches
from examiner_app.training.settings import Settings
from examiner_app.training.sparse_ops import RowTable, multiply, thin
from examiner_app.training.tokens import Tokens, choose_tokens
from examiner_app.training.usage import count_usage, typical_words

BATCH = 1024
RANDOM_NEGATIVES = 2000
TOKEN_DROPOUT = 0.4
TABLE_RATE = 0.035
HEAD_RATE = 2e-3
HIDDEN = 1024
DECAY = 0.02
"""Every so many steps the vectors are drawn this far back to where they started."""
DECAY_STEPS = 20
PAIR_WEIGHT = 0.5
DEFINITION_WEIGHT = 0.5
VOCABULARY_TEXTS = 200_000
MIN_SYMBOLS_BENEATH = 5
"""Below this a label has no vector of its own, and follows its title and parent."""


class _Network(torch.nn.Module):
    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        self.table, self.width = RowTable(vectors), vectors.shape[1]
        self.inner = torch.nn.Linear(self.width, HIDDEN)
        self.outer = torch.nn.Linear(HIDDEN, self.width, bias=False)
        self.outer.weight.data *= 0.1

    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        return normalize(residual_layer(normalize(sums), self.head()))

    def head(self, share: float = 1) -> dict[str, torch.Tensor]:
        """The hidden layer as `WordsEncoder` has it, for a share of the whole."""
        gain = self.width**0.5
        return {
            "inner": self.inner.weight.T * gain,
            "bias": self.inner.bias,
            "outer": self.outer.weight.T * share / gain,
        }


class WordsTrainer:
    def __init__(
        self,
        examples: Examples,
        definitions: Mapping[str, Definition],
        settings: Settings,
        device: Device,
        progress: Progress,
    ) -> None:
        self._examples, self._settings, self._progress = examples, settings, progress
        scheme = examples.scheme
        defined = {
            scheme.nodes[symbol]: definition.covers
            for symbol, definition in definitions.items()
            if definition.covers
            and symbol in scheme.nodes
            and scheme.assignable[scheme.nodes[symbol]]
        }
        texts = [*(patent.lead for patent in examples.patents), *defined.values()]
        self._tokens = choose_tokens(
            [*texts[:: 1 + len(texts) // VOCABULARY_TEXTS], *scheme.titles],
            settings.encoder,
            device.name,
            progress,
        )
        vocabulary = self._tokens.vocabulary
        self._bags = self._count(text_token_weights, texts)
        self._labels = sparse.vstack(
            [examples.label_gains, table_of([[node] for node in defined], len(scheme))],
            format="csr",
        )
        self._weights = np.append(examples.weights, [DEFINITION_WEIGHT] * len(defined))
        beneath = scheme.subtree_sums(examples.counts)
        self._learned = np.flatnonzero((beneath >= MIN_SYMBOLS_BENEATH) | ~scheme.assignable)
        own_vectors = table_of([[node] for node in self._learned.tolist()], len(scheme)).T
        self._own = sparse.hstack(
            [self._count(title_token_weights, scheme.titles), own_vectors], format="csr"
        )
        self._lineages = scheme.lineages(np.arange(len(scheme)), PARENT_SHARE)
        self._start = self._starting_vectors(self._tokens).to(device.name)
        self._bags.resize(self._bags.shape[0], len(vocabulary) + len(self._learned))

    def train(self, checkpoints: Sequence[Path]) -> None:
        """One run for each checkpoint. Their mean has far less of any one run's noise."""
        self._vectors, heads = torch.zeros_like(self._start), []
        for seed, checkpoint in enumerate(checkpoints):
            name = f"Training the words view ({seed + 1} of {len(checkpoints)})"
            network = self._run(name, seed, checkpoint)
            self._vectors += network.table.vectors / len(checkpoints)
            head = network.head(share=1 / len(checkpoints))
            heads.append({name: v.detach().contiguous().cpu().numpy() for name, v in head.items()})
        self._head = {
            name: np.concatenate([head[name] for head in heads], axis=int(name == "inner"))
            for name in heads[0]
        }

    def _run(self, name: str, seed: int, checkpoint: Path) -> _Network:
        torch.manual_seed(seed)
        examples, network = self._examples, _Network(self._start.clone()).to(self._start.device)
        batches = shuffled_batches(len(self._weights), BATCH, self._settings.words_epochs, seed)
        size = batches.shape[1]
        sampler = LabelSampler(
            self._labels, examples.counts, examples.scheme.assignable, size, RANDOM_NEGATIVES
        )
        optimiser = torch.optim.AdamW(network.parameters(), HEAD_RATE)
        for step in run_steps(name, batches, network, optimiser, checkpoint, self._progress):
            batch_labels = sampler.draw(self._labels[step.rows], step.rng)
            places, lineages = compact(self._lineages[batch_labels.nodes])
            texts = thin(self._bags[step.rows], TOKEN_DROPOUT, step.rng)
            bags = sparse.vstack([texts, self._own[places]], format="csr")
            sums = multiply(bags, network.table.vectors)
            text_sums, place_sums = sums[:size].requires_grad_(), sums[size:].requires_grad_()
            labels = normalize(multiply(lineages, place_sums))
            optimiser.zero_grad()
            loss = contrastive_loss(
                network(text_sums), labels, batch_labels, self._weights[step.rows]
            )
            loss.backward()
            step.set_rates(optimiser)
            optimiser.step()
            rows, used = compact(bags)
            gradient = multiply(used.T.tocsr(), torch.cat([text_sums.grad, place_sums.grad]))  # type: ignore[list-item]
            network.table.step(rows, gradient, TABLE_RATE * step.decay)
            if (step.number + 1) % DECAY_STEPS == 0:
                network.table.vectors.lerp_(self._start, DECAY * step.decay)
        return network

    def encoder(self) -> WordsEncoder:
        vectors, vocabulary = self._vectors.cpu().numpy(), self._tokens.vocabulary
        return WordsEncoder(
            vocabulary,
            Quantised.of(vectors[: vocabulary.first_pair], 4),
            Quantised.of(vectors[vocabulary.first_pair : len(vocabulary)] * PAIR_WEIGHT, 2),
            self._head,
        )

    def labels(self) -> LearnedLabels:
        examples, learned, vocabulary = self._examples, self._learned, self._tokens.vocabulary
        scheme, usage = examples.scheme, count_usage(examples)
        places = multiply(self._own, self._vectors)
        vectors = multiply(self._lineages[learned], places).cpu().numpy()
        nodes: Ints = np.append(learned, np.setdiff1d(np.flatnonzero(usage["beneath"]), learned))
        parents = scheme.parents[learned]
        stems = word_edges(vocabulary, self._bags[: len(examples)])
        return LearnedLabels(
            scheme.release,
            [scheme.symbols[node] for node in nodes.tolist()],
            usage[nodes],
            np.where(parents == NO_PARENT, NO_PARENT, np.searchsorted(learned, parents)).astype(
                np.int32
            ),
            Quantised.of(vectors, 4),
            typical_words(examples, stems, learned),
            self._tokens.spellings,
        )

    def _count(
        self, bags_of: Callable[[Vocabulary, Words], sparse.csr_array], texts: Sequence[str]
    ) -> sparse.csr_array:
        vocabulary = self._tokens.vocabulary
        parts = chunks(len(texts), 16384, "Counting tokens", self._progress)
        bags = sparse.vstack(
            [bags_of(vocabulary, Words.of(texts[part])) for part in parts], format="csr"
        )
        bags.data[bags.indices >= vocabulary.first_pair] *= PAIR_WEIGHT
        return bags

    def _starting_vectors(self, tokens: Tokens) -> torch.Tensor:
        """The base model's vectors, scaled by rarity. Pairs and labels' own parts start at zero."""
        singles, size = torch.from_numpy(tokens.vectors), len(tokens.vocabulary)
        width = min(self._settings.width, singles.shape[1])
        if width < singles.shape[1]:
            singles = singles @ torch.linalg.eigh(singles.T @ singles).eigenvectors[:, -width:]
        document_counts = np.bincount(self._bags.indices, minlength=size)
        idf = np.log((self._bags.shape[0] + 1) / (document_counts + 1)) + 0.1
        idf /= np.average(idf, weights=document_counts)
        scaled = singles * torch.from_numpy(idf[: len(singles)]).float()[:, None]
        return torch.cat([scaled, torch.zeros(size - len(singles) + len(self._learned), width)])
