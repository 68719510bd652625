"""Propose the symbols to put on the patent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.labels import Usage
from examiner_app.artifacts.rules import rulebook_of
from examiner_app.classify.claims import ScoredClaim
from examiner_app.classify.offers import likeliest, offers_for
from examiner_app.classify.probabilities import Probabilities
from examiner_app.classify.scope import Scope
from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.ranking import NO_INVENTION, NO_LIKELY_GROUP, Conflict, Role
from examiner_app.domain.references import Kind, holds
from examiner_app.domain.rulebook import Rulebook
from examiner_app.domain.scheme import Scheme
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.invention import looks_like_an_invention

LIKELY_GROUP = 0.15
"""Where no group reaches this, nothing is proposed, unless the examiner has chosen the field."""
RECALL_WEIGHT = 0.25
"""Beta squared of the F-measure that is maximised: a wrong symbol costs more than a missed one."""
USUALLY_WITH_DESCENDANT = 0.4
LIKELY_FOR_A_CLAIM = 0.06
"""Every claimed invention needs a symbol, so an independent claim gets one on less."""
_CONSIDERED = 30


@dataclass(frozen=True)
class Proposal:
    allocation: dict[str, Role] = field(default_factory=dict)
    why_not: str | None = None
    conflicts: tuple[Conflict, ...] = ()
    offers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def propose(
    bundle: Bundle,
    encoded: EncodedPatent,
    probabilities: Probabilities,
    first_if_right: Mapping[int, float],
    claims: Sequence[ScoredClaim],
    scope: Scope,
) -> Proposal:
    scheme, rules = bundle.scheme, rulebook_of(bundle.scheme)
    groups, likely = probabilities.ranked_groups(scope.groups)
    if not looks_like_an_invention(encoded):
        return Proposal(why_not=NO_INVENTION)
    if likely[0] < LIKELY_GROUP and not scope.request.within:
        return Proposal(why_not=NO_LIKELY_GROUP)
    barred = [node for node in groups[:_CONSIDERED].tolist() if not rules.may_give(node)]
    claims = [claim for claim in claims if len(claim.groups)]
    roles = allocate(rules, bundle.usage, groups, likely, first_if_right, claims)
    conflicts = rules.conflicts(roles)
    allocation = _with_required_codes(bundle, encoded, _yielding(rules, roles, conflicts), scope)
    conflicts = tuple(conflict for conflict in conflicts if conflict.winner in allocation)
    asked = [
        *(node for node in barred if node in groups[:10]),
        *map(scheme.nodes.__getitem__, allocation),
    ]
    return Proposal(allocation, None, conflicts, offers_for(bundle, encoded, asked))


def allocate(
    rules: Rulebook,
    usage: Usage,
    nodes: Ints,
    confidences: Floats,
    first_if_right: Mapping[int, float],
    claims: Sequence[ScoredClaim] = (),
) -> dict[str, Role]:
    """From groups ranked best first. Empty if none of them may be a first symbol."""
    scheme, total = rules.scheme, confidences.sum()
    allowed, eligible = rules.permissions(nodes)
    nodes, confidences, eligible = nodes[allowed], confidences[allowed], eligible[allowed]
    if not eligible.any():
        return {}
    habits = zip(nodes.tolist(), np.sqrt(usage["first"][nodes]).tolist(), strict=True)
    odds = confidences * [first_if_right.get(node, habit) for node, habit in habits]
    if claims:
        supported = eligible & np.isin(nodes, claims[0].supported)
        odds *= np.where(supported, np.sqrt(claims[0].of(nodes)), not supported.any())
    first = int(np.argmax(np.where(eligible, odds, -1)))
    chosen = [first]
    for at, node in enumerate(nodes[:_CONSIDERED].tolist()):
        if at != first and all(_go_together(scheme, usage, node, nodes[other]) for other in chosen):
            chosen.append(at)
    sizes = np.arange(1, len(chosen) + 1)
    expected_f = np.cumsum(confidences[chosen]) / (sizes + RECALL_WEIGHT * total)
    chosen = chosen[: np.argmax(expected_f) + 1]
    for claim in claims:
        if claim.claim.parent is None and not np.isin(nodes[chosen], claim.supported).any():
            own = np.where(eligible & np.isin(nodes, claim.supported), claim.of(nodes), 0)
            if own.max() >= LIKELY_FOR_A_CLAIM:
                chosen.append(int(np.argmax(own * confidences)))
    inventive = usage["inventive"][nodes] >= 0.5
    if claims:
        inventive = np.isin(nodes, np.concatenate([claim.supported for claim in claims]))
    roles = {
        at: Role.INVENTIVE if eligible[at] and inventive[at] else Role.ADDITIONAL for at in chosen
    }
    return {scheme.symbols[nodes[at]]: role for at, role in (roles | {first: Role.FIRST}).items()}


def _go_together(scheme: Scheme, usage: Usage, one: int, other: int) -> bool:
    upper, lower = sorted((one, other))
    return bool(
        lower >= scheme.ends[upper] or usage["with_descendant"][upper] >= USUALLY_WITH_DESCENDANT
    )


def _yielding(
    rules: Rulebook, roles: dict[str, Role], conflicts: Sequence[Conflict]
) -> dict[str, Role]:
    """Under an enforced rule the one side goes, and the other takes its role if that is higher."""
    roles, order = dict(roles), list(Role)
    for conflict in conflicts:
        if conflict.enforced and {conflict.loser, conflict.winner} <= roles.keys():
            if not rules.is_additional_only(rules.scheme.nodes[conflict.winner]):
                both = roles.pop(conflict.loser), roles[conflict.winner]
                roles[conflict.winner] = min(both, key=order.index)
            else:  # it cannot take the other's place
                del roles[
                    conflict.loser if roles[conflict.loser] is Role.ADDITIONAL else conflict.winner
                ]
    return dict(sorted(roles.items(), key=lambda pair: pair[1] is not Role.FIRST))


def _with_required_codes(
    bundle: Bundle, encoded: EncodedPatent, roles: dict[str, Role], scope: Scope
) -> dict[str, Role]:
    scheme, rules = bundle.scheme, rulebook_of(bundle.scheme)
    nodes = [scheme.nodes[symbol] for symbol in roles]
    for rule in (rule for node in tuple(nodes) for rule in rules.binding(node)):
        required = rule.kind is Kind.REQUIRED_INDEXING and rules.is_enforced(rule)
        if required and not any(holds(rule.targets, node) for node in nodes):
            nodes += [n for n in likeliest(bundle, encoded, rule.targets) if scope.groups[n]][:1]
    return {scheme.symbols[n]: roles.get(scheme.symbols[n], Role.ADDITIONAL) for n in nodes}
