"""Write rankings as JSON Lines or CSV."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TextIO

import orjson

from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking, Suggestion
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.spreadsheet import as_cell
from examiner_app.views.registry import view_names

Results = Iterable[tuple[Patent, Ranking]]


def _json_lines(results: Results, scheme: Scheme, file: TextIO) -> None:
    for patent, ranking in results:
        record: dict[str, Any] = {
            "id": patent.id,
            "title": patent.title,
            "labels": list(map(_label, ranking.labels)),
        }
        extras = {
            "statement": ranking.statement,
            "no_proposal": ranking.no_proposal,
            "notes": ranking.notes,
            "earlier_decisions": ranking.earlier,
            "allocation": {symbol: role.value for symbol, role in ranking.allocation.items()},
            "sure_place": ranking.sure_place and _label(ranking.sure_place),
            "read_closely": [passage.name for passage in ranking.read_closely],
        }
        record |= {name: value for name, value in extras.items() if value}
        file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode())


def _label(label: Suggestion) -> dict[str, Any]:
    views = {view: round(score, 6) for view, score in label.views.items()}
    record = {
        "symbol": label.symbol,
        "title": label.title,
        "confidence": round(label.confidence, 6),
        "views": views,
    }
    return record | {"passage": label.passage.name} if label.passage else record


def _csv(results: Results, scheme: Scheme, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(
        [
            "id",
            "title",
            "rank",
            "symbol",
            "label_title",
            "confidence",
            *view_names(scheme),
            "proposed",
            "passage",
            "note",
        ]
    )
    for patent, ranking in results:
        document = [as_cell(patent.id), as_cell(patent.title)]
        if not ranking.labels:
            writer.writerow([*document, *[""] * (len(view_names(scheme)) + 6), ranking.statement])
        for rank, label in enumerate(ranking.labels, 1):
            scores = [
                f"{label.views[view]:.6f}" if view in label.views else ""
                for view in view_names(scheme)
            ]
            details = [
                label.role and label.role.value,
                label.passage and label.passage.name,
                " ".join(replace(ranking, sure_place=None).remarks),
            ]
            writer.writerow(
                [
                    *document,
                    rank,
                    label.symbol,
                    as_cell(label.title),
                    f"{label.confidence:.6f}",
                    *scores,
                    *details,
                ]
            )


WRITERS = {"jsonl": _json_lines, "csv": _csv}
