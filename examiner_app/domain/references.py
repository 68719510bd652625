"""Precedence between places, as the references in their titles state it."""

import re
from collections.abc import Iterator, Sequence

from examiner_app.domain.scheme import Scheme

CITED = re.compile(r"\b[A-HY]\d\d(?:[A-Z](?:\d{1,4}/\d{2,6})?)?\b")
_RANGE = re.compile(rf"({CITED.pattern})(?:\s*(?:-|to)\s*({CITED.pattern}))?")
_PRECEDENCE = re.compile(r"([^;]*?)\btakes? precedence(?: over([^;]*))?")


def yields_to(scheme: Scheme, node: int, others: Sequence[int]) -> list[int]:
    """Those of the others that take precedence over a place. A reference binds all descendants."""
    winners: list[range] = []
    for place in (*scheme.ancestors(node), node):
        references = scheme.references[place]
        for above, over in _PRECEDENCE.findall(references) if "precedence" in references else ():
            losers, cited = list(_cited(scheme, over)), list(_cited(scheme, above))
            if (not losers or any(node in span for span in losers)) and not any(
                node in span for span in cited
            ):
                winners += cited
    return [other for other in others if any(other in span for span in winners)]


def _cited(scheme: Scheme, text: str) -> Iterator[range]:
    for first, last in _RANGE.findall(text):
        if first in scheme.nodes:
            yield range(
                scheme.nodes[first], int(scheme.ends[scheme.nodes.get(last, scheme.nodes[first])])
            )
