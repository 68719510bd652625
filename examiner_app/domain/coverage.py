"""Which claims support which symbols, by the model and by the examiner."""

from collections.abc import Iterable, Mapping

from examiner_app.domain.claim_tree import listed, numbers_in
from examiner_app.domain.decision import Review
from examiner_app.domain.ranking import Ranking


def support_of(symbol: str, ranking: Ranking, review: Review) -> frozenset[int]:
    """What was stored with the decision stands, also under a later model."""
    decision = review.decisions.get(symbol)
    if decision and (decision.claims or (decision.role and numbers_in(decision.passage))):
        return numbers_in(decision.support)
    return frozenset(ranking.claims_for(symbol))


def uncovered(ranking: Ranking, support: Mapping[str, Iterable[int]]) -> list[int]:
    """The claims that none of these symbols covers. One that adds nothing to classify is covered
    with its parent."""
    covered = set[int]().union(*support.values())
    for ranked in ranking.claims:
        claim = ranked.claim
        if claim.cancelled or (claim.parent in covered and not ranked.adds):
            covered.add(claim.number)
    return [r.claim.number for r in ranking.claims if r.groups and r.claim.number not in covered]


def gaps(ranking: Ranking, review: Review) -> list[int]:
    """By the accepted symbols. Until there are any, there is no gap to speak of."""
    support = {symbol: support_of(symbol, ranking, review) for symbol in review.allocation}
    return uncovered(ranking, support) if support else []


def describe_gaps(ranking: Ranking, review: Review) -> list[str]:
    return [f"No accepted symbol covers {listed(left)}."] if (left := gaps(ranking, review)) else []
