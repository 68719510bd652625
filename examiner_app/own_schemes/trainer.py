"""One scheme over one pool: train, choose what to review, learn from the reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, sigmoid, top_k, unit
from examiner_app.domain.decision import now
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.correction import ANCHORS, Inputs, fit_calibration, fit_correction
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.fitting import fit_head
from examiner_app.own_schemes.labelling import Labelling, TrainingReviews
from examiner_app.own_schemes.metrics import curves, score_table
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.model_store import save_model
from examiner_app.own_schemes.options import AFTER, BEFORE, RULES, WEAK, Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.own_schemes.sources import Sources

FOLDS = 4
REFIT = 0.25
"""The head is trained again when the reviews have moved a source's share by so much."""


class Trainer:
    """Making one trains a head. `learn` is quick, and may be called again and again."""

    model: SchemeModel
    _shares: Floats

    def __init__(
        self,
        definition: SchemeDefinition,
        pool: Pool,
        options: Options | None = None,
        progress: Progress = silent,
        reviews: Sequence[ReviewedPatent] = (),
    ) -> None:
        self.definition, self.pool, self.options = definition, pool, options or Options()
        pool.vectors(progress)
        self._sources: Sources | None = None
        self.learn(reviews, progress)

    def learn(self, reviews: Sequence[ReviewedPatent], progress: Progress = silent) -> SchemeModel:
        """From all the reviews so far, which outrank the sources."""
        given = TrainingReviews.of(reviews, self.definition, self.pool.words)
        sources, last = given.sources(self.definition), self._sources
        if is_new := not (last and np.allclose(last.prototypes, sources.prototypes, atol=1e-3)):
            self.labelling = Labelling(sources, self.pool, self.options.seed)
        votes, label_model = self.labelling.learn(given), self.labelling.label_model
        if is_new or (
            not self.options.encoder and np.abs(label_model.shares - self._shares).max() > REFIT
        ):
            self._sources = None  # if this is stopped, the next call starts over
            self.sample = self.labelling.sample(self.pool.readable)
            parts = label_model, self.labelling.votes, self.sample, self.pool, self.options
            self.fit = fit_head(self.labelling.sources, *parts, progress)
            self._sources, self._shares = sources, label_model.shares
        progress("Learning from the reviews", 0, 0)
        unreviewed = self.pool.readable.copy()
        unreviewed[[row for review in reviews for row in self.pool.rows_of(review.patent)]] = False
        self._unreviewed: Flags = unreviewed[self.fit.rows]
        self._correct(given, self.fit.base.inputs(given.patents, votes))
        return self.model

    def queue(self, count: int) -> list[Patent]:
        """Doubt and rare classes first, and no two alike."""
        inputs = self.fit.inputs
        likely, sizes = self.model.probabilities(inputs), self.sample.targets.sum(axis=0)
        priority = np.where(self._unreviewed, (likely * (1 - likely)) @ (sizes + 5.0) ** -0.5, -1)
        shortlist = top_k(priority, min(30 * count, int(self._unreviewed.sum())))
        priority = priority[shortlist]
        vectors = unit(inputs.features[shortlist].astype(np.float32))
        chosen = []
        for _ in range(min(count, len(shortlist))):
            chosen.append(at := int(priority.argmax()))
            priority *= 1 - (vectors @ vectors[at]).clip(0, 1) ** 4
            priority[chosen] = -1
        return [self.pool[row] for row in self.fit.rows[shortlist[chosen]].tolist()]

    @property
    def on_weak_labels(self) -> tuple[Flags, Floats] | None:
        """The test split's weak labels, and what the head alone says of it."""
        if self.fit.tested is None:
            return None
        likely = sigmoid(self.definition.up_the_tree(self.fit.tested))
        return self.sample.labels[self.sample.splits["test"]], likely

    def report(self) -> dict[str, Any]:
        """Counts, curves and scores, each under a name that says which labels it is against."""
        scheme, base = self.definition.scheme, self.model.base
        ranked_lists = {WEAK: weak} if (weak := self.on_weak_labels) else {}
        if (whole := ~np.isnan(self.truth).any(axis=1)).sum() >= FOLDS:
            truth, inputs = self.truth[whole] == 1, self.inputs[whole]
            if inputs.hits.any():
                ranked_lists = {RULES: (truth, inputs.hits.astype(float))} | ranked_lists
            ranked_lists[BEFORE] = truth, SchemeModel.of(base).probabilities(inputs)
            ranked_lists[AFTER] = truth, self.held_out[whole]
        method = f"{self.options.head} on {Path(self.options.encoder or 'words').name}"
        return {
            "time": now(),
            "method": method if base.head else "the definitions alone",
            "reviews": self._learned_from,
            "patents": len(self.pool),
            "calibrated": self.model.calibrated,
            "counts": self.sample.counts(),
            "sources": list(map(asdict, self.labelling.label_model.figures())),
            "warnings": self.sample.warnings(),
            "losses": self.fit.losses,
            "scores": {name: score_table(scheme, *pair) for name, pair in ranked_lists.items()},
            "curves": {name: curves(scheme, *pair) for name, pair in ranked_lists.items()},
        }

    def save(
        self, path: str | Path, rules_only: bool = False, verdict: str = ""
    ) -> Mapping[str, Any]:
        """Write a bundle, and return its report."""
        report, model = self.report(), self.model
        report["verdict"] = verdict
        if rules_only:
            model, kept = model.rules_only(), {RULES} & report["scores"].keys()
            report |= {"method": "the rules alone", "calibrated": False}
            report |= {name: {k: report[name][k] for k in kept} for name in ("scores", "curves")}
        save_model(model, Path(path), report)
        return report

    def _correct(self, given: TrainingReviews, inputs: Inputs) -> None:
        """Examples were chosen for their class, so only the other reviews judge and calibrate."""
        base, rows = self.fit.base, np.flatnonzero(self._unreviewed)
        anchors = self.fit.inputs[rows[:: 1 + len(rows) // ANCHORS]]
        start, examples = base.no_correction, int(given.is_example.sum())

        def corrected(kept: Flags) -> SchemeModel:
            found = fit_correction(start, inputs[kept], given.truth[kept], anchors, examples)
            return SchemeModel(base, found)

        judged = ~given.is_example
        folds, logits = np.where(judged, judged.cumsum() % FOLDS, -1), np.zeros(given.truth.shape)
        for fold in np.unique(folds[judged]).tolist():
            logits[folds == fold] = corrected(folds != fold).logits(inputs[folds == fold])
        self.truth, self.inputs = given.truth[judged], inputs[judged]
        self.reviewed = [given.patents[row] for row in np.flatnonzero(judged).tolist()]
        self._learned_from = len(judged)
        calibration = fit_calibration(logits[judged], self.truth)
        slope, shift = calibration or (1, 0)
        self.held_out: Floats = sigmoid(slope * logits[judged] + shift)
        model = corrected(np.ones(len(judged), bool))
        self.model = replace(
            model,
            correction=model.correction.scaled(slope, shift),
            held_out=dict(zip((p.fingerprint for p in self.reviewed), self.held_out, strict=True)),
            calibrated=bool(calibration),
        )
