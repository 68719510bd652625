"""The PARL paper's protocols, run on the user's patents."""

from collections.abc import Sequence

import numpy as np

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import Request
from examiner_app.evaluation.measure import Evaluation, rank_all, ranked_list_of, training_count
from examiner_app.evaluation.metrics import Scores, ranking_scores

SUBCLASSES, HELD_OUT = "subclasses", "groups held out of training"
COMMONEST = {f"{size:,} commonest groups of G": size for size in (1000, 5000, 10_000)}
_MEASURES = ("P@1", "R@10", "NDCG@10")
# PARL's figures in tables 2 and 3 of its paper: USPTO-2M, -1K, -5K, -10K and -5K-zeroshot.
_PUBLISHED = dict(
    zip(
        [SUBCLASSES, *COMMONEST, HELD_OUT],
        [
            (0.71, 0.95, 0.83),
            (0.58, 0.79, 0.67),
            (0.56, 0.69, 0.59),
            (0.54, 0.69, 0.59),
            (None, 0.41, 0.26),
        ],
        strict=True,
    )
)


def run_protocols(
    pipeline: Pipeline, patents: Sequence[Patent], evaluation: Evaluation, progress: Progress
) -> dict[str, Scores]:
    """In each, candidates and truth are cut down to a set of groups, as in the paper."""
    scheme, count_of = pipeline.scheme, training_count(pipeline)
    known = [scheme.symbols[node] for node in np.flatnonzero(scheme.assignable).tolist()]
    in_g = sorted(
        (s for s in known if s.startswith("G") and count_of(s)), key=count_of, reverse=True
    )
    sets = {name: frozenset(in_g[:size]) for name, size in COMMONEST.items()}
    sets[HELD_OUT] = frozenset(
        s for patent in patents for s in patent.cpc if not count_of(s)
    ).intersection(known)
    results = {SUBCLASSES: evaluation.by_level["subclass"]}
    for name, groups in sets.items():
        if labelled := [patent for patent in patents if groups.intersection(patent.cpc)]:
            rankings = rank_all(
                pipeline, labelled, Request(only=groups), f"Ranking {name}", progress
            )
            pairs = zip(labelled, rankings, strict=True)
            ranked_lists = [
                ranked_list_of(ranking, groups.intersection(patent.cpc))
                for patent, ranking in pairs
            ]
            results[name] = ranking_scores(ranked_lists) | {"labels": len(groups)}
    return {name: _beside_the_paper(name, scores) for name, scores in results.items()}


def _beside_the_paper(name: str, scores: Scores) -> Scores:
    ours = {key: scores[key] for key in ("patents", "labels", *_MEASURES) if key in scores}
    theirs = zip(_MEASURES, _PUBLISHED[name], strict=True)
    return ours | {f"paper's {key}": value for key, value in theirs if value}
