"""Suggest keywords from the patents that a model finds and a rule misses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from examiner_app.domain.arrays import Ints, top_k
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.model import THRESHOLD
from examiner_app.own_schemes.rules import parse_rule
from examiner_app.own_schemes.trainer import Trainer
from examiner_app.text.words import STOP_WORDS, words_of


@dataclass(frozen=True)
class Keyword:
    rule: str
    found: int
    """Patents that it would add and that the model puts in the class."""
    others: int


def suggest_keywords(trainer: Trainer, symbol: str, count: int = 8) -> list[Keyword]:
    """Words and pairs that are typical of those patents."""
    node, pool, fit = trainer.definition.scheme.find(symbol), trainer.pool, trainer.fit

    def phrases(positions: Ints) -> Counter[str]:
        return _phrases(pool[row] for row in fit.rows[positions].tolist())

    likely, unmatched = trainer.model.probabilities(fit.inputs)[:, node], ~fit.inputs.hits[:, node]
    missed = unmatched & (likely >= THRESHOLD)
    typical = phrases(np.flatnonzero(missed)[top_k(likely[missed], 300)])
    usual = phrases(np.flatnonzero(likely < THRESHOLD)[:: 1 + len(likely) // 1000])
    keywords = []
    for phrase in sorted(typical, key=lambda p: (-typical[p] / (usual[p] + 1), p))[: 4 * count]:
        holds = pool.index.hits(parse_rule(f'"{phrase}"'))[fit.rows] > 0
        found, others = int((holds & missed).sum()), int((holds & unmatched & ~missed).sum())
        if found > max(others, 1):
            keywords.append(Keyword(f'"{phrase}"' if " " in phrase else phrase, found, others))
    return sorted(keywords, key=lambda keyword: 2 * keyword.others - keyword.found)[:count]


def _phrases(patents: Iterable[Patent]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for patent in patents:
        words = [
            w if w.isalpha() and w not in STOP_WORDS and w != "not" else ""
            for w in words_of(patent.lead)
        ]
        counts.update(
            {*filter(None, words), *(" ".join(pair) for pair in pairwise(words) if all(pair))}
        )
    return counts
