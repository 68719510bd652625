"""Judge a model on held-out patents, against another."""

from dataclasses import dataclass

import numpy as np

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Floats
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import Request
from examiner_app.domain.symbol import is_additional_only
from examiner_app.evaluation.measure import rank_all
from examiner_app.evaluation.metrics import DEPTH, RankedList, ranking_scores
from examiner_app.training.examples import Examples

CERTAINTY = 1.65
"""Standard errors that a gain must exceed: a one-sided test at 5%."""


@dataclass(frozen=True, eq=False)
class Accuracy:
    ndcg: Floats
    """NDCG@10 of each patent."""
    top_right: float
    subclass_found: float
    """The share with a right subclass among the top ten groups."""

    @classmethod
    def of(
        cls,
        pipeline: Pipeline,
        held_out: Examples,
        step: str,
        progress: Progress,
        fast: bool = False,
    ) -> Accuracy:
        """A patent that has only IPC symbols is judged by the IPC's groups."""
        scheme, lists = held_out.scheme, []
        rankings = rank_all(
            pipeline, held_out.patents, Request(3 * DEPTH, fast=fast), step, progress
        )
        for patent, ranking in zip(held_out.patents, rankings, strict=True):
            symbols = [label.symbol for label in ranking.labels]
            if not patent.cpc:
                nodes = [
                    scheme.nodes[s]
                    for s in symbols
                    if s in scheme.nodes and not is_additional_only(s)
                ]
                symbols = [*dict.fromkeys(scheme.symbols[n] for n in scheme.ipc_groups[nodes])]
            lists.append(RankedList(symbols[:DEPTH], set(patent.symbols)))
        found = [
            {s[:4] for s in one.ranked} & {s[:4] for s in one.truth} != set()
            for one in lists
            if one.ranked
        ]
        return cls(
            np.array([ranking_scores([one])["NDCG@10"] for one in lists]),
            ranking_scores(lists)["P@1"],
            sum(found) / max(len(found), 1),
        )

    def beats(self, other: Accuracy) -> bool:
        gains = self.ndcg - other.ndcg
        return bool(gains.mean() > CERTAINTY * gains.std() / len(gains) ** 0.5)

    def compared_to(self, before: Accuracy) -> str:
        return (
            f"On {len(self.ndcg):,} of your patents that neither model had seen, the top group "
            f"was right for {before.top_right:.1%} before and {self.top_right:.1%} after; "
            f"NDCG@10 was {before.ndcg.mean():.3f} before and {self.ndcg.mean():.3f} after."
        )
