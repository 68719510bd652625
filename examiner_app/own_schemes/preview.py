"""What a class's definition finds, while it is being typed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from examiner_app.domain.arrays import top_k
from examiner_app.own_schemes.labelling import Labelling
from examiner_app.own_schemes.matching import matched_words, rule_text
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.rules import parse_rule

_CONTEXT = 90


@dataclass(frozen=True)
class Example:
    id: str
    title: str
    pieces: list[str]
    """An excerpt; every second piece is a keyword."""


def likeliest(labelling: Labelling, count: int = 12) -> dict[str, list[Example]]:
    """For each class, the patents that its places, description and examples score highest."""
    sources, pool, found = labelling.sources, labelling.pool, {}
    prior = sources.prior(labelling.votes, labelling.label_model.weights)
    for node in np.flatnonzero(sources.scoring.any(axis=0)).tolist():
        patents = (
            pool[row] for row in top_k(prior[:, node], count).tolist() if prior[row, node] > 0
        )
        found[sources.definition.lines[node].symbol] = [
            Example(p.id, p.title, [p.lead[len(p.title) + 1 :][: 2 * _CONTEXT]]) for p in patents
        ]
    return found


def preview(pool: Pool, text: str, k: int = 1, count: int = 12) -> tuple[int, list[Example]]:
    """How many patents match, and some from all over the pool."""
    rule = parse_rule(text)
    rows, examples = np.flatnonzero(pool.index.hits(rule, pool.in_place) >= k), []
    for row in rows[:: max(len(rows) // count, 1)][:count].tolist():
        patent = pool[row]
        in_place, cuts = PatentSet([patent], pool.words).in_place, [0, 2 * _CONTEXT]
        if len(spans := matched_words(body := rule_text(patent), rule, in_place)):
            spans = spans[spans[:, 1] < spans[0, 1] + 2 * _CONTEXT]
            cuts = [max(spans[0, 0] - _CONTEXT, 0), *spans.ravel(), spans[-1, 1] + _CONTEXT]
        examples.append(Example(patent.id, patent.title, [body[a:b] for a, b in pairwise(cuts)]))
    return len(rows), examples
