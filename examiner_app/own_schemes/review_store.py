"""Keep many reviews at once in a scheme's workspace, and read them back."""

from collections.abc import Callable, Sequence
from functools import partial

from examiner_app.domain.decision import Decision, Origin, Review, Verdict
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.domain.scheme import Scheme
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.workspace.workspace import Workspace

EXAMPLE = "Given as an example"
"""As a decision's reason, which goes with it into an export."""


def read_reviews_in(
    workspace: Workspace, scheme: Scheme, is_audited: Callable[[Patent], bool]
) -> list[ReviewedPatent]:
    found = []
    for patent, review in workspace.finished_reviews():
        decisions = review.decisions.values()
        verdicts = {
            d.symbol: bool(d.role)
            for d in decisions
            if d.symbol in scheme.nodes and (d.role or d.verdict is Verdict.REJECTED)
        }
        is_example = any(d.role and d.reason == EXAMPLE for d in decisions)
        found.append(
            ReviewedPatent(patent, verdicts, is_example, is_audited(patent) and not is_example)
        )
    return found


def store_reviews(
    workspace: Workspace,
    scheme: Scheme,
    reviews: Sequence[ReviewedPatent],
    origin: Origin = Origin.EXAMINER,
    progress: Progress = silent,
) -> None:
    """Each verdict replaces an earlier one on its class, which stays in the history."""

    def settled(given: ReviewedPatent, review: Review) -> Review:
        for symbol, holds in given.verdicts.items():
            title = scheme.titles[scheme.nodes[symbol]]
            offer = Decision(symbol, origin=origin, title=title, release=scheme.release)
            if holds and symbol not in review.allocation:
                review = review.accept(offer)
                review = review.give_reason(offer, EXAMPLE) if given.example else review
            elif not holds and review.verdict_on(symbol) is not Verdict.REJECTED:
                review = review.set_aside(offer, Verdict.REJECTED)
        return review.finish()

    for part in chunks(len(reviews), 200, "Saving the reviews", progress):
        keys = workspace.add(review.patent for review in reviews[part])
        workspace.decide_many(zip(keys, (partial(settled, r) for r in reviews[part]), strict=True))
