"""The slow jobs behind the answer, the disagreements and the audit, in the worker process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from examiner_app.domain.errors import InputError
from examiner_app.domain.plurals import counted
from examiner_app.domain.ranking import percent
from examiner_app.own_schemes.answer.audit import AuditReport
from examiner_app.own_schemes.answer.counts import CLASS, Counts, count_by, dimensions_of
from examiner_app.ui.background.worker import Job

if TYPE_CHECKING:
    from examiner_app.own_schemes.answer.tags import Tags

MOST_LISTED = 2000


class Listed(NamedTuple):
    """A patent as a list shows it."""

    id: str
    title: str
    classes: str
    probability: str
    decided_by: str
    why: str
    abstract: str
    row: int


@dataclass(frozen=True)
class Answer:
    summary: str
    classes: list[tuple[str, str]]
    """Each symbol, with its title."""
    dimensions: list[str]
    counts: Counts


def answer(job: Job, path: Path, by: str, symbol: str | None) -> Answer:
    tags = (project := job.services.project(path)).tags(job.progress)
    reports = project.models()
    learned = reports[latest := max(reports)]["reviews"]
    newer = sum(not review.audited for review in project.reviews()) - learned
    advice = f" Train, to learn from {counted(newer, 'new review')}." * (newer > 0)
    if latest != project.current:
        advice += f" Model {project.current} is in use, and not the latest: see Models."
    scheme, dimensions = tags.definition.scheme, dimensions_of(tags)
    counts = count_by(
        tags, by if by in dimensions else CLASS, symbol if symbol in scheme.nodes else None
    )
    return Answer(
        tags.summary + advice,
        list(zip(scheme.symbols, scheme.titles, strict=True)),
        dimensions,
        counts,
    )


def patents(job: Job, path: Path, rows: Sequence[int] | None) -> tuple[list[Listed], int]:
    """The surest first, and how many there are. Without rows, those that have no class."""
    tags = job.services.project(path).tags(job.progress)
    rows = (~tags.given.any(axis=1)).nonzero()[0].tolist() if rows is None else rows
    likeliest = tags.probabilities.max(axis=1)
    first = sorted((row for row in rows if row < len(tags)), key=lambda row: -likeliest[row])
    return [_listed(tags, row, tags.words.get(row, "")) for row in first[:MOST_LISTED]], len(rows)


def disagreements(
    job: Job, path: Path, kind: str | None
) -> tuple[list[Listed], int, dict[str, int]]:
    """Also how many there are of each kind."""
    tags = job.services.project(path).tags(job.progress)
    found = tags.disagreements

    def why(row: int) -> str:
        words = [f"Words for {tags.words[row]}"] if row in tags.words else []
        return " ".join([*found.reasons(row), *words])

    rows = found.rows([kind] if kind else list(found.found))
    listed = [_listed(tags, row, why(row)) for row in rows[:MOST_LISTED]]
    return (
        listed,
        len(rows),
        {name: int(where.any(axis=1).sum()) for name, where in found.found.items()},
    )


def confirm(job: Job, path: Path, shown: Sequence[Listed], labels: Sequence[str] | None) -> str:
    project = job.services.project(path)
    _check_unchanged(project.tags(job.progress), shown)
    done = project.confirm([one.row for one in shown], labels, job.progress)
    left = f" {len(shown) - done:,} have no text, or wait for the audit, and were left."
    return f"Reviewed {counted(done, 'patent')}.{left * (done < len(shown))}"


def docket_key(job: Job, path: Path, shown: Listed) -> int:
    from examiner_app.own_schemes.review_queue import QUEUED

    project = job.services.project(path)
    _check_unchanged(tags := project.tags(job.progress), [shown])
    if not (patent := tags.pool[shown.row]).has_text:
        raise InputError(f"The list has no text for {patent.id}.")
    return project.workspace.add([replace(patent, source_file=QUEUED)])[0]


def write_table(job: Job, path: Path, target: Path) -> str:
    return job.services.project(path).write_table(target, job.progress)


def audit(job: Job, path: Path) -> AuditReport:
    return job.services.project(path).audit(job.progress)


def draw_audit(job: Job, path: Path) -> int:
    """The key of the first patent to review."""
    project = job.services.project(path)
    key = project.workspace.key_of(project.draw_audit(progress=job.progress)[0])
    assert key
    return key


def _listed(tags: Tags, row: int, why: str) -> Listed:
    patent, deepest = tags.pool[row], tags.deepest[row]
    decided_by = "; ".join(tags.decided_by(row, deepest=True))
    shown = tags.likely[row, deepest] if tags.readable[row] and "review" not in decided_by else ()
    classes = "; ".join(tags.definition.symbols(deepest)) or "none"
    abstract = " ".join(patent.lead[len(patent.title) :][:1500].split())
    title = tags.pool.listing.facts[row].title
    return Listed(
        patent.id, title, classes, "; ".join(map(percent, shown)), decided_by, why, abstract, row
    )


def _check_unchanged(tags: Tags, shown: Sequence[Listed]) -> None:
    """What is confirmed must be what the user saw."""
    if any(one.row >= len(tags) or _listed(tags, one.row, one.why)[:3] != one[:3] for one in shown):
        raise InputError("The patents or their classes have changed meanwhile. Look again.")
