"""The one-key verdicts of a review queue."""

from examiner_app.domain.decision import Verdict, settle
from examiner_app.domain.errors import InputError
from examiner_app.ui.state.app_state import AppState


def standing_labels(state: AppState) -> list[str]:
    """What is proposed, as mended by the examiner's verdicts so far."""
    scheme, review = state.bundle.scheme, state.decisions.review

    def refused(symbol: str) -> bool:
        lineage = (*scheme.ancestors(scheme.nodes[symbol]), scheme.nodes[symbol])
        return any(review.verdict_on(scheme.symbols[node]) is Verdict.REJECTED for node in lineage)

    proposed = [symbol for symbol in state.results.ranking.allocation if not refused(symbol)]
    return [*proposed, *(symbol for symbol in review.allocation if symbol in scheme.nodes)]


def give_labels(state: AppState, labels: list[str]) -> None:
    """These and their ancestors hold, and no other class."""
    if not state.results.current:
        raise InputError("Wait for the ranking.")
    offers = [state.decisions.offer(symbol) for symbol in state.bundle.scheme.symbols]
    state.decisions.decide(lambda review: settle(review, offers, labels, state.bundle.scheme))
