"""Check that a fine-tuned model still knows the fields that its corpus lacks.

No training patent is shipped. So the earlier model makes some up: for a label, words drawn by how
common they are and how near they lie to it.
"""

import numpy as np

from examiner_app.artifacts.bundle import label_index
from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.placement import Moves
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import MAIN_GROUP, Scheme
from examiner_app.evaluation.metrics import DEPTH, RankedList, ranking_scores
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import text_token_weights
from examiner_app.training.word_data import Start

NEGLIGIBLE = 0.3
"""Two samples of the same fields differ by less."""
PROBES = 1000
WORDS = 40
STEMS = 12_000
SHARPNESS = 9.0


def loss_in_other_fields(start: Start, model: Model) -> float:
    """The share of NDCG@10 that the words view has lost on made-up patents of those fields,
    weighted by how much of the earlier model they are."""
    scheme, placed = start.labels.scheme, PlacedLabels(model.labels, start.labels.scheme, Moves())
    before = start.labels.usage()["given"]
    neglected = _neglected(scheme, before, placed.usage()["given"] - before)
    if neglected.sum() < NEGLIGIBLE:
        return 0.0
    nodes, texts = _made_up_patents(start.model, start.sums, neglected, PROBES)
    words, scores = Words.of(texts), []
    for one, labels in ((start.model, start.labels), (model, placed)):
        index = label_index(scheme, labels.vectors(one.words), labels.usage())
        vectors = one.words.encode(text_token_weights(one.words.vocabulary, words))
        found = index.search_exactly(vectors, min(DEPTH, int(scheme.assignable.sum())))[0]
        lists = [
            RankedList([*map(str, row)], {str(node)})
            for row, node in zip(found, nodes, strict=True)
        ]
        scores.append(ranking_scores(lists)["NDCG@10"])
    return float(neglected.sum() * (1 - scores[1] / max(scores[0], 1e-9)))


def _neglected(scheme: Scheme, before: Floats, now: Floats | Ints) -> Floats:
    """Each label's part of what the earlier counts have and the new ones lack, by main group.
    The sum is 0 for a corpus of the same fields, and 1 for one with none of them."""
    main_groups = scheme.lift(np.arange(len(scheme)), MAIN_GROUP)
    old, new = (scheme.subtree_sums(c)[main_groups] / max(c.sum(), 1) for c in (before, now))
    return np.asarray(before / before.sum() * (1 - new / old.clip(min=1e-12)).clip(min=0))


def _made_up_patents(
    model: Model, vectors: Floats, odds: Floats, count: int
) -> tuple[Ints, list[str]]:
    """Labels drawn by their odds, and a text for each. `vectors` are those of all the nodes."""
    rng, vocabulary = np.random.default_rng(0), model.words.vocabulary
    nodes = rng.choice(len(odds), count, p=odds.astype(float) / odds.sum(dtype=float))
    common = np.argsort(-vocabulary.shares)[:STEMS]
    spellings = np.array(model.labels.spellings, object)[common]
    words = unit(model.words.sum_tokens(vocabulary.count(Words.of(spellings.tolist()))))
    size, texts = min(WORDS, len(common) // 8 + 1), list[str]()
    for part in chunks(count, 512):
        scores = SHARPNESS * unit(vectors[nodes[part]]) @ words.T + np.log(
            vocabulary.shares[common]
        )
        scores -= np.log(rng.standard_exponential(scores.shape, np.float32) + 1e-20)
        texts += map(" ".join, spellings[np.argpartition(scores, -size)[:, -size:]])
    return nodes, texts
