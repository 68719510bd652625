"""What a rule matches, while it is being typed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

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
