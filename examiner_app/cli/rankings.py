"""Write rankings as tables."""

from examiner_app.classify.writers import Results
from examiner_app.cli.terminal import print_table, printable
from examiner_app.domain.claim_tree import listed
from examiner_app.domain.coverage import uncovered
from examiner_app.domain.ranking import Ranking, Suggestion, percent
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.views.registry import view_names


def print_rankings(results: Results, scheme: Scheme, by_claim: bool) -> None:
    for patent, ranking in results:
        print(printable(f"{patent.id}  {patent.title}"))
        views = [
            view
            for view in view_names(scheme)
            if any(view in label.views for label in ranking.labels)
        ]
        rows = [
            [
                label.symbol,
                percent(label.confidence),
                label.role.value if label.role else "",
                *(percent(label.views[view]) if view in label.views else "" for view in views),
                _title(scheme, label),
            ]
            for label in ranking.labels
        ]
        if rows:
            print_table(
                [["symbol", "confidence", "proposed", *views, "title"], *rows], last_is_text=True
            )
        for remark in ranking.remarks:
            print(printable(remark))
        for heading, symbols in ranking.offers.items():
            print(f"{heading}: {', '.join(symbols)}")
        if by_claim and ranking.claims:
            _print_claims(ranking, scheme)
        print()


def _print_claims(ranking: Ranking, scheme: Scheme) -> None:
    support = ranking.supporting_claims
    rows = [["claim", "kind", "covered by", "best group", "", "title"]]
    for ranked in ranking.claims:
        claim, parents = ranked.claim, ranked.claim.parents
        kind = f"on {listed(parents)}" if parents else claim.kind
        kind += f" {claim.category.value}" if claim.category and claim.independent else ""
        covering = " ".join(symbol for symbol in support if claim.number in support[symbol])
        best = [[b.symbol, percent(b.confidence), _title(scheme, b)] for b in ranked.labels[:1]]
        rows.append([listed(claim.numbers).split()[1], kind, covering, *(best or [[""] * 3])[0]])
    print()
    print_table(rows, last_is_text=True)
    if left := uncovered(ranking, support):
        print(f"No proposed symbol covers {listed(left)}.")


def _title(scheme: Scheme, label: Suggestion) -> str:
    """A few IPC groups are no CPC places."""
    node = scheme.nodes.get(label.symbol)
    return label.title if node is None else " > ".join(scheme.title_path(node, SUBCLASS + 1))
