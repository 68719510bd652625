"""The scheme editor's slow jobs. Each runs in the worker process, on the project in a folder."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from examiner_app.domain.errors import InputError
from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.preview import Example
from examiner_app.own_schemes.preview import preview as preview_rule
from examiner_app.ui.background.worker import Job


@dataclass(frozen=True)
class State:
    lines: Sequence[SchemeClass]
    patents: int
    models: dict[int, dict[str, Any]]
    current: int
    reviews_path: Path
    bundle: Path | None
    pools: dict[int, int]
    current_pool: int
    removed: Sequence[SchemeClass]


def create(job: Job, source: str | Path | None) -> Path:
    from examiner_app.own_schemes.project import SchemeProject

    return SchemeProject.create(source).path


def describe(job: Job, path: Path) -> State:
    project = job.services.project(path)
    bundle = project.bundle() if project.current else None
    return State(
        project.definition.lines,
        project.patents,
        project.models(),
        project.current,
        project.reviews_path,
        bundle,
        project.pools(),
        project.current_pool,
        [removed.line for removed in project.removed_classes()],
    )


def edit(job: Job, path: Path, lines: Sequence[SchemeClass]) -> None:
    job.services.project(path).edit(lines)


def count(job: Job, path: Path) -> tuple[dict[str, Any], list[str]]:
    sample = job.services.project(path).sample()
    return sample.counts(), sample.warnings()


def preview(job: Job, path: Path, rule: str, k: int) -> tuple[int, list[Example]]:
    return preview_rule(job.services.project(path).pool, rule, k)


def set_corpus(job: Job, path: Path, sources: Sequence[Path]) -> str:
    project = job.services.project(path)
    way_back = ["“Bring back” has the earlier ones."] * bool(project.patents)
    faults = project.set_corpus(sources, job.progress)
    return " ".join([f"Indexed {project.patents:,} patents.", *way_back, *faults])


def train(job: Job, path: Path, options: Options) -> str:
    project = job.services.project(path)
    number = project.train(options, job.progress)
    return str(project.models()[number]["verdict"])


def use_pool(job: Job, path: Path, number: int) -> str:
    (project := job.services.project(path)).use_pool(number)
    return f"The {project.patents:,} patents of choice {number} are in use."


def restore_class(job: Job, path: Path, class_id: str) -> Sequence[SchemeClass]:
    (project := job.services.project(path)).restore_class(class_id)
    return project.definition.lines


def go_back(job: Job, path: Path, number: int) -> str:
    job.services.project(path).go_back(number)
    return f"Model {number} is in use."


def keywords(job: Job, path: Path, symbol: str) -> list[tuple[str, int, int]]:
    found = job.services.project(path).keywords(symbol, job.progress)
    if not found:
        raise InputError(f"The model finds no further keyword for {symbol}.")
    return [(keyword.rule, keyword.found, keyword.others) for keyword in found]


def export_scheme(job: Job, path: Path, target: Path) -> str:
    job.services.project(path).definition.write(target)
    return f"Wrote {target.name}."


def draw(job: Job, report: dict[str, Any], against: str, dark: bool) -> bytes:
    from examiner_app.own_schemes.plots import training_curves

    training_curves(report, against, dark).savefig(
        picture := io.BytesIO(), format="png", transparent=True
    )
    return picture.getvalue()
