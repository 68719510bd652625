"""What each view is worth: alone, and left out of the ranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Ints, top_k
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER
from examiner_app.evaluation.metrics import DEPTH, RankedList, Scores, ranking_scores
from examiner_app.ltr.candidates import Candidates
from examiner_app.text.encoded_patent import encode_usable


def ablate(pipeline: Pipeline, patents: Sequence[Patent], progress: Progress) -> dict[str, Scores]:
    """The ranker is not refitted. The cross-encoder always reads the shortlist of all views."""
    symbols = pipeline.scheme.symbols
    ranked_lists = defaultdict(list)
    for part in chunks(len(patents), 32, "Scoring each view", progress):
        if usable := encode_usable(patents[part], pipeline.bundle.model.words):
            for scored in pipeline.score(usable):
                truth = scored.candidates.encoded.patent.cpc
                for name, nodes in _variants(pipeline, scored.candidates):
                    ranked_lists[name].append(
                        RankedList([symbols[node] for node in nodes[:DEPTH]], truth)
                    )
    return {name: ranking_scores(group) for name, group in ranked_lists.items()}


def _variants(pipeline: Pipeline, candidates: Candidates) -> Iterator[tuple[str, Ints]]:
    def without(*views: str) -> Ints:
        scored = pipeline.rank(candidates.without(*views))
        return scored.nodes[top_k(pipeline.ranker.probabilities(scored), DEPTH)]

    yield "all views", without()
    for name, view_scores in candidates.by_view.items():
        yield f"{name} alone", view_scores.top_labels
    if len(candidates.by_view) > 1:
        for name in candidates.by_view:
            yield f"without {name}", without(name)
    if BI_ENCODER in candidates.by_view:
        yield "without both transformers", without(BI_ENCODER, CROSS_ENCODER)
