"""Write rankings as tables."""

from examiner_app.classify.writers import Results
from examiner_app.cli.terminal import print_table, printable
from examiner_app.domain.ranking import percent
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.views.registry import view_names


def print_rankings(results: Results, scheme: Scheme) -> None:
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
                " > ".join(scheme.title_path(scheme.nodes[label.symbol], SUBCLASS + 1)),
            ]
            for label in ranking.labels
        ]
        if rows:
            print_table(
                [["symbol", "confidence", "proposed", *views, "title"], *rows], last_is_text=True
            )
        for remark in ranking.remarks:
            print(printable(remark))
        print()
