"""Write what was understood of a document."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import orjson

from examiner_app.cli.terminal import printable
from examiner_app.domain.claims import is_independent
from examiner_app.domain.patent import PARTS, Patent
from examiner_app.storage.locations import shipped


@cache
def _language_detector() -> Callable[[Patent], str]:
    """Imported late: SciPy takes longer to load than most files take to read."""
    from examiner_app.artifacts.model import Model
    from examiner_app.text.language import language_of

    return partial(language_of, vocabulary=Model.open(shipped("models")).words.vocabulary)


def document_record(patent: Patent) -> dict[str, Any]:
    ranked = {name: getattr(patent, name) for name in PARTS}
    own = dict(zip(PARTS, patent.original, strict=True)) if patent.original else ranked
    return {
        "id": None if patent.id == patent.source_file else patent.id,
        "language": patent.language or _language_detector()(patent),
        **own,
        "independent_claims": [
            at for at, claim in enumerate(patent.claims, 1) if is_independent(claim)
        ],
        **{name: getattr(patent, name) for name in ("cpc", "first", "inventive", "combinations")},
        "ipc": patent.ipc,
        "ipc_first": patent.ipc_first,
        "date": patent.year,
        "notes": patent.notes,
        **({"english": ranked} if patent.original else {}),
    }


def _json_line(patent: Patent) -> None:
    sys.stdout.buffer.write(orjson.dumps(document_record(patent), option=orjson.OPT_APPEND_NEWLINE))


def _summary(patent: Patent) -> None:
    record = document_record(patent)
    lines = {
        "number": patent.id,
        "language": record["language"],
        "title": record["title"],
        "abstract": record["abstract"],
        "claims": f"{len(record['claims'])} ({len(record['independent_claims'])} independent)",
        "description": f"{len(record['description']):,} characters",
        "printed CPC": ", ".join(patent.cpc),
        "printed IPC": ", ".join(patent.ipc),
        "notes": " ".join(patent.notes),
    }
    print(*(printable(f"{name:<13}{text}") for name, text in lines.items() if text), "", sep="\n")


WRITERS = {"table": _summary, "jsonl": _json_line}
