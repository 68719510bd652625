"""Learn from IPC symbols. Each says that the truth is that group, or a CPC-only one beneath it."""

from dataclasses import replace

import numpy as np

from examiner_app.artifacts.vector_index import VectorIndex
from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import is_additional_only
from examiner_app.text.words import Words
from examiner_app.text.words_encoder import WordsEncoder, text_token_weights
from examiner_app.training.examples import Examples


def cpc_groups_of(scheme: Scheme, node: int) -> Ints:
    """The groups that an IPC symbol may stand for."""
    family = node + np.flatnonzero(scheme.ipc_groups[scheme.subtree(node)] == node)
    return family if len(family) else np.array([node])


def draw_cpc_groups(encoder: WordsEncoder, labels: VectorIndex, examples: Examples) -> Examples:
    """Replace each IPC symbol by one of its groups, drawn by a model's probabilities."""
    scheme, patents = examples.scheme, list(examples.patents)
    if not (rows := [row for row, patent in enumerate(patents) if not patent.cpc]):
        return examples
    words = Words.of([patents[row].lead for row in rows])
    vectors = encoder.encode(text_token_weights(encoder.vocabulary, words))
    for row, vector in zip(rows, vectors, strict=True):
        rng, drawn = np.random.default_rng(patents[row].keys), []
        for node in examples.nodes(row).tolist():
            options = cpc_groups_of(scheme, node)
            options = options[
                [not is_additional_only(scheme.symbols[o]) or o == node for o in options.tolist()]
            ]
            scores = labels.score(vector, options) + rng.gumbel(size=len(options))
            drawn.append(scheme.symbols[options[scores.argmax()]])
        patents[row] = replace(patents[row], cpc=tuple(drawn))
    return replace(
        examples, patents=patents, labels=Examples.of(patents, SymbolPlacer(scheme)).labels
    )


def settled_by_ipc(scheme: Scheme, symbols: list[str], as_places: bool) -> Flags:
    """Whether a patent's IPC symbols say if each of these is right: as a group, or as a place
    with a right group at or beneath it."""
    nodes = [scheme.nodes[symbol] for symbol in symbols]
    return np.array(
        [
            scheme.ipc_groups[node] == node
            and not is_additional_only(symbol)
            and (as_places or len(cpc_groups_of(scheme, node)) == 1)
            for node, symbol in zip(nodes, symbols, strict=True)
        ],
        bool,
    )
