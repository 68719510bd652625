"""Propose the symbols to put on the patent."""

import numpy as np

from examiner_app.artifacts.labels import Usage
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import Role
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import is_additional_only

RECALL_WEIGHT = 0.25
"""Beta squared of the F-measure that is maximised: a wrong symbol costs more than a missed one."""
USUALLY_WITH_DESCENDANT = 0.4
_CONSIDERED = 30


def propose(scheme: Scheme, usage: Usage, nodes: Ints, confidences: Floats) -> dict[str, Role]:
    """From groups ranked best first. Empty if none of them may be a first symbol."""
    eligible = np.array([not is_additional_only(scheme.symbols[node]) for node in nodes.tolist()])
    if not eligible.any():
        return {}
    first = int(np.argmax(np.where(eligible, confidences * np.sqrt(usage["first"][nodes]), -1)))
    chosen = [first]
    for at, node in enumerate(nodes[:_CONSIDERED].tolist()):
        if at != first and all(_go_together(scheme, usage, node, nodes[other]) for other in chosen):
            chosen.append(at)
    sizes = np.arange(1, len(chosen) + 1)
    expected_f = np.cumsum(confidences[chosen]) / (sizes + RECALL_WEIGHT * confidences.sum())
    roles = {scheme.symbols[nodes[first]]: Role.FIRST}
    for at in chosen[1 : np.argmax(expected_f) + 1]:
        inventive = eligible[at] and usage["inventive"][nodes[at]] >= 0.5
        roles[scheme.symbols[nodes[at]]] = Role.INVENTIVE if inventive else Role.ADDITIONAL
    return roles


def _go_together(scheme: Scheme, usage: Usage, one: int, other: int) -> bool:
    upper, lower = sorted((one, other))
    return bool(
        lower >= scheme.ends[upper] or usage["with_descendant"][upper] >= USUALLY_WITH_DESCENDANT
    )
