"""Propose the symbols to put on the patent."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.labels import Usage
from examiner_app.classify.probabilities import Probabilities
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import NO_INVENTION, NO_LIKELY_GROUP, Role
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import is_additional_only
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.invention import looks_like_an_invention

LIKELY_GROUP = 0.15
"""Where no group reaches this, nothing is proposed, unless the examiner has chosen the field."""
RECALL_WEIGHT = 0.25
"""Beta squared of the F-measure that is maximised: a wrong symbol costs more than a missed one."""
USUALLY_WITH_DESCENDANT = 0.4
_CONSIDERED = 30


@dataclass(frozen=True)
class Proposal:
    allocation: dict[str, Role] = field(default_factory=dict)
    why_not: str | None = None


def propose(
    bundle: Bundle,
    encoded: EncodedPatent,
    probabilities: Probabilities,
    first_if_right: Mapping[int, float],
    scope: Scope,
) -> Proposal:
    groups, likely = probabilities.ranked_groups(scope.groups)
    if not looks_like_an_invention(encoded):
        return Proposal(why_not=NO_INVENTION)
    if likely[0] < LIKELY_GROUP and not scope.request.within:
        return Proposal(why_not=NO_LIKELY_GROUP)
    return Proposal(allocate(bundle.scheme, bundle.usage, groups, likely, first_if_right))


def allocate(
    scheme: Scheme,
    usage: Usage,
    nodes: Ints,
    confidences: Floats,
    first_if_right: Mapping[int, float],
) -> dict[str, Role]:
    """From groups ranked best first. Empty if none of them may be a first symbol."""
    eligible = np.array([not is_additional_only(scheme.symbols[node]) for node in nodes.tolist()])
    if not eligible.any():
        return {}
    habits = zip(nodes.tolist(), np.sqrt(usage["first"][nodes]).tolist(), strict=True)
    odds = confidences * [first_if_right.get(node, habit) for node, habit in habits]
    first = int(np.argmax(np.where(eligible, odds, -1)))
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
