"""A scheme of one's own: accuracy from rules alone and after reviews, and speed.

python benchmarks/own_scheme.py [dev|test] [reviews|heads|transformers|speed ...]
"""

import sys
import tempfile
import time

import numpy as np
from blind_words import blind_model
from rig import DATA, TRAIN, median_ms, show

from examiner_app import read_patents
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.metrics import hierarchical_scores
from examiner_app.own_schemes.options import HEAD_NAMES, WEAK, Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.preview import preview
from examiner_app.own_schemes.reviews import labels_in, read_reviews
from examiner_app.own_schemes.trainer import Trainer

SEEDS, ROUND, RESAMPLES = range(5), 50, 1000
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
POOL = DATA / "weak/clean-energy-pool.jsonl.gz"
DEFINITION = SchemeDefinition.read(DATA / "weak/clean-energy.csv")


class Exam:
    def __init__(self, name):
        path = DATA / f"weak/clean-energy-{name}.jsonl.gz"
        self.patents = list(read_patents(path))
        self.truth = np.array(
            [DEFINITION.flags(labels) for _, labels in labels_in(path, DEFINITION.scheme)]
        )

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
        show(f"{name}: macro hF1", macro, f"({low:.3f} to {high:.3f}); micro {micro:.3f}")


def reviews(exam, pool):
    answers = {review.patent.id: review for review in read_reviews(POOL, pool, DEFINITION.scheme)}
    runs = {}
    for seed in SEEDS:
        trainer, done = Trainer(DEFINITION, pool, Options(seed=seed)), []
        met = trainer.model.inputs_of(exam.patents)
        runs["the rules, without a model"] = [met[1]]
        runs.setdefault("no reviews", []).append(trainer.model.probabilities(*met))
        while len(done) < 300:
            done += [answers[patent.id] for patent in trainer.queue(ROUND)]
            runs.setdefault(f"{len(done)} from the queue", []).append(
                trainer.learn(done).probabilities(*met)
            )
        shuffled = [
            answers[name] for name in np.random.default_rng(seed).permutation(list(answers))
        ]
        for count in (300, 600):
            runs.setdefault(f"{count} at random", []).append(
                trainer.learn(shuffled[:count]).probabilities(*met)
            )
    for name, probabilities in runs.items():
        exam.report(name, probabilities)


def heads(exam, pool, encoder=None, seeds=SEEDS):
    for head in HEAD_NAMES[bool(encoder) :]:
        started = time.perf_counter()
        taggers = [
            Trainer(DEFINITION, pool, Options(head, encoder, seed=seed)).model for seed in seeds
        ]
        name = f"{head} on {'MiniLM' if encoder else 'the words view'}"
        show(f"{name}: training", (time.perf_counter() - started) / len(seeds), "s")
        exam.report(
            name, [model.probabilities(*model.inputs_of(exam.patents)) for model in taggers]
        )


def transformers(exam, pool):
    heads(exam, pool, MINILM, SEEDS[:1])


def speed(exam, pool):
    started = time.perf_counter()
    trainer = Trainer(DEFINITION, Pool.of(read_patents(POOL), pool.model))
    with tempfile.TemporaryDirectory() as folder:
        trainer.save(folder)
        show("first training, from the pool's file to a bundle", time.perf_counter() - started, "s")
        done, started = read_reviews(POOL, pool, DEFINITION.scheme)[:300], time.perf_counter()
        trainer.learn(done)
        trainer.save(folder)
        trainer.queue(ROUND)
        show("a retrain on 300 reviews, with report and queue", time.perf_counter() - started, "s")
    corpus, green = (
        Pool.of(read_patents(*TRAIN), pool.model),
        SchemeDefinition.read("green-plastics"),
    )
    for definition in (DEFINITION, green):
        show(
            f"{definition.name}: all rules over {len(corpus):,} patents",
            median_ms(definition.label, [corpus.index]),
            "ms",
        )
        slowest = max(
            median_ms(lambda rule: preview(corpus, rule), [line.rule])
            for line in definition.lines
            if line.rule
        )
        show(f"{definition.name}: the slowest rule's preview", slowest, "ms")
    report = Trainer(green, corpus).report()
    for symbol, counts in report["counts"].items():
        show(f"green-plastics: {symbol}", sum(counts.values()), "patents")
    print(report["warnings"], WEAK, report["scores"][WEAK]["overall"], sep="\n")


if __name__ == "__main__":
    split, *wanted = sys.argv[1:] or ["test"]
    blind = Pool.of(read_patents(POOL), blind_model())
    for part in wanted or ("reviews", "heads", "transformers", "speed"):
        globals()[part](Exam(split), blind)
