"""One scheme over one pool: train, choose what to review, learn from the reviews."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from examiner_app.domain.arrays import Floats, Ints, top_k, unit
from examiner_app.domain.decision import now
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.features import Batch
from examiner_app.own_schemes.fitting import fit_correction, fit_head
from examiner_app.own_schemes.metrics import curves, score_table
from examiner_app.own_schemes.model import THRESHOLD, SchemeModel
from examiner_app.own_schemes.options import AFTER, BEFORE, RULES, WEAK, Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.own_schemes.rules import parse_rule
from examiner_app.own_schemes.sample import Sample
from examiner_app.text.words import STOP_WORDS, words_of

DISAGREEMENT = 0.3
FOLDS = 4


@dataclass(frozen=True)
class Keyword:
    rule: str
    found: int
    """Patents that it would add and that the model puts in the class."""
    others: int


class Trainer:
    """Making one trains on the rules. `learn` is quick, and may be called again and again."""

    def __init__(
        self,
        definition: SchemeDefinition,
        pool: Pool,
        options: Options | None = None,
        progress: Progress = silent,
    ) -> None:
        self.definition, self.pool, self.options = definition, pool, options or Options()
        encodings = pool.encodings(progress)
        self.sample = Sample.draw(
            definition, pool, definition.label(pool.index), self.options.seed, encodings.readable
        )
        self.model, self._losses = fit_head(self.sample, pool, self.options, progress)
        # A transformer would take hours over a whole pool.
        self._rows = (
            self.sample.rows if self.options.encoder else np.flatnonzero(encodings.readable)
        )
        self._features = self.model.encode(Batch(pool, encodings, self._rows), progress)
        self._hits = self.sample.labels[self._rows]
        self.learn([])

    def learn(self, reviews: Sequence[ReviewedPatent]) -> SchemeModel:
        """From all the reviews so far, which outrank the rules."""
        patents, symbols = [review.patent for review in reviews], self.definition.scheme.symbols
        self.reviewed, self.reviewed_inputs = patents, self.model.inputs_of(patents)
        verdicts = [
            [review.verdicts.get(symbol, np.nan) for symbol in symbols] for review in reviews
        ]
        self.truth = np.array(verdicts, float).reshape(-1, len(symbols))
        self.truth[self.definition.with_ancestors(self.truth == 1)] = 1
        names = {patent.id for patent in patents}
        self._unreviewed = np.array(
            [self.pool.ids[row] not in names for row in self._rows.tolist()]
        )
        held_out = zip((p.fingerprint for p in patents), self._cross_validated(), strict=True)
        self.model = replace(self._corrected(np.arange(len(reviews))), held_out=dict(held_out))
        return self.model

    def queue(self, count: int) -> list[Patent]:
        """Doubt, disagreement with the rules and rare classes first, and no two alike."""
        likely = self.model.probabilities(self._features, self._hits)
        uncertainty = 4 * likely * (1 - likely) + DISAGREEMENT * np.abs(likely - self._hits)
        priority = np.where(
            self._unreviewed, uncertainty @ (self._hits.sum(axis=0) + 5.0) ** -0.5, -1
        )
        shortlist = top_k(priority, min(30 * count, int(self._unreviewed.sum())))
        priority = priority[shortlist]
        vectors = unit(self._features[shortlist].float().numpy())
        chosen = []
        for _ in range(min(count, len(shortlist))):
            chosen.append(at := int(priority.argmax()))
            priority *= 1 - (vectors @ vectors[at]).clip(0, 1) ** 4
            priority[chosen] = -1
        return [self.pool[row] for row in self._rows[shortlist[chosen]].tolist()]

    def keywords(self, symbol: str, count: int = 8) -> list[Keyword]:
        """Words and pairs typical of the patents that the model finds and the rule misses."""
        node = self.definition.scheme.find(symbol)
        likely = self.model.probabilities(self._features, self._hits)[:, node]
        unmatched = ~self._hits[:, node]
        missed = unmatched & (likely >= THRESHOLD)
        typical = _phrases(self._patents(np.flatnonzero(missed)[top_k(likely[missed], 300)]))
        usual = _phrases(
            self._patents(np.flatnonzero(likely < THRESHOLD)[:: 1 + len(likely) // 1000])
        )
        keywords = []
        for phrase in sorted(typical, key=lambda p: (-typical[p] / (usual[p] + 1), p))[: 4 * count]:
            holds = self.pool.index.hits(parse_rule(f'"{phrase}"'))[self._rows] > 0
            found, others = int((holds & missed).sum()), int((holds & unmatched & ~missed).sum())
            if found > max(others, 1):
                keywords.append(Keyword(f'"{phrase}"' if " " in phrase else phrase, found, others))
        return sorted(keywords, key=lambda keyword: 2 * keyword.others - keyword.found)[:count]

    def report(self) -> dict[str, Any]:
        """Counts, curves and scores, each under a name that says which labels it is against."""
        scheme = self.definition.scheme
        tested = np.searchsorted(self._rows, self.sample.splits["test"])
        ranked_lists = {
            WEAK: (self._hits[tested], self.model.probabilities(self._features[tested], None))
        }
        if (whole := ~np.isnan(self.truth).any(axis=1)).sum() >= FOLDS:
            truth, held_out = self.truth[whole] == 1, self.model.held_out
            ranked_lists = {
                RULES: (truth, self.reviewed_inputs[1][whole].astype(float))
            } | ranked_lists
            ranked_lists[BEFORE] = (
                truth,
                self.model.uncorrected_copy().probabilities(*self.reviewed_inputs)[whole],
            )
            ranked_lists[AFTER] = (
                truth,
                np.array([held_out[p.fingerprint] for p in self.reviewed])[whole],
            )
        return {
            "time": now(),
            "method": f"{self.options.head} on {Path(self.options.encoder or 'words').name}",
            "reviews": len(self.truth),
            "counts": self.sample.counts(),
            "warnings": self.sample.warnings(),
            "losses": self._losses,
            "scores": {
                name: score_table(scheme, *ranked_list)
                for name, ranked_list in ranked_lists.items()
            },
            "curves": {
                name: curves(scheme, *ranked_list) for name, ranked_list in ranked_lists.items()
            },
        }

    def save(
        self, path: str | Path, rules_only: bool = False, verdict: str = ""
    ) -> Mapping[str, Any]:
        """Write a bundle, and return its report."""
        report, model = self.report(), self.model
        report["verdict"] = verdict
        if rules_only:
            model, kept = model.rules_only(), [RULES if RULES in report["scores"] else WEAK]
            report["method"] = "the rules alone"
            report |= {name: {k: report[name][k] for k in kept} for name in ("scores", "curves")}
        model.save(Path(path), {"report": report})
        return report

    def _corrected(self, reviews: Ints) -> SchemeModel:
        reviewed = self.reviewed_inputs[0][reviews], self.reviewed_inputs[1][reviews]
        unreviewed = (
            self._features[torch.from_numpy(self._unreviewed)],
            self._hits[self._unreviewed],
        )
        return replace(
            self.model,
            correction=fit_correction(self.model, reviewed, self.truth[reviews], unreviewed),
        )

    def _cross_validated(self) -> Floats:
        likely, folds = np.zeros(self.truth.shape), np.arange(len(self.truth)) % FOLDS
        for fold in range(min(FOLDS, len(folds))):
            model, held = self._corrected(np.flatnonzero(folds != fold)), folds == fold
            likely[held] = model.probabilities(
                self.reviewed_inputs[0][torch.from_numpy(held)], self.reviewed_inputs[1][held]
            )
        return likely

    def _patents(self, positions: Ints) -> Iterable[Patent]:
        return (self.pool[row] for row in self._rows[positions].tolist())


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
