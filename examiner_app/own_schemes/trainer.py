"""One scheme over one pool: train, choose what to review, learn from the reviews."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from examiner_app.domain.arrays import Floats, Ints, best, unit
from examiner_app.domain.decision import now
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.definition import Outline
from examiner_app.own_schemes.features import Batch
from examiner_app.own_schemes.fitting import fit_correction, fit_head
from examiner_app.own_schemes.metrics import curves, score_table
from examiner_app.own_schemes.model import THRESHOLD, Tagger
from examiner_app.own_schemes.options import AFTER, BEFORE, RULES, WEAK, Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import Reviewed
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


class Study:
    """Making one trains on the rules. `learn` is quick, and may be called again and again."""

    def __init__(
        self,
        outline: Outline,
        pool: Pool,
        options: Options | None = None,
        progress: Progress = silent,
    ) -> None:
        self.outline, self.pool, self.options = outline, pool, options or Options()
        sketches = pool.sketches(progress)
        self.sample = Sample.draw(
            outline, pool, outline.label(pool.index), self.options.seed, sketches.readable
        )
        self.tagger, self._losses = fit_head(self.sample, pool, self.options, progress)
        # A transformer would take hours over a whole pool.
        self._rows = self.sample.rows if self.options.encoder else np.flatnonzero(sketches.readable)
        self._seen = self.tagger.see(Batch(pool, sketches, self._rows), progress)
        self._hits = self.sample.labels[self._rows]
        self.learn([])

    def learn(self, reviews: Sequence[Reviewed]) -> Tagger:
        """From all the reviews so far, which outrank the rules."""
        patents, symbols = [review.patent for review in reviews], self.outline.scheme.symbols
        self.reviewed, self.reviewed_inputs = patents, self.tagger.meet(patents)
        verdicts = [
            [review.verdicts.get(symbol, np.nan) for symbol in symbols] for review in reviews
        ]
        self.truth = np.array(verdicts, float).reshape(-1, len(symbols))
        self.truth[self.outline.with_ancestors(self.truth == 1)] = 1
        names = {patent.id for patent in patents}
        self._open = np.array([self.pool.ids[row] not in names for row in self._rows.tolist()])
        held_out = zip((p.fingerprint for p in patents), self._cross_validated(), strict=True)
        self.tagger = replace(self._corrected(np.arange(len(reviews))), held_out=dict(held_out))
        return self.tagger

    def queue(self, count: int) -> list[Patent]:
        """Doubt, disagreement with the rules and rare classes first, and no two alike."""
        likely = self.tagger.probabilities(self._seen, self._hits)
        teaching = 4 * likely * (1 - likely) + DISAGREEMENT * np.abs(likely - self._hits)
        worth = np.where(self._open, teaching @ (self._hits.sum(axis=0) + 5.0) ** -0.5, -1)
        shortlist = best(worth, min(30 * count, int(self._open.sum())))
        worth, vectors, chosen = worth[shortlist], unit(self._seen[shortlist].float().numpy()), []
        for _ in range(min(count, len(shortlist))):
            chosen.append(at := int(worth.argmax()))
            worth *= 1 - (vectors @ vectors[at]).clip(0, 1) ** 4
            worth[chosen] = -1
        return [self.pool[row] for row in self._rows[shortlist[chosen]].tolist()]

    def keywords(self, symbol: str, count: int = 8) -> list[Keyword]:
        """Words and pairs typical of the patents that the model finds and the rule misses."""
        node = self.outline.scheme.find(symbol)
        likely = self.tagger.probabilities(self._seen, self._hits)[:, node]
        unmatched = ~self._hits[:, node]
        missed = unmatched & (likely >= THRESHOLD)
        typical = _phrases(self._patents(np.flatnonzero(missed)[best(likely[missed], 300)]))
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
        scheme, tested = (
            self.outline.scheme,
            np.searchsorted(self._rows, self.sample.splits["test"]),
        )
        trials = {WEAK: (self._hits[tested], self.tagger.probabilities(self._seen[tested], None))}
        if (whole := ~np.isnan(self.truth).any(axis=1)).sum() >= FOLDS:
            truth, held_out = self.truth[whole] == 1, self.tagger.held_out
            trials = {RULES: (truth, self.reviewed_inputs[1][whole].astype(float))} | trials
            trials[BEFORE] = (
                truth,
                self.tagger.uncorrected_copy().probabilities(*self.reviewed_inputs)[whole],
            )
            trials[AFTER] = truth, np.array([held_out[p.fingerprint] for p in self.reviewed])[whole]
        return {
            "time": now(),
            "method": f"{self.options.head} on {Path(self.options.encoder or 'words').name}",
            "reviews": len(self.truth),
            "counts": self.sample.counts(),
            "warnings": self.sample.warnings(),
            "losses": self._losses,
            "scores": {name: score_table(scheme, *trial) for name, trial in trials.items()},
            "curves": {name: curves(scheme, *trial) for name, trial in trials.items()},
        }

    def save(
        self, path: str | Path, rules_only: bool = False, verdict: str = ""
    ) -> Mapping[str, Any]:
        """Write a bundle, and return its report."""
        report, tagger = self.report(), self.tagger
        report["verdict"] = verdict
        if rules_only:
            tagger, kept = tagger.rules_only(), [RULES if RULES in report["scores"] else WEAK]
            report["method"] = "the rules alone"
            report |= {name: {k: report[name][k] for k in kept} for name in ("scores", "curves")}
        tagger.save(Path(path), {"report": report})
        return report

    def _corrected(self, reviews: Ints) -> Tagger:
        reviewed = self.reviewed_inputs[0][reviews], self.reviewed_inputs[1][reviews]
        unreviewed = self._seen[torch.from_numpy(self._open)], self._hits[self._open]
        return replace(
            self.tagger,
            correction=fit_correction(self.tagger, reviewed, self.truth[reviews], unreviewed),
        )

    def _cross_validated(self) -> Floats:
        likely, folds = np.zeros(self.truth.shape), np.arange(len(self.truth)) % FOLDS
        for fold in range(min(FOLDS, len(folds))):
            tagger, held = self._corrected(np.flatnonzero(folds != fold)), folds == fold
            likely[held] = tagger.probabilities(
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
