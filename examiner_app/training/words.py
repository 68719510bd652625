"""Train the words view: token vectors, label vectors and the hidden layer between them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import normalize

from examiner_app.artifacts.labels import LearnedLabels
from examiner_app.domain.arrays import Floats, Ints, table_of
from examiner_app.domain.progress import Progress, chunks, numbered
from examiner_app.domain.scheme import NO_PARENT, Scheme
from examiner_app.storage.quantised import Quantised
from examiner_app.text.device import Device
from examiner_app.text.graph_encoder import word_edges
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import (
    PARENT_SHARE,
    WordsEncoder,
    compact,
    residual_layer,
    title_token_weights,
)
from examiner_app.training.losses import LabelSampler, contrastive_loss
from examiner_app.training.schedule import Batches, run_steps
from examiner_app.training.settings import Settings
from examiner_app.training.sparse_ops import RowTable, multiply, thin
from examiner_app.training.usage import typical_words
from examiner_app.training.word_data import Start, WordData
from examiner_app.training.word_shards import PAIR_WEIGHT, with_pair_weight

BATCH = 1024
RANDOM_NEGATIVES = 2000
TOKEN_DROPOUT = 0.4
TABLE_RATE = 0.035
HEAD_RATE = 2e-3
HIDDEN = 1024
DECAY = 0.02
"""Every so many steps the vectors are drawn this far back to where they started."""
DECAY_STEPS = 20
USUAL_TEXTS = 200_000
"""With more, the passes are fewer and the decay is slower."""
LEAST_TABLE_PACE = 0.6
LEAST_HEAD_PACE = 0.1
"""Of the rates, for a model that is continued. With more to learn they are higher."""
INERTIA = 1e-3
"""Adagrad's accumulator for a trained vector. From zero, one patent would move it a whole step."""
MIN_SYMBOLS_BENEATH = 5
"""Below this a label has no vector of its own, and follows its title and parent."""
TYPICAL_SHARDS = 10


def passes_over(texts: int, epochs: float) -> float:
    return epochs * max(min(USUAL_TEXTS / texts, 1) ** 0.5, 0.3)


class _Head(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner = torch.nn.Linear(width, HIDDEN)
        self.outer = torch.nn.Linear(HIDDEN, width, bias=False)
        self.outer.weight.data *= 0.1
        self._gain = width**0.5

    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        return normalize(residual_layer(normalize(sums), self.stored()))

    def stored(self) -> dict[str, torch.Tensor]:
        """As `WordsEncoder` has it."""
        inner, outer = self.inner.weight.T * self._gain, self.outer.weight.T / self._gain
        return {"inner": inner, "bias": self.inner.bias, "outer": outer}

    def restore(self, stored: Mapping[str, Floats], units: slice) -> None:
        gain = self._gain * len(stored["bias"]) / HIDDEN
        self.inner.weight.data = torch.tensor(stored["inner"][:, units].T / self._gain).contiguous()
        self.inner.bias.data = torch.tensor(stored["bias"][units])
        self.outer.weight.data = torch.tensor(stored["outer"][units].T * gain).contiguous()


class _Network(torch.nn.Module):
    """A stored hidden layer is the mean of one from each run. They take turns at being trained."""

    def __init__(self, vectors: torch.Tensor, stored: Mapping[str, Floats] | None) -> None:
        super().__init__()
        parts = list(chunks(len(stored["bias"]) if stored else HIDDEN, HIDDEN))
        self.table, self.heads = RowTable(vectors), [_Head(vectors.shape[1]) for _ in parts]
        for at, (head, units) in enumerate(zip(self.heads, parts, strict=True)):
            self.add_module(f"head{at}", head)
            if stored:
                head.restore(stored, units)

    def head(self) -> dict[str, Floats]:
        return _side_by_side(
            [{n: v.detach().cpu().numpy() for n, v in head.stored().items()} for head in self.heads]
        )


def _side_by_side(heads: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
    """One hidden layer that gives the mean of these."""
    joined = {n: np.concatenate([head[n] for head in heads], int(n == "inner")) for n in heads[0]}
    return joined | {"outer": joined["outer"] / len(heads)}


class WordsTrainer:
    """`start` is a model to continue, or a base model's vectors for the pieces and stems."""

    def __init__(
        self,
        data: WordData,
        scheme: Scheme,
        start: Start | Floats,
        settings: Settings,
        device: Device,
        progress: Progress,
    ) -> None:
        self._data, self._scheme, self._settings, self._progress = data, scheme, settings, progress
        self._earlier, vocabulary = start if isinstance(start, Start) else None, data.vocabulary
        learned = (data.usage["beneath"] >= MIN_SYMBOLS_BENEATH) | ~scheme.assignable
        if self._earlier:
            learned |= scheme.subtree_sums(self._earlier.labels.has_vector) > 0
        self._learned = np.flatnonzero(learned)
        titles = scheme.titles if scheme.official else [""] * len(scheme)
        parts = chunks(len(scheme), 16384, "Reading the titles", progress)
        bags = [title_token_weights(vocabulary, Words.of(titles[part])) for part in parts]
        own_vectors = table_of([[node] for node in self._learned.tolist()], len(scheme)).T
        self._own = sparse.hstack(
            [with_pair_weight(vocabulary, sparse.vstack(bags, format="csr")), own_vectors],
            format="csr",
        )
        self._lineages = scheme.lineages(np.arange(len(scheme)), PARENT_SHARE)
        vectors = self._continued(start) if isinstance(start, Start) else self._fresh(start)
        self._start, self._paces = vectors.to(device.name), np.ones(len(vectors), np.float32)
        if self._earlier:
            self._paces = np.append(
                data.token_plasticity, data.label_plasticity[self._learned]
            ).astype(np.float32)

    def train(self, checkpoints: Sequence[Path]) -> None:
        """One run for each checkpoint. Their mean has far less of any one run's noise."""
        heads, runs = [], len(checkpoints)
        for seed, checkpoint in enumerate(checkpoints):
            name = numbered("Training the words view", seed, runs)
            network = self._run(name, seed, checkpoint)
            vectors = network.table.vectors.div_(runs)
            self._vectors: torch.Tensor = self._vectors.add_(vectors) if seed else vectors
            heads.append(network.head())
        # Layers can be averaged weight by weight only if they started alike.
        self._head = (
            {name: np.mean([head[name] for head in heads], axis=0) for name in heads[0]}
            if self._earlier
            else _side_by_side(heads)
        )

    def _run(self, name: str, seed: int, checkpoint: Path) -> _Network:
        torch.manual_seed(seed)
        data, earlier, texts = self._data, self._earlier, sum(self._data.sizes)
        network = _Network(self._start.clone(), earlier.model.words.head if earlier else None)
        network.to(self._start.device)
        if earlier:
            network.table.squares += INERTIA * self._start.any(dim=1)
        usual = min(USUAL_TEXTS / texts, 1)
        epochs = passes_over(texts, self._settings.words_epochs)
        batches, load = Batches(data.sizes, BATCH, epochs, seed), lru_cache(1)(data.shard)
        sampler = LabelSampler(
            data.texts_by_label / texts,
            data.usage["given"],
            self._scheme.assignable,
            min(BATCH, texts),
            RANDOM_NEGATIVES,
        )
        table_pace = head_pace = 1.0
        if earlier:
            table_pace = max(data.novelty, LEAST_TABLE_PACE)
            head_pace = max(data.novelty**2, LEAST_HEAD_PACE) * data.coverage**2
        optimiser = torch.optim.AdamW(network.parameters(), head_pace * HEAD_RATE)
        for step in run_steps(name, batches, network, optimiser, checkpoint, self._progress):
            shard, size = load(step.shard), len(step.rows)
            batch_labels = sampler.draw(shard.labels[step.rows], step.rng)
            places, lineages = compact(self._lineages[batch_labels.nodes])
            thinned = thin(shard.bags[step.rows], TOKEN_DROPOUT, step.rng)
            thinned.resize(size, len(self._start))
            bags = sparse.vstack([thinned, self._own[places]], format="csr")
            sums = multiply(bags, network.table.vectors)
            text_sums, place_sums = sums[:size].requires_grad_(), sums[size:].requires_grad_()
            labels = normalize(multiply(lineages, place_sums))
            optimiser.zero_grad()
            head = network.heads[step.number % len(network.heads)]
            loss = contrastive_loss(head(text_sums), labels, batch_labels, shard.weights[step.rows])
            loss.backward()
            step.set_rates(optimiser)
            optimiser.step()
            rows, used = compact(bags)
            gradient = multiply(used.T.tocsr(), torch.cat([text_sums.grad, place_sums.grad]))  # type: ignore[list-item]
            pace = table_pace * step.rise(20) if earlier else 1
            network.table.step(rows, gradient, self._paces[rows] * (pace * TABLE_RATE * step.decay))
            if (step.number + 1) % DECAY_STEPS == 0:
                network.table.vectors.lerp_(self._start, usual * DECAY * step.decay)
        return network

    def encoder(self) -> WordsEncoder:
        vectors, vocabulary = self._vectors.cpu().numpy(), self._data.vocabulary
        return WordsEncoder(
            vocabulary,
            Quantised.of(vectors[: vocabulary.first_pair], 4),
            Quantised.of(vectors[vocabulary.first_pair : len(vocabulary)] * PAIR_WEIGHT, 4),
            self._head,
        )

    def labels(self) -> LearnedLabels:
        scheme, learned, usage = self._scheme, self._learned, self._data.usage
        places = multiply(self._own[learned], self._vectors)
        vectors = multiply(self._lineages[learned][:, learned], places).cpu().numpy()
        nodes: Ints = np.append(learned, np.setdiff1d(np.flatnonzero(usage["beneath"]), learned))
        symbols, usage = [scheme.symbols[node] for node in nodes.tolist()], usage[nodes]
        if self._earlier and not scheme.official:  # the places that such a scheme leaves out
            before = self._earlier.model.labels
            symbols += before.symbols[len(before.vectors) :]
            usage = np.append(usage, before.usage[len(before.vectors) :])
        parents = scheme.parents[learned]
        parents = np.where(parents == NO_PARENT, NO_PARENT, np.searchsorted(learned, parents))
        return LearnedLabels(
            scheme.release,
            symbols,
            usage,
            parents.astype(np.int32),
            Quantised.of(vectors, 8),
            self._typical_words(),
            self._data.spellings,
        )

    def _typical_words(self) -> Ints:
        """A place keeps those that it has."""
        data, scheme = self._data, self._scheme
        before = self._earlier.model.labels if self._earlier else None
        kept = dict(zip(before.symbols, before.typical.tolist(), strict=False)) if before else {}
        new = [node for node in self._learned.tolist() if scheme.symbols[node] not in kept]
        shards = map(data.shard, range(min(len(data.sizes), TYPICAL_SHARDS)))
        tables = [(word_edges(data.vocabulary, shard.bags), shard.labels) for shard in shards]
        stems, labels = (sparse.vstack(parts, format="csr") for parts in zip(*tables, strict=True))
        found = typical_words(scheme, labels, stems, np.array(new, int)).tolist()
        kept |= zip((scheme.symbols[node] for node in new), found, strict=True)
        return np.array([kept[scheme.symbols[node]] for node in self._learned.tolist()], np.int32)

    def _fresh(self, vectors: Floats) -> torch.Tensor:
        """The base model's vectors, scaled by rarity. Pairs and labels' own parts start at zero."""
        singles, counts = torch.from_numpy(vectors), self._data.texts_by_token
        width = min(self._settings.width, singles.shape[1])
        if width < singles.shape[1]:
            singles = singles @ torch.linalg.eigh(singles.T @ singles).eigenvectors[:, -width:]
        idf = np.log((sum(self._data.sizes) + 1) / (counts + 1)) + 0.1
        idf /= np.average(idf, weights=counts)
        scaled = singles * torch.from_numpy(idf[: len(singles)]).float()[:, None]
        return torch.cat([scaled, torch.zeros(self._own.shape[1] - len(singles), width)])

    def _continued(self, start: Start) -> torch.Tensor:
        """Vectors that give what the earlier model gives. New tokens start at zero."""
        old, vocabulary = start.model.words, self._data.vocabulary
        table = torch.zeros(self._own.shape[1], old.singles.width)
        table[: len(old.singles)] = torch.from_numpy(old.singles[:])
        pairs = vocabulary.pairs.searchsorted(old.vocabulary.pairs_among(len(vocabulary.stems)))
        table[vocabulary.first_pair + pairs] = torch.from_numpy(old.pairs[:] / PAIR_WEIGHT)
        parents = self._scheme.parents[self._learned]
        inherited = PARENT_SHARE * start.sums[parents] * (parents != NO_PARENT)[:, None]
        own = torch.from_numpy(start.sums[self._learned] - inherited)
        table[len(vocabulary) :] = own - multiply(self._own[self._learned], table)
        return table
