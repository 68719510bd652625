"""What each view is worth: alone, and left out of the ranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from examiner_app.classify.pipeline import Engine
from examiner_app.domain.arrays import Ints, best
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER
from examiner_app.evaluation.metrics import DEPTH, Scores, Trial, ranking_scores
from examiner_app.ltr.candidates import Hearing
from examiner_app.ltr.ranker import weigh, weigh_closely
from examiner_app.text.encoded_patent import read


def ablate(engine: Engine, patents: Sequence[Patent], progress: Progress) -> dict[str, Scores]:
    """The ranker is not refitted. The cross-encoder always reads the whole panel's shortlist."""
    panel, merit, symbols = engine.panel, engine.ranker.merit, engine.scheme.symbols
    trials = defaultdict(list)
    for part in chunks(len(patents), 32, "Weighing each view", progress):
        if readings := [r for r in read(patents[part], engine.bundle.model) if not r.statement]:
            weighings = [weigh(panel, merit, hearing) for hearing in panel.hear(readings)]
            for weighing in weigh_closely(panel, merit, weighings):
                truth = weighing.hearing.reading.patent.cpc
                for name, nodes in _variants(engine, weighing.hearing):
                    trials[name].append(Trial([symbols[node] for node in nodes[:DEPTH]], truth))
    return {name: ranking_scores(group) for name, group in trials.items()}


def _variants(engine: Engine, hearing: Hearing) -> Iterator[tuple[str, Ints]]:
    def without(*views: str) -> Ints:
        opinions = {
            name: opinion for name, opinion in hearing.opinions.items() if name not in views
        }
        weighing = weigh(engine.panel, engine.ranker.merit, replace(hearing, opinions=opinions))
        confidences = engine.ranker.confidences(weighing)
        return weighing.nodes[best(confidences, DEPTH)]

    yield "all views", without()
    for name, opinion in hearing.opinions.items():
        yield f"{name} alone", opinion.favourites
    if len(hearing.opinions) > 1:
        for name in hearing.opinions:
            yield f"without {name}", without(name)
    if BI_ENCODER in hearing.opinions:
        yield "without both transformers", without(BI_ENCODER, CROSS_ENCODER)
