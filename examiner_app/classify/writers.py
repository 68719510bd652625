"""Write rankings as JSON Lines or CSV."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TextIO

import orjson

from examiner_app.domain.claim_tree import listed
from examiner_app.domain.coverage import uncovered
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import ClaimRanking, Ranking, Suggestion
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.spreadsheet import as_cell
from examiner_app.views.registry import view_names

Results = Iterable[tuple[Patent, Ranking]]


def _json_lines(results: Results, scheme: Scheme, file: TextIO, by_claim: bool = False) -> None:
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
            "conflicts": ranking.conflicts,
            "offers": ranking.offers,
            "sure_place": ranking.sure_place and _label(ranking.sure_place),
            "read_closely": [passage.name for passage in ranking.read_closely],
        }
        record |= {name: value for name, value in extras.items() if value}
        if by_claim:
            support = ranking.supporting_claims
            record |= {
                "claims": [_claim(ranked) for ranked in ranking.claims],
                "supporting_claims": support,
                "uncovered_claims": uncovered(ranking, support),
                "fields": ranking.fields,
            }
        file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode())


def _claim(ranked: ClaimRanking) -> dict[str, Any]:
    claim = ranked.claim
    return {
        "number": claim.number,
        **({"last_number": claim.numbers[-1]} if claim.numbers[1:] else {}),
        "cancelled": claim.cancelled,
        "independent": claim.independent,
        "depends_on": claim.parents,
        "category": claim.category,
        "preamble": claim.preamble,
        "characterising_part": claim.characterising_part,
        "labels": list(map(_label, ranked.labels)),
        "adds": ranked.adds,
    }


def _label(label: Suggestion) -> dict[str, Any]:
    views = {view: round(score, 6) for view, score in label.views.items()}
    record = {
        "symbol": label.symbol,
        "title": label.title,
        "confidence": round(label.confidence, 6),
        "views": views,
    }
    extras = {
        "passage": label.passage and label.passage.name,
        "ipc": label.ipc,
        "yields_to": label.yields_to,
    }
    return record | {name: value for name, value in extras.items() if value}


def _csv(results: Results, scheme: Scheme, file: TextIO, by_claim: bool = False) -> None:
    """By claim, each claim's rows follow the document's, whose `claim` is empty."""
    columns = ["id", "title", "rank", "symbol", "label_title", "confidence", *view_names(scheme)]
    columns += ["proposed", "passage", "note", *["ipc"] * (not scheme.own)]
    columns += ["supporting_claims", "claim", "claim_kind", "depends_on", "category"] * by_claim
    writer = csv.DictWriter(file, columns, lineterminator="\n", extrasaction="ignore")
    writer.writeheader()
    for patent, ranking in results:
        document = {"id": as_cell(patent.id), "title": as_cell(patent.title)}
        note = {"note": " ".join(replace(ranking, sure_place=None).remarks)}
        for row in _rows(ranking.labels):
            claims = ranking.claims_for(row.get("symbol", "")) if by_claim else ()
            writer.writerow(
                document | note | row | {"supporting_claims": listed(claims) if claims else ""}
            )
        left = uncovered(ranking, ranking.supporting_claims) if by_claim else ()
        for ranked in ranking.claims if by_claim else ():
            claim, parents = ranked.claim, ranked.claim.parents
            about = {
                "claim": listed(claim.numbers) if claim.numbers[1:] else claim.number,
                "claim_kind": claim.kind,
                "depends_on": listed(parents) if parents else "",
                "category": claim.category and claim.category.value,
                "note": "No proposed symbol covers this claim." * (claim.number in left),
            }
            for row in _rows(ranked.labels):
                role = ranking.allocation.get(row.get("symbol", ""))
                writer.writerow(document | about | row | {"proposed": role and role.value})


def _rows(labels: Sequence[Suggestion]) -> list[dict[str, Any]]:
    """Without labels, one empty row."""
    return [
        {
            "rank": rank,
            "symbol": label.symbol,
            "label_title": as_cell(label.title),
            "confidence": f"{label.confidence:.6f}",
            **{view: f"{score:.6f}" for view, score in label.views.items()},
            "proposed": label.role and label.role.value,
            "passage": label.passage and label.passage.name,
            "ipc": label.ipc,
        }
        for rank, label in enumerate(labels, 1)
    ] or [{}]


WRITERS = {"jsonl": _json_lines, "csv": _csv}
