"""What each view is worth: alone, and left out of the ranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from examiner_app.classify.pipeline import Engine
from examiner_app.domain.arrays import Ints, top_k
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER
from examiner_app.evaluation.metrics import DEPTH, RankedList, Scores, ranking_scores
from examiner_app.ltr.candidates import Candidates
from examiner_app.ltr.ranker import weigh, weigh_closely
from examiner_app.text.encoded_patent import encode_patents


def ablate(engine: Engine, patents: Sequence[Patent], progress: Progress) -> dict[str, Scores]:
    """The ranker is not refitted. The cross-encoder always reads the whole panel's shortlist."""
    panel, merit, symbols = engine.panel, engine.ranker.merit, engine.scheme.symbols
    ranked_lists = defaultdict(list)
    for part in chunks(len(patents), 32, "Weighing each view", progress):
        if encoded_patents := [
            r for r in encode_patents(patents[part], engine.bundle.model) if not r.statement
        ]:
            scored_sets = [
                weigh(panel, merit, candidates) for candidates in panel.hear(encoded_patents)
            ]
            for scored in weigh_closely(panel, merit, scored_sets):
                truth = scored.candidates.encoded.patent.cpc
                for name, nodes in _variants(engine, scored.candidates):
                    ranked_lists[name].append(
                        RankedList([symbols[node] for node in nodes[:DEPTH]], truth)
                    )
    return {name: ranking_scores(group) for name, group in ranked_lists.items()}


def _variants(engine: Engine, candidates: Candidates) -> Iterator[tuple[str, Ints]]:
    def without(*views: str) -> Ints:
        by_view = {
            name: view_scores
            for name, view_scores in candidates.by_view.items()
            if name not in views
        }
        scored = weigh(engine.panel, engine.ranker.merit, replace(candidates, by_view=by_view))
        confidences = engine.ranker.confidences(scored)
        return scored.nodes[top_k(confidences, DEPTH)]

    yield "all views", without()
    for name, view_scores in candidates.by_view.items():
        yield f"{name} alone", view_scores.top_labels
    if len(candidates.by_view) > 1:
        for name in candidates.by_view:
            yield f"without {name}", without(name)
    if BI_ENCODER in candidates.by_view:
        yield "without both transformers", without(BI_ENCODER, CROSS_ENCODER)
