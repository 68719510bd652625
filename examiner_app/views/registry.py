"""The views that the pipeline runs, in the order in which they are shown.

To add one, write a module in this folder with `score(batch: Batch) -> ViewResults`, and list it
last here: a trained ranker depends on the order.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from examiner_app.domain.ranking import (
    BI_ENCODER,
    CROSS_ENCODER,
    GRAPH,
    NEIGHBOURS,
    OWN_VIEWS,
    TITLES,
    WORDS,
)
from examiner_app.domain.scheme import Scheme

if TYPE_CHECKING:  # the window needs the names, and must not wait for SciPy
    from examiner_app.views.base import Batch, ViewResults


@dataclass(frozen=True)
class View:
    name: str
    module: str
    candidates: int
    """How many of its top labels go to the ranker."""
    reranks: bool = False
    """Whether it runs after the ranker, and gets its shortlists."""

    def score(self, batch: Batch) -> ViewResults:
        return import_module(f"examiner_app.views.{self.module}").score(batch)


VIEWS = [
    View(WORDS, "words", candidates=120),
    View(BI_ENCODER, "bi_encoder", candidates=10, reranks=True),
    View(CROSS_ENCODER, "cross_encoder", candidates=0, reranks=True),
    View(NEIGHBOURS, "neighbours", candidates=25),
    View(TITLES, "titles", candidates=12),
    View(GRAPH, "graph", candidates=25),
]


def view_names(scheme: Scheme | None = None) -> tuple[str, ...]:
    """For that scheme; by default, for the CPC."""
    return OWN_VIEWS if scheme and scheme.own else tuple(view.name for view in VIEWS)
