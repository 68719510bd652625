"""Measure rankings against the symbols that offices gave."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import Ranking, Request, Role
from examiner_app.domain.scheme import MAIN_GROUP, SUBCLASS, Level, Scheme
from examiner_app.evaluation.metrics import (
    DEPTH,
    Bin,
    RankedList,
    Scores,
    calibration_error,
    ranking_scores,
    reliability,
)

FREQUENCIES = {"never seen": 0, "1 to 4": 4, "5 to 19": 19, "20 to 99": 99, "100 or more": np.inf}
"""Bands of a group's number of training patents, each with its upper end."""
_DEPTHS = {Level.MAIN_GROUP: MAIN_GROUP, Level.SUBCLASS: SUBCLASS}


@dataclass(frozen=True)
class Evaluation:
    overall: Scores
    by_level: dict[str, Scores]
    by_section: dict[str, Scores]
    """By the section of the first symbol, or of the first listed."""
    by_frequency: dict[str, Scores]
    reliability: dict[str, list[Bin]]


def labelled(patents: Iterable[Patent]) -> list[Patent]:
    if not (kept := [patent for patent in patents if patent.symbols]):
        raise InputError('No patent has symbols to measure against. Give them in "cpc" or "ipc".')
    return kept


def rank_all(
    pipeline: Pipeline, patents: Sequence[Patent], request: Request, step: str, progress: Progress
) -> list[Ranking]:
    rankings = []
    for _, ranking in pipeline.rank_many(patents, request):
        rankings.append(ranking)
        progress(step, len(rankings), len(patents))
    return rankings


def ranked_list_of(ranking: Ranking, truth: Iterable[str]) -> RankedList:
    labels = ranking.labels
    return RankedList(
        [label.symbol for label in labels], set(truth), [label.confidence for label in labels]
    )


def measure(
    pipeline: Pipeline, patents: Sequence[Patent], request: Request, progress: Progress
) -> Evaluation:
    """Every listed CPC symbol is truth, also one that the bundle's scheme lacks. If no patent has
    any, all is measured by IPC. Otherwise those with IPC symbols make a level of their own."""
    main = Level.GROUP if any(patent.cpc for patent in patents) else Level.IPC
    by_ipc, by_cpc = with_ipc_truth(pipeline.scheme, patents), [p for p in patents if p.cpc]
    if not (patents := by_cpc or by_ipc):
        raise InputError("The patents' IPC symbols are all retired from the scheme in use.")
    rankings = rank_all(pipeline, patents, replace(request, level=main), "Ranking", progress)
    groups = list(map(ranked_list_of, rankings, (patent.cpc for patent in patents), strict=True))
    levels = {main: groups}
    if by_cpc and by_ipc and pipeline.scheme.cpc_only is not None:
        ranked = rank_all(pipeline, by_ipc, replace(request, level=Level.IPC), "Ranking", progress)
        levels[Level.IPC] = list(
            map(ranked_list_of, ranked, (patent.cpc for patent in by_ipc), strict=True)
        )
    for level in _DEPTHS:
        if request.fast:
            lifted = rank_all(
                pipeline,
                patents,
                replace(request, level=level),
                f"Ranking by {level.value}",
                progress,
            )
        levels[level] = [
            ranked_list_of(lifted[at], truth)
            if request.fast
            else _ranked_places(pipeline.scheme, rankings[at], truth, level)
            for at, patent in enumerate(patents)
            for truth in [{lift_symbol(pipeline.scheme, symbol, level) for symbol in patent.cpc}]
        ]
    bins = {level.value: reliability(ranked_lists) for level, ranked_lists in levels.items()}
    by_level = {
        level.value: ranking_scores(ranked_lists)
        | {"calibration error": calibration_error(bins[level.value])}
        for level, ranked_lists in levels.items()
    }
    sections = defaultdict(list)
    for patent, ranked_list in zip(patents, groups, strict=True):
        sections[(patent.first or patent.cpc[0])[0]].append(ranked_list)
    return Evaluation(
        by_level[main.value]
        | _headlines(patents, groups)
        | (_allocation_scores(patents, rankings) if by_cpc else {}),
        by_level,
        {section: ranking_scores(sections[section]) for section in sorted(sections)},
        _by_frequency(groups, training_count(pipeline)),
        bins,
    )


def with_ipc_truth(scheme: Scheme, patents: Iterable[Patent]) -> list[Patent]:
    """With the IPC symbols in place of the CPC's. Those that the official scheme lacks are left
    out: offices do not reclassify what they published."""
    known = scheme.nodes if scheme.official else None
    return [
        replace(patent, cpc=truth, first=patent.ipc_first or (None if patent.cpc else patent.first))
        for patent in patents
        if (truth := tuple(symbol for symbol in patent.ipc if not known or symbol in known))
    ]


def training_count(pipeline: Pipeline) -> Callable[[str], float]:
    counts = zip(pipeline.scheme.symbols, pipeline.bundle.usage["given"].tolist(), strict=True)
    return defaultdict(float, counts).__getitem__


def lift_symbol(scheme: Scheme, symbol: str, level: Level) -> str:
    """By the scheme where it knows the symbol, else by the symbol's spelling."""
    if symbol in scheme.nodes:
        return scheme.symbols[int(scheme.at_level(np.array([scheme.nodes[symbol]]), level)[0])]
    return symbol[:4] if level is Level.SUBCLASS else f"{symbol.partition('/')[0]}/00"


def _ranked_places(scheme: Scheme, ranking: Ranking, truth: set[str], level: Level) -> RankedList:
    places = [
        symbol for symbol in ranking.places if scheme.depths[scheme.nodes[symbol]] == _DEPTHS[level]
    ]
    ranked = sorted(places, key=ranking.places.__getitem__, reverse=True)[:DEPTH]
    return RankedList(ranked, truth, [ranking.places[symbol] for symbol in ranked])


def _headlines(patents: Sequence[Patent], ranked_lists: Sequence[RankedList]) -> Scores:
    firsts = [
        patent.first in ranked_list.ranked
        for patent, ranked_list in zip(patents, ranked_lists, strict=True)
        if patent.first
    ]
    subclasses = [
        any(top[:4] == true[:4] for top in ranked_list.ranked[:1] for true in ranked_list.truth)
        for ranked_list in ranked_lists
    ]
    scores = {"first@10": float(np.mean(firsts))} if firsts else {}
    promised = [sum(ranked_list.confidences[:1]) for ranked_list in ranked_lists]
    scores["top group's promise"] = float(np.mean(promised))
    return scores | {"top group's subclass": float(np.mean(subclasses))}


def _allocation_scores(patents: Sequence[Patent], rankings: Sequence[Ranking]) -> Scores:
    pairs = [
        (patent, ranking.allocation) for patent, ranking in zip(patents, rankings, strict=True)
    ]
    if not (proposed := sum(len(allocation) for _, allocation in pairs)):
        return {}
    right = sum(symbol in patent.cpc for patent, allocation in pairs for symbol in allocation)
    firsts = [
        allocation.get(patent.first) is Role.FIRST for patent, allocation in pairs if patent.first
    ]
    return {
        "allocation precision": right / proposed,
        "allocation recall": right / sum(len(patent.cpc) for patent in patents),
    } | ({"proposed first is first": float(np.mean(firsts))} if firsts else {})


def _by_frequency(
    ranked_lists: Sequence[RankedList], count_of: Callable[[str], float]
) -> dict[str, Scores]:
    """How many true symbols are found, and whether listed ones keep their promise."""

    def band_of(symbol: str) -> str:
        return next(band for band, most in FREQUENCIES.items() if count_of(symbol) <= most)

    found, listed = defaultdict(list), defaultdict(list)
    for ranked_list in ranked_lists:
        for symbol in ranked_list.truth:
            found[band_of(symbol)].append(symbol in ranked_list.ranked)
        for symbol, confidence in zip(ranked_list.ranked, ranked_list.confidences, strict=True):
            listed[band_of(symbol)].append((confidence, symbol in ranked_list.truth))
    scores = {}
    for band in filter(found.get, FREQUENCIES):
        confidence, right = np.mean(listed[band] or [(0.0, False)], axis=0)
        scores[band] = {
            "symbols": len(found[band]),
            "in the top ten": float(np.mean(found[band])),
            "mean confidence": float(confidence),
            "listed and right": float(right),
        }
    return scores
