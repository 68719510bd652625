"""A scheme of one's own: accuracy by how its classes are defined, calibration, and the audit.

python benchmarks/own_scheme.py [dev|test] [definitions|reviews|audit|heads|transformers ...]
"""

import sys
import time
from dataclasses import replace

import numpy as np
from blind_words import blind_model
from rig import DATA, show

from examiner_app import read_patents
from examiner_app.own_schemes.answer.audit import draw_sample, estimate
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.metrics import calibration_error, hierarchical_scores
from examiner_app.own_schemes.options import HEAD_NAMES, Options
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.reviews import labels_in, read_reviews
from examiner_app.own_schemes.trainer import Trainer
from examiner_app.own_schemes.words_view import WordsView

SEEDS, ROUND, RESAMPLES, AUDITS = range(5), 50, 1000, 200
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
POOL = DATA / "weak/clean-energy-pool.jsonl.gz"
DEFINITION = SchemeDefinition.read(DATA / "weak/clean-energy.csv")
# Model-written, from the titles alone.
DESCRIPTIONS = {
    "CE10/00": "Generating electricity from renewable sources such as the sun, wind, water, "
    "waves or geothermal heat.",
    "CE10/10": "Solar cells, photovoltaic modules and panels, and their mounting and power "
    "conversion.",
    "CE10/20": "Wind turbines and wind farms, with their rotors, blades, towers, generators and "
    "control.",
    "CE20/00": "Storing energy in batteries, capacitors, fuel cells, hydrogen, flywheels or heat"
    " stores.",
    "CE20/10": "Rechargeable and primary batteries, such as lithium-ion cells, with their "
    "electrodes, electrolytes, separators and packs.",
    "CE20/20": "Fuel cells and their stacks, membranes, catalysts, bipolar plates and reactant "
    "supply.",
    "CE30/00": "Nuclear fission and fusion reactors and power plants, with their cores, fuel "
    "assemblies and control rods.",
    "CE40/00": "Road vehicles driven by electric motors, with their traction batteries, drives "
    "and energy management.",
    "CE40/10": "Hybrid vehicles that combine a combustion engine and an electric motor, and the "
    "control of their powertrain.",
    "CE40/20": "Charging electric vehicles at charging stations, by cable or wirelessly.",
}


def truth_of(path):
    return np.array([DEFINITION.flags(labels) for _, labels in labels_in(path, DEFINITION.scheme)])


def without_rules(**changes):
    """Each change is a function of the line."""
    lines = (replace(n, rule="", **{k: f(n) for k, f in changes.items()}) for n in DEFINITION.lines)
    return SchemeDefinition.of(DEFINITION.name, list(lines))


class Exam:
    def __init__(self, name, words):
        path = DATA / f"weak/clean-energy-{name}.jsonl.gz"
        self.patents, self.truth = PatentSet(list(read_patents(path)), words), truth_of(path)

    def sit(self, model):
        return model.probabilities(model.base.inputs(self.patents))

    def report(self, name, runs):
        """The mean over seeds, with a 95% interval from resampling the patents."""
        rng, given = np.random.default_rng(0), np.array(runs) >= 0.5
        weights = rng.multinomial(
            len(self.truth), np.full(len(self.truth), 1 / len(self.truth)), RESAMPLES
        )
        right, sizes = weights @ (given & self.truth), weights @ (given.astype(int) + self.truth)
        low, high = np.quantile((2 * right / sizes.clip(min=1)).mean(axis=(0, 2)), [0.025, 0.975])
        scores = [hierarchical_scores(self.truth, run) for run in runs]
        macro, micro = (np.mean([s[f"{kind} hF1"] for s in scores]) for kind in ("macro", "micro"))
        # Over all pairs the error is small whatever the model, since most are plainly no match.
        every, likelier = (
            np.mean([calibration_error(self.truth[run >= cut], run[run >= cut]) for run in runs])
            for cut in (0, 0.05)
        )
        errors = f"calibration error {every:.3f}, from 5% up {likelier:.3f}"
        show(f"{name}: macro hF1", macro, f"({low:.3f} to {high:.3f}); micro {micro:.3f}; {errors}")


def definitions(exam, pool):
    answers, truth = read_reviews(POOL, pool, DEFINITION.scheme), truth_of(POOL)

    def examples(seed):
        rng = np.random.default_rng(seed)
        rows = [rng.choice(np.flatnonzero(column), 10, replace=False) for column in truth.T]
        return [answers[row] for row in rng.permutation(np.unique(rows))]

    described = without_rules(description=lambda line: DESCRIPTIONS.get(line.symbol, ""))
    for name, definition, given in (
        ("titles only", without_rules(), lambda seed: []),
        ("descriptions only", described, lambda seed: []),
        ("ten examples a class", without_rules(), examples),
        ("the same without titles", without_rules(title=lambda line: ""), examples),
    ):
        trainers = (Trainer(definition, pool, Options(seed=s), reviews=given(s)) for s in SEEDS)
        exam.report(name, [exam.sit(trainer.model) for trainer in trainers])


def reviews(exam, pool):
    answers = {review.patent.id: review for review in read_reviews(POOL, pool, DEFINITION.scheme)}
    matches = DEFINITION.with_ancestors(exam.patents.matches(DEFINITION))
    runs = {"the rules, without a model": [matches.astype(float)]}
    for seed in SEEDS:
        trainer, done = Trainer(DEFINITION, pool, Options(seed=seed)), []
        runs.setdefault("no reviews", []).append(exam.sit(trainer.model))
        while len(done) < 300:
            done += [answers[patent.id] for patent in trainer.queue(ROUND)]
            runs.setdefault(f"{len(done)} from the queue", []).append(exam.sit(trainer.learn(done)))
        shuffled = [answers[n] for n in np.random.default_rng(seed).permutation(list(answers))]
        for count in (300, 600, len(shuffled)) if not seed else (300, 600):
            runs.setdefault(f"{count} at random", []).append(
                exam.sit(trainer.learn(shuffled[:count]))
            )
    for name, probabilities in runs.items():
        exam.report(name, probabilities)


def audit(exam, pool):
    """How often the intervals hold what reviewing every patent would give."""
    model, scheme = Trainer(DEFINITION, pool).model, DEFINITION.scheme
    for name, likely, truth in (
        ("the pool", model.probabilities(model.base.inputs(pool)), truth_of(POOL)),
        ("new patents", exam.sit(model), exam.truth),
    ):
        for size in (50, 150, 300, 800):
            held, widths, settled = [], [], []
            for seed in range(AUDITS):
                everyone = np.ones(len(truth), bool)
                strata, order = draw_sample(scheme, likely, everyone, np.random.default_rng(seed))
                sampled = np.isin(np.arange(len(truth)), order[:size])
                report = estimate(
                    scheme, likely, np.where(sampled[:, None], truth, np.nan), strata, sampled
                )
                given = np.where(sampled[:, None], truth, likely >= 0.5)
                right = (given & truth).sum(axis=0)
                facts = zip(
                    truth.sum(axis=0),
                    right / given.sum(axis=0),
                    right / truth.sum(axis=0),
                    strict=True,
                )
                held += [
                    [
                        bool(i) and i.low <= value <= i.high
                        for i, value in zip((c.count, c.precision, c.recall), fact, strict=True)
                    ]
                    for c, fact in zip(report.classes, facts, strict=True)
                ]
                widths += [
                    (c.count.high - c.count.low) / 2 / max(c.count.estimate, 1)
                    for c in report.classes
                ]
                settled.append(report.more_reviews)
            worst = np.reshape(held, (AUDITS, -1)).mean(axis=0).min()
            count, precision, recall = np.mean(held, axis=0)
            rest = f"precision {precision:.3f}, recall {recall:.3f}, worst of any class {worst:.2f}"
            margin = (
                f"counts within {np.median(widths):.0%}; asks for {np.median(settled):.0f} more"
            )
            show(f"{name}, {size} audited: counts covered", count, f"{rest}; {margin}")


def heads(exam, pool, encoder=None, seeds=SEEDS):
    for head in HEAD_NAMES[bool(encoder) :]:
        started = time.perf_counter()
        models = [Trainer(DEFINITION, pool, Options(head, encoder, seed=s)).model for s in seeds]
        name = f"{head} on {'MiniLM' if encoder else 'the words view'}"
        show(f"{name}: training", (time.perf_counter() - started) / len(seeds), "s")
        exam.report(name, [exam.sit(model) for model in models])


def transformers(exam, pool):
    heads(exam, pool, MINILM, SEEDS[:1])


if __name__ == "__main__":
    split, *wanted = sys.argv[1:] or ["test"]
    blind = Pool.of(read_patents(POOL), WordsView(blind_model()))
    for part in wanted or ("definitions", "reviews", "audit", "heads", "transformers"):
        globals()[part](Exam(split, blind.words), blind)
